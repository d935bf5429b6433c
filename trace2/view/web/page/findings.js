/* The findings of "explain" with their cures, and the one to start with. */

import { whereabouts, wholeAccount } from "./account.js";
import { endingOf } from "./commands.js";
import { badge, emptyNote, Fold, snippet } from "./controls.js";
import { byId, fill, html, redraw } from "./dom.js";
import { causeTitle } from "./names.js";
import { timeline } from "./timeline.js";
import { capitalized, counted, duration, integer, percent } from "./units.js";

/** @import { Finding } from "./types.js" */
/** @import { View } from "./view.js" */

const FEW_FINDINGS = 5;
const NEXT_FINDINGS = 2;
const NAMED_FAILURES = 2;

/* As in "explain": advice on how to save less is not worth reading. */
const ADVISED_SHARE = 0.15;
const ADVISED_US = 50e3;

/** @param {View} view */
function allBusyTime({ data: { explain } }) {
	return explain.slow_us + explain.quick_us;
}

/**
 * Without a repository, the project is only that of the worst command.
 * @param {View} view
 * @param {Finding} finding
 */
function placeOf(view, { repo, project, merged }) {
	if (merged) return "many repositories";
	return (
		repo && (project ?? view.names.of("repo", repo.replace(/\/\.git$/, "")))
	);
}

/**
 * @param {View} view
 * @param {Finding} finding
 */
function findingTitle(view, finding) {
	const { cause, repo } = finding;
	const place = placeOf(view, finding);

	return html(
		"h3",
		{},
		causeTitle(cause),
		place && html("span", { class: "place", title: repo }, ` in ${place}`),
	);
}

/**
 * @param {View} view
 * @param {Finding} finding
 */
function stake(view, { fatal, cost_us, commands }) {
	const share = percent(cost_us / allBusyTime(view));

	return html(
		"p",
		{ class: "stake" },
		fatal
			? badge(`${counted(commands, "command")} died`, "bad")
			: badge(`${duration(cost_us)} at stake`, "warn"),
		!fatal && ` ${share} of busy time, ${counted(commands, "command")}`,
	);
}

/** @param {Finding} finding */
function evidence({ evidence }) {
	return html("p", { class: "evidence" }, `${evidence}.`);
}

/** @param {Finding} finding */
function cure({ cure }) {
	return cure.trim() !== "" && snippet(cure, "Copy the cure");
}

/**
 * @param {View} view
 * @param {Finding} finding
 */
function worstCommand(view, { sid, rpc, user }) {
	const { slowest, failed } = view.data;
	const outline = [...slowest, ...failed].find((each) => each.sid === sid);
	const words = `The worst command${rpc ? ` (${rpc})` : ""}${user ? `, for ${user}` : ""}`;

	return html(
		"details",
		{},
		html("summary", {}, words),
		outline
			? timeline(view, outline)
			: html(
					"p",
					{ class: "quiet" },
					"It has no timeline here. Give ",
					html("code", {}, "git trace2 show"),
					" the log, and with ",
					html("code", {}, "--sid"),
					" this: ",
					html("code", {}, sid),
				),
	);
}

/**
 * @param {View} view
 * @param {Finding} finding
 */
function findingEntry(view, finding) {
	return html(
		"li",
		{ class: "finding", "data-cause": finding.cause },
		html(
			"div",
			{},
			findingTitle(view, finding),
			stake(view, finding),
			evidence(finding),
		),
		cure(finding),
		worstCommand(view, finding),
	);
}

/**
 * With no known cause, the largest activity may still have advice.
 * @param {View} view
 */
function firstAdvice(view) {
	const all = allBusyTime(view);
	const entry = wholeAccount(view).find(
		({ kind, advice, us }) =>
			kind !== "person" &&
			advice &&
			us >= Math.max(ADVISED_SHARE * all, ADVISED_US),
	);

	if (!entry)
		return [
			html("h3", {}, "Nothing stands out"),
			html(
				"p",
				{ class: "quiet" },
				"No known cause was found, and no activity is large enough to be worth tuning.",
			),
		];
	return [
		html("h3", {}, capitalized(entry.title)),
		html(
			"p",
			{ class: "stake" },
			badge(duration(entry.us), "warn"),
			` ${percent(entry.us / all)} of the busy time, with no known cause`,
		),
		html("p", { class: "quiet" }, whereabouts(view, entry)),
		html("p", { class: "evidence" }, entry.advice),
	];
}

