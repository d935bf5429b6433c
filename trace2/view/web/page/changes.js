/* What "diff --brief" has found against the baseline, if the page has one. */

import { badge, emptyNote, Fold, snippet } from "./controls.js";
import { byId, fill, html, redraw } from "./dom.js";
import { counted, duration } from "./units.js";

/** @import { Change, Changes, ChangesSide } from "./types.js" */
/** @import { View } from "./view.js" */

const FEW_CHANGES = 5;

/** @param {ChangesSide} side */
function describeSide({ commands, length_us, cpu_us, busy_us }) {
	const cost = cpu_us
		? `${duration(cpu_us)} of CPU`
		: `busy for ${duration(busy_us)}`;

	if (!commands) return "no commands";
	return `${counted(commands, "command")} in ${duration(length_us)}, ${cost}`;
}

/**
 * Time that is saved because requests fail, or stay away, is no good news.
 * @param {Change} change
 * @param {number} us
 */
function toneOf({ type, worse }, us) {
	if (worse) return us > 0 ? "warn" : "";
	return us < 0 && type !== "requests" ? "good" : "";
}

/**
 * @param {Change} change
 * @param {number | undefined} us
 * @param {string} what
 */
function difference(change, us, what) {
	if (!us) return null;
	return badge(
		`${us < 0 ? "−" : "+"}${duration(Math.abs(us))} ${what}`,
		toneOf(change, us),
	);
}

/** @param {Change} change */
function changeEntry(change) {
	const stakes = [
		difference(change, change.cpu_us, "CPU"),
		difference(change, change.busy_us, "busy"),
		difference(change, change.wait_us, "waiting"),
	];

	return html(
		"li",
		{ class: "change", "data-type": change.type },
		html(
			"div",
			{ class: "stakes" },
			...stakes,
			!stakes.some(Boolean) && badge(change.type, change.worse ? "warn" : ""),
		),
		html(
			"div",
			{},
			html("p", { class: "strong" }, change.headline),
			html("p", { class: "quiet" }, change.detail),
			change.cure &&
				html(
					"details",
					{},
					html("summary", {}, "The cure"),
					snippet(change.cure, "Copy the cure"),
				),
		),
	);
}

/** @param {Changes} changes */
function closingNote({ summary, omitted }) {
	const more = `The page leaves out ${counted(omitted, "smaller one")}.`;

	return html("p", { class: "hint" }, summary, omitted > 0 && ` ${more}`);
}

/** @param {View} view */
export function showChanges(view) {
	const all = view.data.changes;

	if (!all) return;
	const fold = new Fold(FEW_CHANGES, () => draw(all));

	/** @param {Changes} changes */
	function draw(changes) {
		const entries = fold.shown(changes.changes).map(changeEntry);

		if (!entries.length) fill(byId("changes-body"), emptyNote(changes.summary));
		else
			redraw(
				byId("changes-body"),
				html("ol", { class: "rows" }, ...entries),
				fold.toggle(changes.changes),
				closingNote(changes),
			);
	}

	byId("changes").hidden = false;
	fill(byId("changes-note"), `The baseline had ${describeSide(all.before)}`);
	draw(all);
}
