/* The account of "explain": which activities the busy time went to. */

import { badge, emptyNote, Fold, meter, switcher } from "./controls.js";
import { byId, html, redraw } from "./dom.js";
import { causeTitle } from "./names.js";
import { capitalized, duration, percent } from "./units.js";

/** @import { AccountEntry } from "./types.js" */
/** @import { View } from "./view.js" */

/** @typedef {"all" | "slow" | "quick"} Scope */

const FEW_ACTIVITIES = 8;

/* From this share on, an activity comes with all that is known of it. */
const DETAILED_SHARE = 0.05;

/**
 * The slow and the quick commands together. An activity has the details of
 * whichever of the two has more of its time.
 * @param {View} view
 * @returns {AccountEntry[]}
 */
export function wholeAccount({ data: { explain } }) {
	/** @type {Map<string, AccountEntry>} */
	const byName = new Map();

	for (const entry of [...explain.account, ...explain.quick_account]) {
		const other = byName.get(entry.activity);
		const larger = other && other.us > entry.us ? other : entry;

		byName.set(entry.activity, { ...larger, us: entry.us + (other?.us ?? 0) });
	}
	return [...byName.values()].sort((a, b) => b.us - a.us);
}

/**
 * Only the times are known for a stretch, and not on what they were spent.
 * @param {View} view
 * @returns {AccountEntry[]}
 */
function narrowedAccount(view) {
	const times = new Map(
		view.ranking("activity").map((row) => [row.value, row]),
	);

	return wholeAccount(view)
		.map(({ activity, title, kind, advice }) => {
			const us = times.get(activity)?.busy ?? 0;

			return { activity, title, kind, advice, us };
		})
		.filter((entry) => entry.us > 0)
		.sort((a, b) => b.us - a.us);
}

/**
 * @param {View} view
 * @param {Scope} scope
 */
function accountOf(view, scope) {
	const { explain } = view.data;

	if (view.stretch)
		return { entries: narrowedAccount(view), all: view.totals().busy };
	if (scope === "slow")
		return { entries: explain.account, all: explain.slow_us };
	if (scope === "quick")
		return { entries: explain.quick_account, all: explain.quick_us };
	return {
		entries: wholeAccount(view),
		all: explain.slow_us + explain.quick_us,
	};
}

/**
 * @param {View} view
 * @param {AccountEntry} entry
 */
export function whereabouts(view, entry) {
	const { kind, process, repo, means, subjects, settings } = entry;
	const named = subjects?.map(
		({ name, share }) => `${name} (${percent(share)})`,
	);

	return [
		process && `by ${process}`,
		means && `mostly ${view.names.of("activity", means).replaceAll("-", " ")}`,
		named && `${kind === "work" ? "on" : "for"} ${named.join(", ")}`,
		repo && `in ${view.names.of("repo", repo)}`,
		settings && `with ${settings.join(", ")}`,
	]
		.filter(Boolean)
		.join(" · ");
}

/**
 * @param {View} view
 * @param {AccountEntry} entry
 * @param {number} all
 */
function activityEntry(view, entry, all) {
	const share = entry.us / all;
	const isDetailed = share >= DETAILED_SHARE;
	const details = isDetailed && whereabouts(view, entry);

	return html(
		"li",
		{ class: "activity", "data-activity": entry.activity },
		html("span", { class: "number share" }, percent(share)),
		meter(share, entry.kind),
		html("span", { class: "number" }, duration(entry.us)),
		html(
			"div",
			{ class: "words" },
			html("span", { class: "title" }, capitalized(entry.title)),
			entry.kind === "wait" && badge("wait"),
			...(entry.findings ?? []).map((cause) =>
				html(
					"a",
					{ href: "#findings", class: "badge warn" },
					causeTitle(cause),
				),
			),
			details && html("p", { class: "quiet" }, details),
			isDetailed &&
				entry.advice &&
				html("p", { class: "advice" }, entry.advice),
		),
	);
}

/** @param {AccountEntry[]} entries */
function personNote(entries) {
	const times = entries
		.filter(({ kind }) => kind === "person")
		.map(({ us, title }) => `${duration(us)} ${title}`);

	return (
		times.length > 0 &&
		html(
			"p",
			{ class: "hint" },
			`Not counted is the time of a person: ${times.join(", ")}.`,
		)
	);
}

/** @param {View} view */
export function showAccount(view) {
	/** @type {[Scope, string][]} */
	const scopes = [
		["all", "All"],
		["slow", "Slow commands"],
		["quick", "Quick ones"],
	];
	/** @type {Scope} */
	let scope = "all";
	const fold = new Fold(FEW_ACTIVITIES, draw);

	function draw() {
		const { entries, all } = accountOf(view, scope);
		const busy = entries.filter(({ kind }) => kind !== "person");
		const rows = fold.shown(busy).map((one) => activityEntry(view, one, all));

		redraw(
			byId("account-scope"),
			!view.stretch &&
				switcher("Whose time", scopes, scope, (chosen) => {
					scope = chosen;
					draw();
				}),
		);
		redraw(
			byId("account-body"),
			rows.length
				? html("ol", { class: "rows" }, ...rows)
				: emptyNote(
						"There was no such command, so there is no time to tell of.",
					),
			fold.toggle(busy),
			personNote(entries),
		);
	}

	view.watch(draw);
}
