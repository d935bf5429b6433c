/* Draws the chart: stacked bars of cost, and below them the latency. */

import { latencyMarks, roundCount, roundTime, timeMarks } from "./axes.js";
import { svg } from "./dom.js";
import { unpack } from "./totals.js";
import { integer, roundDuration } from "./units.js";

/** @import { Layer } from "./layers.js" */
/** @import { Measure } from "./totals.js" */
/** @import { Stretch, View } from "./view.js" */

/* In pixels. */
const LEFT = 52;
const RIGHT = 6;
const BARS = { top: 26, bottom: 150 };
const FAILURES_Y = 160;
const LATENCY = { top: 202, bottom: 266 };
const HEIGHT = 288;
const WIDEST_BAR = 48;
const ROOM_FOR_A_TIME = 90;

/** @type {Record<Measure, string>} */
export const MEASURE_WORDS = {
	cpu: "CPU time",
	busy: "Busy time",
	count: "Commands",
};

/**
 * @param {number} x
 * @param {number} y
 * @param {string} look A class.
 * @param {string} text
 */
function caption(x, y, look, text) {
	return svg("text", { x, y, class: look }, text);
}

/**
 * @param {number} y
 * @param {string} title
 * @param {string} note
 */
function panelTitle(y, title, note) {
	return svg(
		"text",
		{ y, class: "title" },
		title,
		svg("tspan", { dx: 8 }, note),
	);
}

export class Plot {
	/**
	 * @param {View} view
	 * @param {number} width
	 */
	constructor(view, width) {
		this.view = view;
		this.width = width;
		this.slices = view.data.series.slices;
		this.sliceWidth = (width - LEFT - RIGHT) / this.slices.length;
		this.cursor = svg("rect", { class: "cursor" });
		this.veils = [0, 1].map(() => svg("rect", { class: "veil" }));
		this.outline = svg("rect", { class: "stretch" });
	}

	/** @param {number} index Of a slice; may have a fraction. */
	x(index) {
		return LEFT + index * this.sliceWidth;
	}

	/** @param {number} x */
	sliceAt(x) {
		const index = Math.floor((x - LEFT) / this.sliceWidth);

		return Math.min(Math.max(index, 0), this.slices.length - 1);
	}

	/**
	 * @param {number} y
	 * @param {string} label
	 */
	gridLine(y, label) {
		const x2 = this.width - RIGHT;

		return [
			svg("line", { class: "grid", x1: LEFT, x2, y1: y, y2: y }),
			caption(LEFT - 8, y + 4, "end", label),
		];
	}

	/**
	 * @param {number} index
	 * @param {number} top
	 * @param {number} height
	 */
	barPath(index, top, height) {
		const gap = this.sliceWidth > 3 ? Math.max(1, this.sliceWidth / 8) : 0;
		const width = Math.min(this.sliceWidth - gap, WIDEST_BAR);

		return `M${this.x(index + 0.5) - width / 2} ${top}h${width}v${height}h${-width}z`;
	}

	/**
	 * @param {Layer[]} layers
	 * @param {Measure} measure
	 */
	bars(layers, measure) {
		const sums = this.slices.map((_, index) =>
			layers.reduce((sum, layer) => sum + layer.amounts[index], 0),
		);
		const highest = Math.max(...sums, 1);
		const step = (measure === "count" ? roundCount : roundTime)(highest / 4);
		const marks = Math.ceil(highest / step);
		const scale = (BARS.bottom - BARS.top) / (marks * step);
		const tops = this.slices.map(() => BARS.bottom);
		const told = measure === "count" ? integer : roundDuration;
		/** @type {SVGElement[]} */
		const parts = [
			...Array.from({ length: marks + 1 }, (_, mark) => mark * step).flatMap(
				(value) =>
					this.gridLine(BARS.bottom - value * scale, value ? told(value) : "0"),
			),
		];

		for (const layer of layers) {
			const paths = layer.amounts.map((amount, index) => {
				tops[index] -= amount * scale;
				return amount ? this.barPath(index, tops[index], amount * scale) : "";
			});

			parts.push(
				svg("path", { class: `bars ${layer.color}`, d: paths.join("") }),
			);
		}
		return parts;
	}

