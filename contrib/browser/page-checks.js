// What visit.js can check. `input` is always the arguments that the page was made of.

"use strict";

const assert = require("node:assert/strict");
const {
	assertShows,
	drag,
	parseFigure,
	press,
	readStretch,
	readTable,
	tileFigure,
	trace2,
} = require("./page-reading.js");

/** @typedef {import("playwright-core").Page} Page */

const FAILURES = "--outcome=error,killed,crashed";

/** @param {Page} page */
async function unfoldAll(page) {
	await page
		.locator('.more[aria-expanded="false"]')
		.evaluateAll((buttons) => buttons.forEach((button) => button.click()));
}

/**
 * @param {Record<string, string>} shown
 * @param {Record<string, number>} expected As "top" has it.
 */
function assertRow(shown, expected) {
	assertShows(shown.Commands, expected.count);
	assertShows(shown["Busy time"], expected.busy_us);
	if (expected.cpu_us !== undefined) assertShows(shown["CPU time"], expected.cpu_us);
	if (expected.p95_us !== undefined) assertShows(shown.p95, expected.p95_us);
	if (expected.bytes !== undefined) assertShows(shown.Packs, expected.bytes);
	if (expected.max_rss_kb !== undefined) assertShows(shown["Peak memory"], 1024 * expected.max_rss_kb);
}

/**
 * @param {Page} page
 * @param {string} keys
 * @param {...string} input
 */
async function totals(page, keys, ...input) {
	const { total } = trace2("top", ...input);

	assertShows(await tileFigure(page, "count"), total.count);
	assertShows(await tileFigure(page, "cpu"), total.cpu_us);
	assertShows(await tileFigure(page, "bytes"), total.bytes);
	assertShows(await tileFigure(page, "failed"), trace2("top", FAILURES, ...input).total.count);

	await unfoldAll(page);
	for (const key of keys.split(",")) {
		const { rows } = trace2("top", `--group-by=${key}`, ...input);
		const shown = await readTable(page, `#ranking-${key}`);

		assert.equal(shown.length, rows.length);
		for (const [index, row] of rows.entries()) {
			const { name } = shown[index];

			assert.ok(row.group[key]?.endsWith(name) ?? name.startsWith("(no "), name);
			assertRow(shown[index], row);
		}
		assertRow((await readTable(page, `#ranking-${key}`, "tfoot")).at(-1), total);
	}
}

/**
 * @param {Page} page
 * @param {...string} input
 */
async function firstScreen(page, ...input) {
	const [finding] = trace2("explain", ...input).findings;

	for (const [card, key] of [["#for-whom", "user"], ["#on-what", "repo"]]) {
		const [first] = trace2("top", `--group-by=${key}`, ...input).rows;
		const leader = page.locator(`${card} .name`).first();

		assert.ok(first.group[key].endsWith(await leader.innerText()));
	}
	assert.ok((await page.innerText("#first")).includes(finding.evidence));
	for (const selector of ["#tile-cpu", "#for-whom li", "#on-what li", "#doing-what li", "#first .snippet"]) {
		const { y, height } = await page.locator(selector).first().boundingBox();

		assert.ok(y + height <= page.viewportSize().height, `${selector} is below the fold`);
	}
}

/**
 * @param {Page} page
 * @param {...string} input
 */
async function assertNarrowed(page, ...input) {
	const [from, to] = await readStretch(page);
	const inStretch = (/** @type {string} */ minute) => minute.slice(11, 16) >= from && minute.slice(11, 16) < to;
	const rows = trace2("top", "--group-by=minute,command", ...input).rows.filter(({ group }) =>
		inStretch(group.minute),
	);
	const sum = (/** @type {string} */ field, /** @type {string=} */ command) =>
		rows
			.filter(({ group }) => !command || group.command === command)
			.reduce((all, row) => all + row[field], 0);
	const shown = await readTable(page, "#ranking-command");

	assertShows(await tileFigure(page, "count"), sum("count"));
	assertShows(await tileFigure(page, "cpu"), sum("cpu_us"));
	assert.equal(shown.length, new Set(rows.map(({ group }) => group.command)).size);
	for (const row of shown) {
		assertShows(row.Commands, sum("count", row.name));
		assertShows(row["CPU time"], sum("cpu_us", row.name));
	}

	const starts = await page.locator("#commands .command > :last-child").allTextContents();
	assert.ok(starts.length > 0);
	for (const start of starts) assert.ok(start.slice(-8, -3) >= from && start.slice(-8, -3) < to, start);

	await unfoldAll(page);
	const times = await page.locator(".activity > :nth-child(3)").allTextContents();
	const accounted = times.reduce((all, text) => all + parseFigure(text).value, 0);
	assert.ok(Math.abs(accounted / sum("busy_us") - 1) < 0.01, "the account adds up");
}

