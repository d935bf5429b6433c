/*
 * What the reader has chosen to look at, and the numbers for that. The parts of
 * the page know nothing of each other: they change the view, and watch it.
 */

import { Names } from "./names.js";
import { addUp, addUpByName, fromTop, unpack } from "./totals.js";
import { Clock } from "./units.js";

/** @import { Data } from "./types.js" */
/** @import { Measure, Ranked, Totals } from "./totals.js" */

/** @typedef {{first: number, last: number}} Stretch Indexes of slices. */

/* From this share and number on, failures matter more than any time. */
const MANY_FAILED_SHARE = 0.2;
const MANY_FAILED = 3;

export class View {
	/** @param {Data} data */
	constructor(data) {
		this.data = data;
		this.names = new Names(data);
		this.clock = new Clock();
		this.keys = [...data.tops.keys()];

		/** @type {Measure} What things are ranked by. An event log has no CPU time. */
		this.cost = data.report.cpu_us ? "cpu" : "busy";

		/** What the commands that count as failures are called. */
		this.failedWords = data.about.refused ? "failed or refused" : "failed";

		/** @type {Stretch | null} */
		this.stretch = null;

		/** The key that the chart is split by. */
		this.splitBy = this.firstOf("project", "repo") ?? "command";

		/** @type {{value: string | null} | null} The one that it shows alone. */
		this.singled = null;

		/** @type {(() => void)[]} */
		this.watchers = [];
	}

	/**
	 * The first of these keys that some command has.
	 * @param {...string} keys
	 */
	firstOf(...keys) {
		return keys.find((key) => this.data.tops.has(key));
	}

	/**
	 * Draw now, and after each change.
	 * @param {() => void} draw
	 */
	watch(draw) {
		this.watchers.push(draw);
		draw();
	}

	changed() {
		for (const draw of this.watchers) draw();
	}

	/** @param {Stretch | null} stretch */
	narrow(stretch) {
		this.stretch = stretch;
		this.changed();
	}

	/**
	 * @param {string} key
	 * @param {{value: string | null} | null} singled
	 */
	split(key, singled = null) {
		this.splitBy = key;
		this.singled = singled;
		this.changed();
	}

	/** @param {number} index Of a slice. */
	startOf(index) {
		return this.data.series.start_us + index * this.data.series.step_us;
	}

	/** @param {Stretch} stretch */
	describe({ first, last }) {
		return this.clock.span(
			this.startOf(first),
			this.startOf(last + 1),
			this.data.series.step_us,
		);
	}

	/** @param {number} us */
	covers(us) {
		if (!this.stretch) return true;
		return (
			us >= this.startOf(this.stretch.first) &&
			us < this.startOf(this.stretch.last + 1)
		);
	}

	/** Those that are in view, and that any command started in. */
	slices() {
		return this.data.series.slices.flatMap((slice, index) =>
			slice && this.covers(this.startOf(index)) ? slice : [],
		);
	}

	/** @returns {Totals} */
	totals() {
		return addUp(this.slices().map((slice) => unpack(slice.total)));
	}

	hasManyFailures() {
		const { count, failed = 0 } = this.totals();

		return failed >= Math.max(MANY_FAILED, MANY_FAILED_SHARE * count);
	}

	/**
	 * The costliest first.
	 * @param {string} key
	 * @returns {Ranked[]}
	 */
	ranking(key) {
		const top = this.stretch ? undefined : this.data.tops.get(key);
		const rows = top
			? top.rows.map((row) => ({ value: row.group[key], ...fromTop(row) }))
			: addUpByName(this.data.series, this.slices(), key);

		return rows.sort((a, b) => (b[this.cost] ?? 0) - (a[this.cost] ?? 0));
	}
}
