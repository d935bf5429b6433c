/*
 * Zooms and searches the picture that flamegraph.c draws. Names are traced
 * text, and are only ever set as textContent.
 */

/**
 * @typedef {object} Frame
 * @property {SVGElement} group
 * @property {Element} tip
 * @property {Element} box
 * @property {Element} label
 * @property {string} name
 * @property {number} start In microseconds, as is its weight.
 * @property {number} weight
 * @property {number} y
 */

/* In pixels, as in flamegraph.c. */
const LETTER_WIDTH = 7.3;
const PADDING = 3;

/** @param {string} id */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {Element} element
 * @returns {Frame}
 */
function readFrame(element) {
	const group = /** @type {SVGElement} */ (element);
	const [tip, box, label] = group.children;

	return {
		group,
		tip,
		box,
		label,
		name: group.dataset.name ?? "",
		start: Number(group.dataset.x),
		weight: Number(group.dataset.w),
		y: Number(box.getAttribute("y")),
	};
}

/* Callers come before their callees, and siblings from left to right. */
const allFrames = [...document.querySelectorAll(".frame")].map(readFrame);
const root = allFrames[0];
const margin = Number(root.box.getAttribute("x"));
const fullWidth = Number(root.box.getAttribute("width"));
let lastSearch = "";

/**
 * @param {string} name
 * @param {number} width
 */
function fitLabel(name, width) {
	const room = Math.floor((width - 2 * PADDING) / LETTER_WIDTH);

	/* The category of a region says less than its label. */
	const short = name.length > room ? name.replace(/.*?\//, "") : name;
	const letters = [...short];

	if (room < 3) return "";
	if (letters.length <= room) return short;
	return `${letters.slice(0, room - 2).join("")}..`;
}

/** @param {Frame} target */
function zoom(target) {
	const scale = fullWidth / target.weight;

	for (const frame of allFrames) {
		const offset = frame.start - target.start;
		const inView = offset < target.weight && offset + frame.weight > 0;
		const isCaller = frame.y > target.y;
		const x = margin + (isCaller ? 0 : offset * scale);
		const width = isCaller ? fullWidth : frame.weight * scale;

		frame.group.classList.toggle("hidden", !inView);
		frame.group.classList.toggle("below", isCaller);
		frame.box.setAttribute("x", String(x));
		frame.box.setAttribute("width", String(width));
		frame.label.setAttribute("x", String(x + PADDING));
		frame.label.textContent = fitLabel(frame.name, width);
	}
	byId("reset").classList.toggle("hidden", target === root);
}

/**
 * What is no valid regular expression is looked for as it stands.
 * @param {string} text
 * @returns {(name: string) => boolean}
 */
function matcher(text) {
	try {
		const pattern = new RegExp(text, "i");

		return (name) => pattern.test(name);
	} catch {
		return (name) => name.includes(text);
	}
}

/** @param {string} text */
function search(text) {
	const matches = matcher(text);
	let matched = 0;
	let countedUpTo = 0;

	lastSearch = text;
	for (const frame of allFrames) {
		const hit = text !== "" && frame !== root && matches(frame.name);

		frame.group.classList.toggle("match", hit);

		/* A match on top of another is counted already. */
		if (hit && frame.start >= countedUpTo) {
			matched += frame.weight;
			countedUpTo = frame.start + frame.weight;
		}
	}

	const percent = ((100 * matched) / root.weight).toFixed(1);
	byId("matched").textContent = text ? `Matched: ${percent}%` : "";
}

function askAndSearch() {
	search(prompt("Search for (regular expression):", lastSearch) ?? lastSearch);
}

for (const frame of allFrames) {
	frame.group.addEventListener("click", () => zoom(frame));
	frame.group.addEventListener("mouseover", () => {
		byId("details").textContent = frame.tip.textContent;
	});
}
byId("reset").addEventListener("click", () => zoom(root));
byId("search").addEventListener("click", askAndSearch);
window.addEventListener("keydown", (event) => {
	const isFind = event.key === "f" && (event.ctrlKey || event.metaKey);

	if (event.key === "Escape") {
		zoom(root);
		search("");
	} else if (event.key === "/" || isFind) {
		event.preventDefault();
		askAndSearch();
	}
});
