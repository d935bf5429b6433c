/*
 * Makes elements. All text gets into the page through here, as text nodes and
 * values of attributes, so that nothing traced is ever taken for markup.
 */

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/* Controls, and the marks that would reorder or break the text around them. */
const UNPRINTABLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

/** @param {string} text */
function printable(text) {
	return text.replace(
		UNPRINTABLE,
		(character) =>
			`\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
	);
}

/**
 * Replace the children of an element. Those that are missing are passed over.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
	element.replaceChildren(
		...children.flatMap((child) => {
			if (!child) return [];
			return typeof child === "string" ? printable(child) : child;
		}),
	);
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function furnish(element, attributes, children) {
	for (const [name, value] of Object.entries(attributes))
		if (value !== undefined)
			element.setAttribute(name, printable(String(value)));
	fill(element, ...children);
	return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function html(tag, attributes, ...children) {
	return furnish(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes, ...children) {
	const element = document.createElementNS("http://www.w3.org/2000/svg", tag);

	return furnish(element, attributes, children);
}

/** @param {string} id */
export function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Draw the inside of an element anew. If the keyboard was at a control in it, it
 * goes on from the new one with the same `data-control`.
 * @param {Element} element
 * @param {...Child} children
 */
export function redraw(element, ...children) {
	const active = document.activeElement;
	const control =
		element.contains(active) && active?.getAttribute("data-control");

	fill(element, ...children);
	for (const next of element.querySelectorAll("button"))
		if (control && next.dataset.control === control)
			next.focus({ preventScroll: true });
}
