// usage: node visit.js <check> <page> [<argument>...]
//
// Open a page of "git trace2 report" in Chromium, and run one of the checks in
// page-checks.js on it. Whichever that is, the page must not write to the console,
// open a dialog or ask for anything but itself.

"use strict";

const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");
const { launch } = require("./chromium.js");
const checks = require("./page-checks.js");

/**
 * @param {string} name
 * @param {string} file
 * @param {string[]} rest
 * @returns {Promise<void>}
 */
async function main(name, file, ...rest) {
	const browser = await launch();
	const url = pathToFileURL(file).href;

	/** @type {string[]} */
	const complaints = [];

	try {
		const page = await browser.newPage({
			offline: true,
			viewport: { width: 1280, height: 800 },
			timezoneId: "Asia/Kolkata",
			permissions: ["clipboard-read", "clipboard-write"],
			javaScriptEnabled: name !== "withoutScript",
		});

		page.on("console", (message) => complaints.push(`console: ${message.text()}`));
		page.on("pageerror", (error) => complaints.push(`error: ${error.stack}`));
		page.on("dialog", (dialog) => {
			complaints.push(`dialog: ${dialog.message()}`);
			dialog.dismiss();
		});
		page.on("request", (request) => {
			if (request.url() !== url) complaints.push(`request: ${request.url()}`);
		});
		await page.goto(url);
		assert.deepEqual(complaints, []);
		await checks[name](page, ...rest);
		assert.doesNotMatch(await page.innerText("body"), /\b(NaN|undefined|Infinity)\b|\[object /);
		assert.deepEqual(complaints, []);
	} finally {
		await browser.close();
	}
}

main(...process.argv.slice(2)).catch((error) => {
	console.error(error);
	process.exitCode = 1;
});