/**
 * The peak of the day is at 14:00, and is the work of the user "ci".
 * @param {Page} page
 * @param {...string} input
 */
async function dragging(page, ...input) {
	const all = await tileFigure(page, "count");

	for (const [from, to] of [[0.59, 0.65], [0.5, 0.3]]) {
		await drag(page, from, to);
		await assertNarrowed(page, ...input);
		if (from < to) assert.equal(await page.locator("#for-whom .name").first().innerText(), "ci");
	}
	await page.click("#narrowed");
	assert.equal(await tileFigure(page, "count"), all);
	assert.ok(await page.isHidden("#narrowed"));
}

/**
 * @param {Page} page
 * @param {string} selector
 */
async function tabTo(page, selector) {
	for (let presses = 0; !(await page.locator(`${selector}:focus`).count()); presses++) {
		assert.ok(presses < 300, `Tab does not reach ${selector}`);
		await page.keyboard.press("Tab");
	}
}

/**
 * @param {Page} page
 * @param {...string} input
 */
async function keyboard(page, ...input) {
	await tabTo(page, "#chart-plot");
	assert.match(await page.innerText("#chart-tip"), /\d+ commands?, p95/);
	for (const key of ["ArrowLeft", "Shift+ArrowRight", "Shift+ArrowRight"]) await page.keyboard.press(key);
	const [from, to] = (await readStretch(page)).map((time) => Date.parse(`1970-01-01T${time}Z`));
	assert.equal(to - from, 30 * 60e3);
	await assertNarrowed(page, ...input);
	await page.keyboard.press("Escape");
	assert.ok(await page.isHidden("#narrowed"));

	await page.reload();
	await tabTo(page, '#ranking-repo [data-control="Commands"]');
	for (const order of ["descending", "ascending"]) {
		await page.keyboard.press("Enter");
		assert.equal(await page.getAttribute("#ranking-repo th:has(:focus)", "aria-sort"), order);
	}
	await tabTo(page, "#commands-slowest summary");
	await page.keyboard.press("Enter");
	assert.ok(await page.isVisible("#commands-slowest .timeline"));

	await tabTo(page, "#stacks-body");
	for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
	assert.ok(await page.isVisible("#stacks-reset"));
	assert.ok(
		(await page.innerText("#stacks-details")).startsWith(await page.getAttribute(".current", "data-name")),
	);
	await page.keyboard.press("Escape");
	assert.ok(await page.isHidden("#stacks-reset"));
}

/**
 * @param {Page} page
 * @param {...string} input
 */
async function chart(page, ...input) {
	const legend = () => page.locator("#chart-legend button .name").allTextContents();

	for (const key of ["command", "user", "repo"]) {
		const [first] = trace2("top", `--group-by=${key}`, ...input).rows;

		await page.selectOption("#chart-key", key);
		assert.ok(first.group[key].endsWith((await legend())[0]));
		assert.equal(await page.locator(".dots").count(), await page.locator(".bars").count());
	}

	await page.selectOption("#chart-key", "user");
	await press(page, "#chart-measure", "Commands");
	assert.equal((await legend())[0], trace2("top", "--group-by=user", "--sort=count", ...input).rows[0].group.user);
	assert.match(await page.textContent("#chart-drawing"), /Commands in each 10 min.*Latency/);

	await press(page, "#chart-legend", "alice");
	assert.equal(await page.locator(".bars").count(), 1);
	await press(page, "#chart-legend", "Show all");
	assert.ok((await page.locator(".bars").count()) > 1);

	await press(page, "#ranking-repo", "tools/deploy.git");
	assert.equal(await page.inputValue("#chart-key"), "repo");
	assert.equal(await page.innerText('#chart-legend [aria-pressed="true"]'), "tools/deploy.git");

	await drag(page, 0.4, 0.5);
	const utc = await readStretch(page);
	await page.click("#zone");
	const local = await readStretch(page);
	assert.equal(Date.parse(`1970-01-01T${local[0]}+05:30`), Date.parse(`1970-01-01T${utc[0]}Z`));
}

