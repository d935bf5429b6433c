/* The slowest and the failed commands, each of which opens into its timeline. */

import { badge, emptyNote, Fold, switcher } from "./controls.js";
import { byId, fill, html, redraw } from "./dom.js";
import { causeTitle } from "./names.js";
import { outcomeTone, timeline } from "./timeline.js";
import { capitalized, duration, integer, SECOND } from "./units.js";

/** @import { Outline } from "./types.js" */
/** @import { View } from "./view.js" */

/** @typedef {"slowest" | "failed"} ListKind */

const FEW_COMMANDS = 10;

/* As in examples.h. The others are only the slowest of their slices. */
const SLOWEST_OF_ALL = 50;

/**
 * How a command has ended, unless that was well, and what it has said of that.
 * @param {Outline} outline
 * @returns {{outcome?: string, message?: string}}
 */
export function endingOf({ nodes, failed, refusal }) {
	const outcomes = nodes.flatMap((node) => node.outcome ?? []);
	const outcome = (failed && outcomes.find(outcomeTone)) || nodes[0].outcome;
	const [message] = nodes.flatMap((node) => node.errors ?? []);

	if (refusal && !failed) return { outcome: "refused", message: refusal };
	return outcome ? { outcome, message: refusal ?? message?.trimEnd() } : {};
}

/**
 * What went wrong, or else what is known to have made it slow.
 * @param {Outline} outline
 */
function remark(outline) {
	const { outcome, message } = endingOf(outline);

	return html(
		"span",
		{ class: "remark" },
		outcome && badge(outcome, outcomeTone(outcome)),
		message || outline.causes?.split(",").map(causeTitle).join(", "),
	);
}

/**
 * @param {View} view
 * @param {Outline} outline
 */
function commandEntry(view, outline) {
	const { rpc, command, project, repo, user, address } = outline.group;
	const { clock } = view;
	const when = `${clock.date(outline.unix_us)}, ${clock.time(outline.unix_us, SECOND)}`;
	const details = html(
		"details",
		{ "data-sid": outline.sid },
		html(
			"summary",
			{ class: "command" },
			html("span", { class: "number strong" }, duration(outline.busy_us)),
			html("span", { class: "name strong", title: command }, rpc ?? command),
			html(
				"span",
				{ class: "name", title: repo },
				project ?? (repo && view.names.of("repo", repo)),
			),
			html("span", { class: "name" }, user ?? address),
			remark(outline),
			html("span", { class: "number quiet" }, when),
		),
	);

	/* Most are never opened. */
	details.addEventListener("click", () => {
		if (details.children.length === 1) details.append(timeline(view, outline));
	});
	return html("li", {}, details);
}

/**
 * Those that have failed come with the rarest kinds first.
 * @param {View} view
 * @param {ListKind} kind
 */
function commandsInView(view, kind) {
	const outlines = view.data[kind].filter((each) => view.covers(each.unix_us));

	if (kind === "failed") return outlines;
	outlines.sort((a, b) => b.busy_us - a.busy_us);
	return view.stretch ? outlines : outlines.slice(0, SLOWEST_OF_ALL);
}

/**
 * @param {View} view
 * @param {ListKind} kind
 * @param {number} listed
 */
function listNote(view, kind, listed) {
	const { count, failed = 0 } = view.totals();
	const all = kind === "failed" ? failed : count;
	const when = view.stretch ? " in this time" : "";

	if (!all && kind === "slowest")
		return emptyNote(`No command started${when}.`);
	if (!all)
		return emptyNote(
			`No command ended in an error, was killed or crashed${when}. An answer of "no" and a client that left do not count; the top list of outcomes has those.`,
		);
	if (listed === all) return null;

	const ofAll = `${integer(listed)} of the ${integer(all)}${when}`;
	const which = view.stretch ? "the slowest of each slice" : "the slowest";

	return html(
		"p",
		{ class: "hint" },
		`The page has ${ofAll}: ${kind === "failed" ? "the rarest kinds of failure" : which}. "git trace2 show" has them all.`,
	);
}

/**
 * @param {View} view
 * @param {ListKind} kind
 */
function commandList(view, kind) {
	const element = html("div", { id: `commands-${kind}` });
	const fold = new Fold(FEW_COMMANDS, draw);

	function draw() {
		const outlines = commandsInView(view, kind);
		const entries = fold.shown(outlines).map((one) => commandEntry(view, one));

		redraw(
			element,
			html("h3", { class: "on-paper" }, `The ${kind} commands`),
			html("ol", { class: "rows" }, ...entries),
			fold.toggle(outlines),
			listNote(view, kind, outlines.length),
		);
	}

	view.watch(draw);
	return element;
}

/** @param {View} view */
export function showCommands(view) {
	const lists = {
		slowest: commandList(view, "slowest"),
		failed: commandList(view, "failed"),
	};
	/** @type {ListKind} */
	let chosen = view.hasManyFailures() ? "failed" : "slowest";

	function draw() {
		const failed = integer(view.totals().failed ?? 0);
		/** @type {[ListKind, string][]} */
		const choices = [
			["slowest", "Slowest"],
			["failed", `${capitalized(view.failedWords)} (${failed})`],
		];

		redraw(
			byId("commands-kind"),
			switcher("Which commands", choices, chosen, (kind) => {
				chosen = kind;
				draw();
			}),
		);
		for (const [kind, element] of Object.entries(lists))
			element.className = kind === chosen ? "pane" : "pane on-paper";
	}

	fill(byId("commands-body"), lists.slowest, lists.failed);
	view.watch(draw);
}
