/* The lists of "top". The screen shows one at a time, and paper gets them all. */

import { button, emptyNote, meter, switcher } from "./controls.js";
import { byId, fill, html, redraw } from "./dom.js";
import { KEY_WORDS } from "./names.js";
import { numberColumn, Table } from "./table.js";
import { remainder } from "./totals.js";
import { byteSize, capitalized, duration, integer, percent } from "./units.js";

/** @import { Column } from "./table.js" */
/** @import { Ranked } from "./totals.js" */
/** @import { View } from "./view.js" */

/** @typedef {Ranked & {sum?: string}} RankingRow `sum` names a row at the foot. */

/**
 * @param {View} view
 * @param {string} key
 * @returns {Column<RankingRow>}
 */
function nameColumn(view, key) {
	/** @param {RankingRow} row */
	function chart({ value }) {
		view.split(key, { value });
		byId("chart").scrollIntoView({ block: "center" });
		byId("chart-plot").focus({ preventScroll: true });
	}

	return {
		title: capitalized(KEY_WORDS[key].one),
		isText: true,
		value: (row) => view.names.of(key, row.value),
		cell: (row) =>
			row.sum ??
			button(
				{ class: "link name", title: `Show ${row.value ?? "these"} over time` },
				() => chart(row),
				view.names.of(key, row.value),
			),
	};
}

/**
 * @param {View} view
 * @returns {Column<RankingRow>}
 */
function shareColumn(view) {
	const all = view.totals()[view.cost] ?? 0;
	const share = (/** @type {RankingRow} */ row) => (row[view.cost] ?? 0) / all;

	return {
		title: "Share",
		value: share,
		cell: (row) =>
			html(
				"span",
				{ class: "gauge" },
				!row.sum && meter(share(row)),
				html("span", {}, percent(share(row))),
			),
	};
}

/**
 * @param {View} view
 * @param {string} key
 * @returns {Column<RankingRow>[]}
 */
function rankingColumns(view, key) {
	const { memory, bytes } = view.totals();

	/** @type {(Column<RankingRow> | false)[]} */
	const columns = [
		nameColumn(view, key),
		shareColumn(view),
		view.cost === "cpu" && numberColumn("CPU time", (row) => row.cpu, duration),
		numberColumn("Commands", (row) => row.count, integer),
		numberColumn("Busy time", (row) => row.busy, duration),
		view.stretch
			? numberColumn("Longest", (row) => row.longest, duration)
			: numberColumn("p95", (row) => row.p95, duration),
		memory !== undefined &&
			numberColumn("Peak memory", (row) => row.memory, byteSize),
		bytes !== undefined && numberColumn("Packs", (row) => row.bytes, byteSize),
	];

	return columns.filter((column) => column !== false);
}

/**
 * @param {View} view
 * @param {string} key
 * @param {Table<RankingRow>} table
 */
function drawRanking(view, key, table) {
	const rows = view.ranking(key);
	const all = { ...view.totals(), p95: view.data.about.p95_us };
	const rest = remainder(all, rows);
	const foot = [
		{ ...rest, value: null, sum: `Smaller ${KEY_WORDS[key].many}, merged` },
		{ ...all, value: null, sum: "All" },
	];

	if (!all.count)
		fill(table.element, emptyNote("No command started in this time."));
	else
		table.show(
			rankingColumns(view, key),
			rows,
			foot.filter((row) => row.count > 0),
		);
}

/** @param {View} view */
export function showRankings(view) {
	const sortedBy = view.cost === "cpu" ? "CPU time" : "Busy time";
	const lists = view.keys.map((key) => {
		const words = capitalized(KEY_WORDS[key].many);

		/** @type {Table<RankingRow>} */
		const table = new Table(words, sortedBy);

		table.element.id = `ranking-${key}`;
		return { key, words, table };
	});

	/** @param {string} chosen */
	function choose(chosen) {
		redraw(
			byId("rankings-key"),
			switcher(
				"What to rank",
				lists.map(({ key, words }) => [key, words]),
				chosen,
				choose,
			),
		);
		for (const { key, table } of lists)
			table.element.className = key === chosen ? "pane" : "pane on-paper";
	}

	fill(byId("rankings-body"), ...lists.map(({ table }) => table.element));
	choose(view.splitBy);
	view.watch(() => {
		for (const { key, table } of lists) drawRanking(view, key, table);
	});
}
