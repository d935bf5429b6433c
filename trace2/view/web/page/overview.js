/* How much Git cost, for whom, on what, and doing what. */

import { emptyNote, meter } from "./controls.js";
import { byId, fill, html } from "./dom.js";
import { KEY_WORDS } from "./names.js";
import { estimatePercentile, unpack } from "./totals.js";
import { byteSize, capitalized, duration, integer, percent } from "./units.js";

/** @import { Child } from "./dom.js" */
/** @import { View } from "./view.js" */

const ANSWERS = 4;

/**
 * @param {string} id
 * @param {string} label
 * @param {string} figure
 * @param {string} note
 * @param {string} [tone] A class.
 */
function tile(id, label, figure, note, tone = "") {
	return html(
		"div",
		{ class: `card tile ${tone}`, id: `tile-${id}` },
		html("dt", {}, label),
		html("dd", { class: "figure" }, figure),
		html("dd", { class: "quiet" }, note),
	);
}

/**
 * A command counts where it started, so a rate means something only over a time
 * that is longer than the commands.
 * @param {View} view
 */
function cpuRate(view) {
	const { cpu = 0, longest = 0 } = view.totals();
	const { about, series } = view.data;
	const { stretch } = view;
	const length = stretch
		? (stretch.last - stretch.first + 1) * series.step_us
		: about.end_us - about.start_us;

	if (!cpu || !length || longest > length)
		return "of all that the commands ran";

	const cores = cpu / length;
	const average =
		cores < 1 ? `${percent(cores)} of a core` : `${cores.toFixed(1)} cores`;
	const peak = Math.max(
		...view.slices().map((slice) => unpack(slice.total).cpu ?? 0),
	);
	const burst = peak / series.step_us / cores;

	if (burst < 1.5 || longest > series.step_us) return `${average} on average`;
	return `${average}, ${burst.toFixed(0)}× at the peak`;
}

/** @param {View} view */
function cpuTile(view) {
	if (view.cost !== "cpu")
		return tile("cpu", "CPU time", "–", "event and perf logs have none");
	return tile(
		"cpu",
		"CPU time",
		duration(view.totals().cpu ?? 0),
		cpuRate(view),
	);
}

/** @param {View} view */
function latencyTile(view) {
	const { about, series } = view.data;
	const label = "Latency, 95th percentile";

	/** @param {50 | 95} percentile */
	const told = (percentile) =>
		view.stretch
			? `≈ ${duration(estimatePercentile(series, view.slices(), percentile))}`
			: duration(about[`p${percentile}_us`]);
	const { longest } = view.totals();

	if (longest === undefined) return tile("latency", label, "–", "no commands");
	return tile(
		"latency",
		label,
		told(95),
		`median ${told(50)}, longest ${duration(longest)}`,
	);
}

/** @param {View} view */
function kindsOfFailures({ data: { about }, stretch }) {
	if (!about.refused) return "errors, kills and crashes";
	if (stretch) return "errors, kills, crashes and refusals";
	return `hooks refused ${integer(about.refused)} of them`;
}

/** @param {View} view */
function failedTile(view) {
	const { count, failed = 0 } = view.totals();

	return tile(
		"failed",
		capitalized(view.failedWords),
		integer(failed),
		failed
			? `${percent(failed / count)}: ${kindsOfFailures(view)}`
			: "no error, kill or crash",
		failed ? "bad" : "",
	);
}

/** @param {View} view */
function drawTiles(view) {
	const { count, busy, bytes } = view.totals();

	fill(
		byId("tiles"),
		cpuTile(view),
		tile("count", "Commands", integer(count), `busy for ${duration(busy)}`),
		latencyTile(view),
		failedTile(view),
		tile(
			"bytes",
			"Packs sent and received",
			byteSize(bytes),
			bytes ? "all of them together" : "none that the log tells of",
		),
	);
}

/**
 * @param {View} view
 * @param {string} key
 */
function leaders(view, key) {
	const whole = view.totals()[view.cost] ?? 0;
	const rows = view.ranking(key).filter((row) => row[view.cost]);

	if (!rows.length) return emptyNote("Nothing took any time.");
	return html(
		"ol",
		{ class: "leaders" },
		...rows.slice(0, ANSWERS).map((row) => {
			const name = view.names.of(key, row.value);
			const share = (row[view.cost] ?? 0) / whole;

			return html(
				"li",
				{},
				html(
					"span",
					{ class: "name", title: key === "repo" ? (row.value ?? name) : name },
					name,
				),
				html("span", { class: "number quiet" }, duration(row[view.cost])),
				html("span", { class: "number" }, percent(share)),
				meter(share),
			);
		}),
	);
}

/**
 * @param {View} view
 * @param {string} id
 * @param {string} question
 * @param {string | undefined} key
 * @param {...Child} otherwise What to say if there is no key.
 */
function answer(view, id, question, key, ...otherwise) {
	const cost = view.cost === "cpu" ? "CPU" : "busy time";

	return html(
		"section",
		{ class: "card", id },
		html(
			"header",
			{},
			html("h2", {}, question),
			key && html("p", { class: "quiet" }, `${KEY_WORDS[key].many} by ${cost}`),
		),
		key ? leaders(view, key) : emptyNote(...otherwise),
	);
}

/** @param {View} view */
function drawAnswers(view) {
	const rpc = view.firstOf("rpc");

	fill(
		byId("answers"),
		answer(
			view,
			"for-whom",
			"For whom",
			view.firstOf("user", "address"),
			"The log names no users. List the server's variable for them in ",
			html("code", {}, "trace2.envVars"),
			", or give Gitaly's log with ",
			html("code", {}, "--server-log"),
			".",
		),
		answer(
			view,
			"on-what",
			"On what",
			view.firstOf("project", "repo"),
			"The log names no repository. An event log never names a bare one.",
		),
		answer(view, "asked-for", "Asked for", rpc ?? "command"),
		answer(view, "doing-what", "Doing what", "activity"),
	);
}

/** @param {View} view */
export function showOverview(view) {
	view.watch(() => {
		drawTiles(view);
		drawAnswers(view);
	});
}