	failures() {
		const paths = this.slices.map((slice, index) =>
			slice && unpack(slice.total).failed
				? this.barPath(index, FAILURES_Y, 4)
				: "",
		);

		if (!paths.some(Boolean)) return [];
		return [
			caption(LEFT - 8, FAILURES_Y + 7, "end failed", "failed"),
			svg("path", { class: "failures", d: paths.join("") }),
		];
	}

	/**
	 * A dot for each name, and a line for all of the commands together.
	 * @param {Layer[]} layers
	 */
	latency(layers) {
		const overall = this.view.singled
			? (layers[0]?.latencies ?? [])
			: this.slices.map((slice) =>
					slice ? unpack(slice.total).p95 : undefined,
				);
		const known = [overall, ...layers.map((layer) => layer.latencies)]
			.flat()
			.flatMap((us) => us ?? []);
		const marks = latencyMarks(Math.min(...known), Math.max(...known));
		const [least, most] = [marks[0], marks[marks.length - 1]];
		const y = (/** @type {number} */ us) =>
			LATENCY.bottom -
			(LATENCY.bottom - LATENCY.top) *
				Math.min(Math.log(Math.max(us / least, 1)) / Math.log(most / least), 1);

		/**
		 * @param {(number | undefined)[]} latencies
		 * @param {boolean} isJoined
		 */
		const trace = (latencies, isJoined) =>
			latencies
				.map((us, index) => {
					const goesOn = isJoined && latencies[index - 1] !== undefined;

					if (us === undefined) return "";
					return `${goesOn ? "L" : "M"}${this.x(index + 0.5)} ${y(us)}h0`;
				})
				.join("");

		return [
			...marks
				.filter((_, index) => marks.length <= 5 || index % 2 === 0)
				.flatMap((us) => this.gridLine(y(us), roundDuration(us))),
			...layers.map((layer) =>
				svg("path", {
					class: `dots ${layer.color}`,
					d: trace(layer.latencies, false),
				}),
			),
			svg("path", { class: "line", d: trace(overall, true) }),
		];
	}

	/** @param {Measure} measure */
	titles(measure) {
		const each = roundDuration(this.view.data.series.step_us);

		return [
			panelTitle(
				11,
				`${MEASURE_WORDS[measure]} in each ${each}`,
				"by when commands started",
			),
			panelTitle(
				LATENCY.top - 12,
				"Latency, 95th percentile",
				this.view.singled ? "" : "the line is of all commands",
			),
		];
	}

	timeAxis() {
		const { view } = this;
		const [from, to] = [view.startOf(0), view.startOf(this.slices.length)];
		const room = (this.width - LEFT) / ROOM_FOR_A_TIME;

		return timeMarks(view.clock, from, to, room).map(({ us, label }) => {
			const x = this.x((us - from) / view.data.series.step_us);
			const isAtEdge = x > this.width - ROOM_FOR_A_TIME / 3;

			return caption(x, HEIGHT - 3, isAtEdge ? "end" : "middle", label);
		});
	}

	/**
	 * @param {Layer[]} layers
	 * @param {Measure} measure
	 */
	draw(layers, measure) {
		return svg(
			"svg",
			{ viewBox: `0 0 ${this.width} ${HEIGHT}`, "aria-hidden": true },
			this.cursor,
			...this.bars(layers, measure),
			...this.failures(),
			...this.latency(layers),
			...this.timeAxis(),
			...this.veils,
			this.outline,
			...this.titles(measure),
		);
	}

	/**
	 * @param {Element} box
	 * @param {number} first
	 * @param {number} end The slice after it.
	 */
	place(box, first, end) {
		box.setAttribute("x", String(this.x(first)));
		box.setAttribute("width", String((end - first) * this.sliceWidth));
		box.setAttribute("y", String(BARS.top - 4));
		box.setAttribute("height", String(LATENCY.bottom - BARS.top + 8));
	}

	/** @param {number | null} index */
	markCursor(index) {
		this.place(this.cursor, index ?? 0, index === null ? 0 : index + 1);
	}

	/** @param {Stretch | null} stretch */
	markStretch(stretch) {
		const all = this.slices.length;
		const [first, end] = stretch ? [stretch.first, stretch.last + 1] : [0, all];

		this.place(this.veils[0], 0, first);
		this.place(this.veils[1], end, all);
		this.place(this.outline, first, stretch ? end : first);
	}
}
