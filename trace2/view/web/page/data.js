/* Reads the JSON that page_html.c has put into the document. */

/** @import { Data } from "./types.js" */

/**
 * @param {string} name
 * @returns {unknown} Or null, if the page has no such part.
 */
function readPart(name) {
	const element = document.getElementById(`data-${name}`);

	return element && JSON.parse(element.textContent);
}

/** @returns {Data} */
export function readData() {
	const prefix = "data-top-";
	const keys = [...document.querySelectorAll(`script[id^="${prefix}"]`)].map(
		(element) => element.id.slice(prefix.length),
	);

	return /** @type {Data} */ ({
		about: readPart("about"),
		changes: readPart("changes"),
		tops: new Map(keys.map((key) => [key, readPart(`top-${key}`)])),
		explain: readPart("explain"),
		report: readPart("report"),
		series: readPart("series"),
		slowest: readPart("slowest"),
		failed: readPart("failed"),
	});
}
