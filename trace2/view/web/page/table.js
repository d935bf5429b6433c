/* A table that sorts by any column, and shows its first rows until asked for all. */

import { button, Fold } from "./controls.js";
import { html, redraw } from "./dom.js";

/** @import { Child } from "./dom.js" */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string | undefined} value What it sorts by.
 * @property {(row: Row) => Child} cell
 * @property {boolean} [isText]
 */

const FEW_ROWS = 10;

/**
 * A column that sorts by the number that it shows.
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number | undefined} value
 * @param {(value: number | undefined) => string} told
 * @returns {Column<Row>}
 */
export function numberColumn(title, value, told) {
	return { title, value, cell: (row) => told(value(row)) };
}

/**
 * @param {number | string | undefined} a
 * @param {number | string | undefined} b
 */
function ascending(a = -1, b = -1) {
	if (typeof a === "number" && typeof b === "number") return a - b;
	return String(a).localeCompare(String(b), "en", { numeric: true });
}

/** @template Row */
export class Table {
	/**
	 * @param {string} label
	 * @param {string} sortedBy The title of a column of numbers.
	 */
	constructor(label, sortedBy) {
		this.label = label;
		this.element = html("div", {});
		this.sortedBy = this.firstSortedBy = sortedBy;
		this.isAscending = false;
		this.fold = new Fold(FEW_ROWS, () => this.draw());

		/** @type {Column<Row>[]} */
		this.columns = [];
		/** @type {Row[]} */
		this.rows = [];
		/** @type {Row[]} Sums, which stay at the foot. */
		this.foot = [];
	}

	/**
	 * @param {Column<Row>[]} columns
	 * @param {Row[]} rows
	 * @param {Row[]} foot
	 */
	show(columns, rows, foot) {
		this.columns = columns;
		this.rows = rows;
		this.foot = foot;
		if (!columns.some(({ title }) => title === this.sortedBy)) {
			this.sortedBy = this.firstSortedBy;
			this.isAscending = false;
		}
		this.draw();
	}

	/** @param {Column<Row>} column */
	heading({ title, isText }) {
		const isSorted = title === this.sortedBy;
		const order = this.isAscending ? "ascending" : "descending";
		const sort = () => {
			this.isAscending = isSorted ? !this.isAscending : Boolean(isText);
			this.sortedBy = title;
			this.draw();
		};

		return html(
			"th",
			{
				scope: "col",
				class: isText ? "text" : "number",
				"aria-sort": isSorted ? order : undefined,
			},
			button({ "data-control": title }, sort, title),
		);
	}

	/** @param {Row} row */
	line(row) {
		return html(
			"tr",
			{},
			...this.columns.map(({ cell, isText }) =>
				html("td", { class: isText ? "text" : "number" }, cell(row)),
			),
		);
	}

	draw() {
		const column = this.columns.find(({ title }) => title === this.sortedBy);
		const sign = this.isAscending ? 1 : -1;
		const sorted = [...this.rows].sort(
			(a, b) => sign * ascending(column?.value(a), column?.value(b)),
		);
		const headings = this.columns.map((each) => this.heading(each));
		const table = html(
			"table",
			{ "aria-label": this.label },
			html("thead", {}, html("tr", {}, ...headings)),
			html(
				"tbody",
				{},
				...this.fold.shown(sorted).map((row) => this.line(row)),
			),
			html("tfoot", {}, ...this.foot.map((row) => this.line(row))),
		);

		redraw(
			this.element,
			html("div", { class: "wide" }, table),
			this.fold.toggle(sorted),
		);
	}
}
