/* The heading of the page, and the notes at its foot on what was merged. */

import { byId, fill, html } from "./dom.js";
import { KEY_WORDS } from "./names.js";
import {
	counted,
	duration,
	HOUR,
	integer,
	MINUTE,
	percent,
	roundDuration,
	SECOND,
} from "./units.js";

/** @import { View } from "./view.js" */

/** @param {View} view */
function headline(view) {
	const totals = view.totals();
	const commands = counted(totals.count, "command");

	if (!totals.count)
		return view.stretch ? "No command started in this time" : "No commands";
	if (view.cost === "cpu")
		return `Git used ${duration(totals.cpu)} of CPU time for ${commands}`;
	return `Git was busy for ${duration(totals.busy)} with ${commands}`;
}

/** @param {View} view */
function wholePeriod(view) {
	const { start_us, end_us } = view.data.about;
	const precision = end_us - start_us >= HOUR ? MINUTE : SECOND;

	return view.clock.span(start_us, end_us, precision, true);
}

/** @param {View} view */
function drawHeading(view) {
	const { filtered_out } = view.data.about;
	const stretch = view.stretch && view.describe(view.stretch);

	fill(byId("headline"), headline(view));
	if (!view.data.report.commands) return;

	document.title = `Git report, ${wholePeriod(view)}`;
	fill(
		byId("period"),
		`${stretch ?? wholePeriod(view)} ${view.clock.zone()}`,
		filtered_out > 0 && ` · filters left out ${integer(filtered_out)} more`,
	);
	fill(byId("zone"), view.clock.isLocal ? "Local time" : "UTC");
	fill(byId("narrowed"), stretch, html("span", { "aria-label": "clear" }, "×"));
	byId("narrowed").hidden = !stretch;
	document.body.classList.toggle("is-narrowed", Boolean(stretch));
}

/** @param {View} view */
export function showHeading(view) {
	const { filtered_out } = view.data.about;

	fill(
		byId("nothing-reason"),
		filtered_out
			? `The input has ${counted(filtered_out, "command")}, but none that matches the filters.`
			: 'The input is empty. "git trace2 status" tells whether Git is being traced, and where to.',
	);
	byId("narrowed").addEventListener("click", () => view.narrow(null));
	byId("zone").addEventListener("click", () => {
		view.clock.isLocal = !view.clock.isLocal;
		view.changed();
	});
	view.watch(() => drawHeading(view));
}

/** @param {View} view */
function notesOnLists(view) {
	return [...view.data.tops].flatMap(([key, top]) => {
		const { many } = KEY_WORDS[key];

		if (top.merged)
			return `There were too many ${many} to count each: ${counted(top.merged.count, "command")} of the smallest were merged, and the ${top.rows.length} costliest are listed.`;
		if (top.rows.length < top.groups)
			return `Of ${integer(top.groups)} ${many}, the ${top.rows.length} costliest are listed, and the others are merged into one row.`;
		return [];
	});
}

/** @param {View} view */
function notesOnMerging(view) {
	const { about, series, explain, report, slowest, failed } = view.data;
	const failures = view.totals().failed ?? 0;
	const notOk = report.failed - (report.put_away ?? 0);
	const isCrowded = series.slices.some((slice) =>
		Object.values(slice?.by_key ?? {}).some(
			(names) => names.length === series.limit,
		),
	);

	return [
		`Commands are merged into slices of ${roundDuration(series.step_us)}, by when they started. Percentiles over time are estimates, off by a quarter at most.`,
		isCrowded &&
			`A slice has only its ${series.limit} heaviest names of each kind, so the figures of a small one may be too low in the chart and in a narrowed list. Totals are exact.`,
		notOk > failures - about.refused &&
			`"git trace2 report" counts ${integer(notOk)} as failed. Here, an answer of "no", a client that left and a command that was told to stop are no failures.`,
		about.refused > 0 &&
			'A push that a hook has refused is listed with the failures. Its outcome is "ok", since Git itself has ended well.',
		...notesOnLists(view),
		about.findings > explain.findings.length &&
			`Of ${counted(about.findings, "finding")}, the first ${explain.findings.length} are listed.`,
		slowest.length < report.commands &&
			`${counted(slowest.length, "slow command")} have a timeline: the slowest of all, and of each slice.`,
		failed.length < failures &&
			`Of ${counted(failures, "failed command")}, ${failed.length} have a timeline: some of each kind, and of each slice.`,
		`The flame graph leaves out frames below ${Number((100 * about.least_frame_share).toPrecision(2))}%, and Steps has the ${counted(report.rows.length, "largest row")}.`,
	];
}

/** @param {View} view */
export function showAbout(view) {
	const { about, explain, report } = view.data;
	const notes = [
		about.problems > 0 &&
			`Some of the input could not be read: ${counted(about.problems, "problem")}, which "git trace2 verify" lists.`,
		about.evicted > 0 &&
			`${counted(about.evicted, "command")} were incomplete when memory ran short, and may be split.`,
		explain.without_facts > 0 &&
			`${percent(explain.without_facts / explain.slow_commands)} of the slow commands came without facts, as in an event log, so most causes in a repository would not show.`,
		...(report.commands ? notesOnMerging(view) : []),
		`Made by "git trace2 report" of Git ${about.version}.`,
	];

	fill(
		byId("about-body"),
		...notes.map((note) => note && html("li", {}, note)),
	);
}
