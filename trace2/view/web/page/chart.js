/* The chart over time: its controls, its legend, and what pointer and keys do. */

import { button, swatch, switcher } from "./controls.js";
import { byId, fill, html, redraw } from "./dom.js";
import { layersOf } from "./layers.js";
import { KEY_WORDS } from "./names.js";
import { MEASURE_WORDS, Plot } from "./plot.js";
import { unpack } from "./totals.js";
import { counted, duration, integer } from "./units.js";

/** @import { Layer } from "./layers.js" */
/** @import { Measure } from "./totals.js" */
/** @import { Stretch, View } from "./view.js" */

const TIP_GAP = 14;
const SLICES_FOR_A_PAGE_KEY = 12;
const LEAST_WIDTH = 260;

/**
 * @param {number} one
 * @param {number} other
 * @returns {Stretch}
 */
function between(one, other) {
	return { first: Math.min(one, other), last: Math.max(one, other) };
}

class Chart {
	/** @param {View} view */
	constructor(view) {
		this.view = view;
		this.area = byId("chart-plot");
		this.tip = byId("chart-tip");
		this.menu = /** @type {HTMLSelectElement} */ (byId("chart-key"));
		this.plot = new Plot(view, LEAST_WIDTH);
		this.measure = view.cost;

		/** @type {Layer[]} */
		this.layers = [];

		/** @type {number | null} The slice that is pointed at. */
		this.cursor = null;

		/** @type {number | null} The one at which a selection has begun. */
		this.anchor = null;
		this.isDragging = false;
	}

	/** @returns {Measure[]} */
	measures() {
		/** @type {Measure[]} */
		const times = this.view.cost === "cpu" ? ["cpu", "busy"] : ["busy"];

		/* A command has many activities, so their counts do not add up to its. */
		return this.view.splitBy === "activity" ? times : [...times, "count"];
	}

	/** @param {Layer} layer */
	legendEntry({ name, label, color }) {
		const { view } = this;
		const isSingled = Boolean(name && view.singled?.value === name.value);
		const parts = [swatch(color), html("span", { class: "name" }, label)];

		if (!name) return html("span", {}, ...parts);
		return button(
			{
				"aria-pressed": isSingled,
				"data-control": `=${name.value}`,
				title: isSingled
					? "Show all again"
					: `Show only ${name.value ?? label}`,
			},
			() => view.split(view.splitBy, isSingled ? null : name),
			...parts,
		);
	}

	draw() {
		const { view } = this;

		if (!this.measures().includes(this.measure)) this.measure = view.cost;
		const { legend, drawn } = layersOf(view, this.measure);

		this.layers = drawn;
		this.menu.value = view.splitBy;
		redraw(
			byId("chart-measure"),
			switcher(
				"What the bars show",
				this.measures().map((each) => [each, MEASURE_WORDS[each]]),
				this.measure,
				(measure) => {
					this.measure = measure;
					this.draw();
				},
			),
		);
		redraw(
			byId("chart-legend"),
			...legend.map((layer) => this.legendEntry(layer)),
			view.singled &&
				button({ class: "link" }, () => view.split(view.splitBy), "Show all"),
		);
		this.plot = new Plot(view, Math.max(this.area.clientWidth, LEAST_WIDTH));
		fill(byId("chart-drawing"), this.plot.draw(drawn, this.measure));
		this.plot.markStretch(view.stretch);
		this.pointAt(this.cursor);
	}

	/** @param {number} index */
	tipContents(index) {
		const slice = this.view.data.series.slices[index];
		const heading = html(
			"strong",
			{},
			this.view.describe(between(index, index)),
		);
		const told = this.measure === "count" ? integer : duration;

		if (!slice) return [heading, html("p", {}, "No command started.")];
		const { count, failed, p95 } = unpack(slice.total);
		const rows = this.layers
			.filter((layer) => layer.amounts[index])
			.sort((a, b) => b.amounts[index] - a.amounts[index])
			.map(({ color, label, amounts, latencies }) =>
				html(
					"li",
					{},
					swatch(color),
					html("span", { class: "name" }, label),
					html("span", { class: "number" }, told(amounts[index])),
					html(
						"span",
						{ class: "number quiet" },
						latencies[index] !== undefined &&
							`p95 ${duration(latencies[index])}`,
					),
				),
			);

		return [
			heading,
			html(
				"p",
				{ class: "quiet" },
				`${counted(count, "command")}, p95 ${duration(p95)}`,
				Boolean(failed) && `, ${integer(failed)} ${this.view.failedWords}`,
			),
			html("ul", {}, ...rows),
		];
	}

