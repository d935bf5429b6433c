/* The small things that several parts of the page are made of. */

import { fill, html } from "./dom.js";

/** @import { Attributes, Child } from "./dom.js" */

const COPIED_MS = 2000;

/**
 * @param {Attributes} attributes
 * @param {() => void} act
 * @param {...Child} children
 */
export function button(attributes, act, ...children) {
	const element = html(
		"button",
		{ type: "button", ...attributes },
		...children,
	);

	element.addEventListener("click", act);
	return element;
}

/**
 * A row of buttons, of which one is pressed.
 * @template {string} Value
 * @param {string} label
 * @param {[Value, string][]} choices Each value, with its words.
 * @param {Value} chosen
 * @param {(value: Value) => void} choose
 */
export function switcher(label, choices, chosen, choose) {
	return html(
		"div",
		{ class: "switcher", role: "group", "aria-label": label },
		...choices.map(([value, words]) =>
			button(
				{ "aria-pressed": value === chosen, "data-control": value },
				() => choose(value),
				words,
			),
		),
	);
}

/**
 * The clipboard is closed to a page that came by plain HTTP, but a selection can
 * still be copied. If that fails too, it stays selected for the user to copy.
 * @param {string} text
 * @param {Element} shownIn
 */
async function copyText(text, shownIn) {
	try {
		await navigator.clipboard.writeText(text);
		return true;
	} catch {
		getSelection()?.selectAllChildren(shownIn);
		return document.execCommand("copy");
	}
}

/**
 * Lines for a shell, with a button that copies them unless all are comments.
 * @param {string} text
 * @param {string} label
 */
export function snippet(text, label) {
	const lines = text
		.trimEnd()
		.split("\n")
		.map((line) =>
			html("div", { class: line.startsWith("#") ? "comment" : "shell" }, line),
		);
	const code = html("code", {}, ...lines);
	const hasCommand = /^[^#\n]/m.test(text.trimEnd());
	const copy = button(
		{ class: "copy", "aria-live": "polite" },
		async () => {
			fill(copy, (await copyText(text, code)) ? "Copied" : "Press Ctrl+C");
			setTimeout(() => fill(copy, label), COPIED_MS);
		},
		label,
	);

	return html("div", { class: "snippet" }, code, hasCommand && copy);
}

/**
 * @param {number} share From 0 to 1.
 * @param {string} [color] A class.
 */
export function meter(share, color = "") {
	const bar = html("span", { class: color });

	bar.style.width = `${100 * Math.min(share || 0, 1)}%`;
	return html("span", { class: "meter", "aria-hidden": true }, bar);
}

/**
 * @param {string} words
 * @param {string} [tone] A class.
 */
export function badge(words, tone = "") {
	return html("span", { class: `badge ${tone}` }, words);
}

/** @param {string} color A class. */
export function swatch(color) {
	return html("span", { class: `swatch ${color}`, "aria-hidden": true });
}

/**
 * What stands in the place of a view that has nothing to show.
 * @param {...Child} sentence
 */
export function emptyNote(...sentence) {
	return html("p", { class: "empty" }, ...sentence);
}

/** Shows the first few of a list, until the reader asks for all. */
export class Fold {
	/**
	 * @param {number} few
	 * @param {() => void} draw
	 */
	constructor(few, draw) {
		this.few = few;
		this.draw = draw;
		this.isOpen = false;
	}

	/**
	 * @template T
	 * @param {T[]} items
	 */
	shown(items) {
		return this.isOpen ? items : items.slice(0, this.few);
	}

	/** @param {unknown[]} items */
	toggle(items) {
		const rest = items.length - this.few;

		if (rest <= 0) return null;
		return button(
			{ class: "more", "aria-expanded": this.isOpen, "data-control": "more" },
			() => {
				this.isOpen = !this.isOpen;
				this.draw();
			},
			html(
				"span",
				{ class: "on-screen" },
				this.isOpen ? "Show fewer" : `Show ${rest} more`,
			),
			!this.isOpen &&
				html("span", { class: "on-paper quiet" }, `And ${rest} more`),
		);
	}
}
