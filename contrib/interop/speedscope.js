// usage: node speedscope.js <profile>
//
// Open a profile in speedscope, in Chromium, and print what speedscope made of
// it: its own export of the profile, in its own format.

"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { launch } = require("../browser/chromium.js");

/**
 * @param {string} profile
 * @returns {Promise<void>}
 */
async function main(profile) {
	const speedscope = path.dirname(require.resolve("speedscope/package.json"));
	const browser = await launch();

	try {
		const page = await browser.newPage({ offline: true });

		page.on("dialog", (dialog) => {
			console.error(dialog.message());
			dialog.dismiss();
		});
		await page.goto(pathToFileURL(path.join(speedscope, "dist/release/index.html")).href);
		await page.setInputFiles("input[type=file]", profile);
		const [download] = await Promise.all([
			page.waitForEvent("download"),
			page.getByText("Export").first().click(),
		]);
		process.stdout.write(fs.readFileSync(await download.path()));
	} finally {
		await browser.close();
	}
}

main(process.argv[2]).catch((error) => {
	console.error(error);
	process.exitCode = 1;
});