	/** @param {number | null} index */
	pointAt(index) {
		this.cursor = index;
		this.plot.markCursor(index);
		this.tip.hidden = index === null;
		if (index === null) return;

		fill(this.tip, ...this.tipContents(index));
		const right = this.plot.x(index + 1) + TIP_GAP;
		const left = this.plot.x(index) - TIP_GAP - this.tip.offsetWidth;
		const fitsRight = right + this.tip.offsetWidth <= this.plot.width;

		this.tip.style.left = `${fitsRight ? right : Math.max(left, 0)}px`;
	}

	/** @param {PointerEvent} event */
	sliceUnder(event) {
		return this.plot.sliceAt(
			event.clientX - this.area.getBoundingClientRect().left,
		);
	}

	/** @param {PointerEvent} event */
	press(event) {
		if (event.button !== 0) return;
		this.anchor = this.sliceUnder(event);
		this.isDragging = true;
		this.area.setPointerCapture(event.pointerId);
	}

	/** @param {PointerEvent} event */
	move(event) {
		const index = this.sliceUnder(event);

		if (index !== this.cursor) this.pointAt(index);
		if (this.isDragging)
			this.plot.markStretch(between(this.anchor ?? index, index));
	}

	/**
	 * A click picks one slice, or takes back what was picked.
	 * @param {PointerEvent} event
	 */
	release(event) {
		const index = this.sliceUnder(event);
		const takesBack = index === this.anchor && this.view.stretch;

		if (!this.isDragging) return;
		this.isDragging = false;
		this.view.narrow(takesBack ? null : between(this.anchor ?? index, index));
	}

	/** A finger that scrolls the page has not meant to select. */
	cancel() {
		this.isDragging = false;
		this.plot.markStretch(this.view.stretch);
	}

	/** The keyboard starts at the highest bar, which is where the eye is. */
	peak() {
		const sums = this.plot.slices.map((_, index) =>
			this.layers.reduce((sum, layer) => sum + layer.amounts[index], 0),
		);

		return sums.indexOf(Math.max(...sums));
	}

	/** @param {KeyboardEvent} event */
	key(event) {
		const from = this.cursor ?? this.peak();
		const last = this.plot.slices.length - 1;
		const picks = event.key === "Enter" || event.key === " ";

		/** @type {Record<string, number>} */
		const targets = {
			ArrowLeft: from - 1,
			ArrowRight: from + 1,
			PageUp: from - SLICES_FOR_A_PAGE_KEY,
			PageDown: from + SLICES_FOR_A_PAGE_KEY,
			Home: 0,
			End: last,
		};

		if ((!picks && !(event.key in targets)) || event.altKey || event.metaKey)
			return;
		event.preventDefault();
		const to = Math.min(Math.max(targets[event.key] ?? from, 0), last);

		this.anchor = event.shiftKey ? (this.anchor ?? from) : null;
		this.pointAt(to);
		if (picks || event.shiftKey)
			this.view.narrow(between(this.anchor ?? to, to));
	}

	listen() {
		const { area, view } = this;

		area.addEventListener("pointerdown", (event) => this.press(event));
		area.addEventListener("pointermove", (event) => this.move(event));
		area.addEventListener("pointerup", (event) => this.release(event));
		area.addEventListener("pointercancel", () => this.cancel());
		area.addEventListener("pointerleave", () => this.pointAt(null));
		area.addEventListener("keydown", (event) => this.key(event));
		area.addEventListener("blur", () => this.pointAt(null));
		area.addEventListener("focus", () => {
			if (this.cursor === null) this.pointAt(this.peak());
		});
		this.menu.addEventListener("change", () => view.split(this.menu.value));
		document.addEventListener("keydown", (event) => {
			if (event.key !== "Escape" || event.defaultPrevented) return;
			this.anchor = null;
			if (view.stretch) view.narrow(null);
			else if (view.singled) view.split(view.splitBy);
		});
		window.addEventListener("resize", () => this.draw());
	}
}

/** @param {View} view */
export function showChart(view) {
	const chart = new Chart(view);

	fill(
		chart.menu,
		...[...view.keys, "activity"].map((key) =>
			html("option", { value: key }, KEY_WORDS[key].one),
		),
	);
	chart.listen();
	view.watch(() => chart.draw());
}