/**
 * A line for each of the kinds that most of the listed failures are of.
 * @param {View} view
 */
function commonFailures(view) {
	/** @type {Map<string, {words: string, count: number}>} */
	const kinds = new Map();

	for (const outline of view.data.failed) {
		const { outcome = "failed", message = "" } = endingOf(outline);
		const { rpc, command, project, repo } = outline.group;
		const place = project ?? (repo && view.names.of("repo", repo));
		const what = `${rpc ?? command}${place ? ` in ${place}` : ""}`;
		const words = `${what}: ${outcome}${message && `, ${message}`}`;

		/* Paths and ids differ from one message to the next. */
		const key = `${command} ${outcome} ${message.replace(/\S*[\d/'"]\S*/g, "")}`;
		const kind = kinds.get(key) ?? { words, count: 0 };

		kind.count++;
		kinds.set(key, kind);
	}
	return [...kinds.values()]
		.sort((a, b) => b.count - a.count)
		.slice(0, NAMED_FAILURES)
		.map(({ words }) => html("p", { class: "evidence" }, words));
}

/** @param {View} view */
function firstFailures(view) {
	const { count, failed = 0 } = view.totals();

	return [
		html("h3", {}, "Find out why so many commands fail"),
		html(
			"p",
			{ class: "stake" },
			badge(`${integer(failed)} ${view.failedWords}`, "bad"),
			` ${percent(failed / count)} of ${counted(count, "command")}, such as:`,
		),
		...commonFailures(view),
		html("p", {}, html("a", { href: "#commands" }, "See these commands")),
	];
}

/**
 * A finding that knows why most of them have died says more, and has a cure.
 * @param {View} view
 */
function failuresComeFirst(view) {
	const [finding] = view.data.explain.findings;
	const explained = finding?.fatal ? finding.commands : 0;

	return view.hasManyFailures() && 2 * explained < (view.totals().failed ?? 0);
}

/**
 * @param {View} view
 * @param {Finding[]} others
 * @param {string} words How many there are.
 */
function onward(view, others, words) {
	const links = others.slice(0, NEXT_FINDINGS).map((finding) => {
		const place = placeOf(view, finding);

		return html(
			"a",
			{ href: "#findings", class: "next" },
			html(
				"span",
				{ class: "name" },
				causeTitle(finding.cause),
				place && ` in ${place}`,
			),
			html(
				"span",
				{ class: "number quiet" },
				finding.fatal ? `${finding.commands} died` : duration(finding.cost_us),
			),
		);
	});

	return html(
		"div",
		{ class: "onward" },
		html("p", { class: "quiet" }, `Then ${words}`),
		...links,
	);
}

/** @param {View} view */
function drawFirst(view) {
	const { about, explain } = view.data;
	const [finding, ...others] = explain.findings;
	const isFailing = failuresComeFirst(view);

	byId("first").classList.toggle("has-finding", isFailing || Boolean(finding));
	if (isFailing) {
		fill(
			byId("first-body"),
			...firstFailures(view),
			finding &&
				onward(view, explain.findings, counted(about.findings, "finding")),
		);
		return;
	}
	if (!finding) {
		fill(byId("first-body"), ...firstAdvice(view));
		return;
	}
	fill(
		byId("first-body"),
		findingTitle(view, finding),
		stake(view, finding),
		evidence(finding),
		cure(finding),
		others.length > 0 &&
			onward(view, others, counted(about.findings - 1, "more finding")),
	);
}

/** @param {View} view */
function whyNoFindings({ data: { explain } }) {
	if (!explain.slow_commands)
		return "No command was slow, and the quick ones share no known cause.";
	if (explain.without_facts)
		return "No known cause was found. An event log lacks the facts that most causes need; the records of trace2.treeTarget have them.";
	return "No known cause was found. The account says where the time went.";
}

/** @param {View} view */
export function showFindings(view) {
	const { findings } = view.data.explain;
	const fold = new Fold(FEW_FINDINGS, draw);

	function draw() {
		const entries = fold.shown(findings).map((one) => findingEntry(view, one));

		redraw(
			byId("findings-body"),
			entries.length
				? html("ol", { class: "rows" }, ...entries)
				: emptyNote(whyNoFindings(view)),
			fold.toggle(findings),
		);
	}

	drawFirst(view);
	draw();
}