/** @param {Page} page */
async function sorting(page) {
	await unfoldAll(page);
	await press(page, "#rankings-key", "Commands");
	assert.ok(await page.isHidden("#ranking-repo"));
	for (const [table, title] of [["#ranking-command", "Commands"], ["#ranking-command", "p95"], ["#steps", "Calls"]]) {
		for (const sign of [-1, 1]) {
			await press(page, `${table} thead`, title);
			const values = (await readTable(page, table)).map((row) => parseFigure(row[title]).value);

			assert.ok(new Set(values).size > 2);
			assert.deepEqual(values, [...values].sort((a, b) => sign * (a - b)));
		}
	}
	await press(page, "#ranking-command thead", /^Command$/);
	const names = (await readTable(page, "#ranking-command")).map((row) => row.name);
	assert.deepEqual(names, [...names].sort());
}

/**
 * @param {Page} page
 * @param {...string} input
 */
async function explained(page, ...input) {
	const { findings, account } = trace2("explain", ...input);

	await unfoldAll(page);
	assert.ok(findings.length > 1);
	assert.equal(await page.locator(".finding").count(), findings.length);
	for (const [index, { evidence, cure }] of findings.entries()) {
		const entry = page.locator(".finding").nth(index);

		assert.equal(await entry.locator(".evidence").textContent(), `${evidence}.`);
		if (!/^[^#\n]/m.test(cure)) {
			assert.equal(await entry.locator(".copy").count(), 0);
			continue;
		}
		await entry.locator(".copy").click();
		await entry.getByText("Copied").waitFor();
		assert.equal(await page.evaluate(() => navigator.clipboard.readText()), cure);
	}

	await press(page, "#account-scope", "Slow commands");
	for (const { activity, us } of account)
		assertShows(await page.innerText(`[data-activity="${activity}"] > :nth-child(3)`), us);
}

/**
 * @param {Page} page
 * @param {...string} input
 */
async function commands(page, ...input) {
	const { busiest } = trace2("report", ...input);
	const slowest = page.locator("#commands-slowest details");

	assert.deepEqual(
		await slowest.evaluateAll((all) => all.map((each) => each.dataset.sid)),
		busiest.map(({ sid }) => sid),
	);
	await slowest.first().locator("summary").click();
	const root = slowest.first().locator(".node:not(.scale)").first();
	assert.equal(await root.locator(".name").innerText(), busiest[0].name);
	assertShows(await root.locator(".number").first().innerText(), busiest[0].wall_us);
	assert.ok((await slowest.first().locator(".track span").count()) > 1);

	await press(page, "#commands-kind", "Failed");
	await unfoldAll(page);
	const failed = page.locator("#commands-failed details");
	assert.equal(await failed.count(), trace2("top", FAILURES, ...input).total.count);
	await failed.filter({ hasText: "blame" }).first().locator("summary").click();
	assert.match(await page.innerText("#commands-failed .message"), /no such path/);
}

/** @param {Page} page */
async function flameGraph(page) {
	const frame = page.locator('.frame.process[data-name="log"] rect');
	const all = page.locator(".frame.all rect");
	const share = async () => (await frame.boundingBox()).width / (await all.boundingBox()).width;
	const before = await share();

	await page.fill("#stacks-search", "^log$");
	assert.ok(Math.abs(parseFloat((await page.innerText("#stacks-matched")).slice(9)) - 100 * before) < 0.3);
	await frame.click({ force: true });
	assert.ok(before < 0.9 && Math.abs((await share()) - 1) < 0.01);
	assert.match(await page.innerText("#stacks-details"), /^log \(/);
	await page.click("#stacks-reset");
	assert.ok(Math.abs((await share()) - before) < 0.001);
}

/**
 * The least contrast of any text in the cards with what is behind it, as WCAG has it.
 * This runs in the page.
 */
function leastContrast() {
	/** @param {string} color */
	const luminance = (color) =>
		[0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => {
			const value = Number(color.match(/[\d.]+/g)[i]) / 255;

			return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
		}, 0.05);

	/** @param {Element} element @returns {string} */
	const behind = (element) => {
		const color = getComputedStyle(element).backgroundColor;

		return color.endsWith(", 0)") ? behind(element.parentElement) : color;
	};

	return Math.min(
		...[...document.querySelectorAll("body :not(svg *, script, noscript)")]
			.filter((element) => element.firstChild instanceof Text)
			.map((element) => luminance(getComputedStyle(element).color) / luminance(behind(element)))
			.map((ratio) => Math.max(ratio, 1 / ratio)),
	);
}

/** @param {Page} page */
async function assertFits(page) {
	for (const width of [360, 768, 1280]) {
		await page.setViewportSize({ width, height: 800 });
		assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
	}
}

/** @param {Page} page */
async function looks(page) {
	const ink = () => page.evaluate(() => getComputedStyle(document.body).color);
	const inLight = await ink();

	await page.click("#commands-slowest summary");
	await assertFits(page);
	assert.ok((await page.evaluate(leastContrast)) >= 4.5);
	await page.emulateMedia({ colorScheme: "dark" });
	assert.notEqual(await ink(), inLight);
	assert.ok((await page.evaluate(leastContrast)) >= 4.5);

	await page.emulateMedia({ media: "print" });
	assert.equal(await ink(), inLight);
	for (const selector of ["#ranking-repo", "#ranking-user", "#commands-failed", "#stacks svg"])
		assert.ok(await page.isVisible(selector), selector);
	for (const selector of ["nav", "#first .copy", "#rankings-key button"])
		assert.ok(await page.locator(selector).first().isHidden(), selector);
}

/**
 * @param {Page} page
 * @param {string} name What the log has for every name in it.
 */
async function hostile(page, name) {
	const places = ["#for-whom", "#on-what", "#asked-for", "#chart-legend", "#ranking-command", "#findings"];

	await page.locator("summary").evaluateAll((all) => all.forEach((summary) => summary.click()));
	await page.focus("#chart-plot");
	for (const place of [...places, "#chart-tip", ".timeline", ".message", "#stacks", "#steps", "#changes"])
		assert.ok((await page.locator(place).first().textContent()).includes(name), place);
	assert.equal(await page.locator("img, b").count(), 0);
	assert.equal(await page.evaluate(() => "ran" in window), false);
	assert.doesNotMatch(await page.innerText("main"), /[\u202e\u001b]/);
	await assertFits(page);
}

/**
 * @param {Page} page
 * @param {string} before
 * @param {string} after
 */
async function baseline(page, before, after) {
	const { changes } = trace2("diff", "--brief", before, after);

	await unfoldAll(page);
	assert.ok(changes.length > 0);
	assert.deepEqual(
		await page.locator(".change .strong").allTextContents(),
		changes.map(({ headline }) => headline),
	);
	assert.equal(await page.locator("h2").first().innerText(), "What changed");
	assert.ok((await page.locator("#changes").boundingBox()).y < (await page.locator("#tiles").boundingBox()).y);
}

/**
 * @param {Page} page
 * @param {...string} pairs A selector, then some of the text that it must have.
 */
async function says(page, ...pairs) {
	for (let i = 0; i < pairs.length; i += 2) {
		const text = await page.locator(pairs[i]).first().innerText();

		assert.ok(text.includes(pairs[i + 1]), `${pairs[i]} says: ${text}`);
	}
}

/**
 * @param {Page} page
 * @param {...string} selectors
 */
async function lacks(page, ...selectors) {
	for (const selector of selectors) assert.equal(await page.locator(selector).count(), 0, selector);
}

module.exports = {
	baseline,
	chart,
	commands,
	dragging,
	explained,
	firstScreen,
	flameGraph,
	hostile,
	keyboard,
	lacks,
	looks,
	says,
	sorting,
	totals,
	withoutScript: says,
};
