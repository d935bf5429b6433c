// usage: node screenshot.js <page> <picture>
//
// Take a picture of the top of a page, down to where its findings begin.

"use strict";

const { pathToFileURL } = require("node:url");
const { launch } = require("./chromium.js");

const WIDTH = 1280;

/**
 * @param {string} file
 * @param {string} picture
 * @returns {Promise<void>}
 */
async function main(file, picture) {
	const browser = await launch();

	try {
		const page = await browser.newPage({
			offline: true,
			viewport: { width: WIDTH, height: 1000 },
			deviceScaleFactor: 1.5,
		});

		await page.goto(pathToFileURL(file).href);
		const { y } = await page.locator("#findings").boundingBox();
		await page.screenshot({ path: picture, clip: { x: 0, y: 0, width: WIDTH, height: y - 1 } });
	} finally {
		await browser.close();
	}
}

main(process.argv[2], process.argv[3]).catch((error) => {
	console.error(error);
	process.exitCode = 1;
});
