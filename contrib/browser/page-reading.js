// Reads a page as a person would, and asks "git trace2" what should be on it.

"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");

/** @typedef {import("playwright-core").Page} Page */

/** @type {Record<string, number>} In microseconds, or in bytes. */
const UNITS = { ms: 1e3, s: 1e6, min: 6e7, h: 3.6e9, B: 1, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 };

/** @param {...string} args */
function trace2(...args) {
	return JSON.parse(execFileSync("git", ["trace2", ...args, "--json"], { maxBuffer: 1e8 }).toString());
}

/**
 * The number in a text like "1.25 s" or "1,500", and what its last digit is worth.
 * @param {string} text
 */
function parseFigure(text) {
	const [, whole, fraction = "", unit] = text.match(/^([\d,]+)(?:\.(\d+))?(?: (\w+))?$/) ?? [];
	const size = UNITS[unit] ?? 1;

	return {
		value: Number(`${whole?.replaceAll(",", "")}.${fraction}0`) * size,
		digit: size / 10 ** fraction.length,
	};
}

/**
 * @param {string} text
 * @param {number | undefined} expected
 */
function assertShows(text, expected) {
	const { value, digit } = parseFigure(text);

	if (expected === undefined) assert.equal(text, "–");
	else assert.ok(Math.abs(value - expected) <= digit * 0.501, `"${text}" is not ${expected}`);
}

/**
 * The rows of a table, each by the titles of its columns; the first is "name".
 * @param {Page} page
 * @param {string} selector
 * @param {string} [part]
 * @returns {Promise<Record<string, string>[]>}
 */
async function readTable(page, selector, part = "tbody") {
	const titles = await page.locator(`${selector} th`).allTextContents();
	const rows = await page
		.locator(`${selector} ${part} tr`)
		.evaluateAll((all) => all.map((row) => [...row.children].map((cell) => cell.textContent)));

	titles[0] = "name";
	return rows.map((cells) => Object.fromEntries(cells.map((text, i) => [titles[i], text])));
}

/**
 * @param {Page} page
 * @param {string} id
 */
function tileFigure(page, id) {
	return page.innerText(`#tile-${id} .figure`);
}

/**
 * The stretch that the page is narrowed to, like ["14:00", "14:40"].
 * @param {Page} page
 */
async function readStretch(page) {
	return (await page.innerText("#narrowed")).match(/\d\d:\d\d/g) ?? [];
}

/**
 * @param {Page} page
 * @param {string} group A selector.
 * @param {string | RegExp} name
 */
function press(page, group, name) {
	return page.locator(group).getByRole("button", { name }).first().click();
}

/**
 * @param {Page} page
 * @param {number} from A share of the chart's width.
 * @param {number} to
 */
async function drag(page, from, to) {
	await page.locator("#chart-plot").scrollIntoViewIfNeeded();
	const { x, y, width } = await page.locator("#chart-plot").boundingBox();

	await page.mouse.move(x + from * width, y + 80);
	await page.mouse.down();
	await page.mouse.move(x + to * width, y + 90, { steps: 3 });
	await page.mouse.up();
}

module.exports = { assertShows, drag, parseFigure, press, readStretch, readTable, tileFigure, trace2 };
