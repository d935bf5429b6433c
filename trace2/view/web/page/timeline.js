/* One command: who asked for it, and a bar for each of its longest parts. */

import { badge } from "./controls.js";
import { html } from "./dom.js";
import { causeTitle, KEY_WORDS } from "./names.js";
import { capitalized, duration, integer, percent } from "./units.js";

/** @import { Outline, OutlineNode } from "./types.js" */
/** @import { View } from "./view.js" */

/* Beyond this depth, names would have no room left. */
const DEEPEST_INDENT = 12;

/** @param {OutlineNode} node */
function endOf(node) {
	return node.end_us ?? node.start_us + node.wall_us;
}

/** @param {OutlineNode} node */
function nodeBadges({ outcome, signal, exit_code, unfinished, at_least }) {
	return [
		outcome && badge(outcome, outcomeTone(outcome)),
		signal !== undefined && badge(`signal ${signal}`),
		exit_code !== undefined && badge(`exit ${exit_code}`),
		unfinished && !outcome && badge("unfinished"),
		at_least && badge("or longer"),
	];
}

/** @param {string} outcome */
export function outcomeTone(outcome) {
	const bad = ["error", "killed", "crashed", "refused"];

	return bad.includes(outcome) ? "bad" : "";
}

/**
 * Repeats are drawn from the start of the first to the end of the last.
 * @param {OutlineNode} node
 * @param {number} end Of the timeline.
 */
function nodeBar(node, end) {
	const kind = node.name.startsWith("hook:") ? "hook" : node.kind;
	const start = Math.max(node.start_us, 0);
	const bar = html("span", {
		class: `kind-${kind} ${node.count ? "repeats" : ""}`,
		title: `${kind}, from ${duration(start)} to ${duration(endOf(node))}`,
	});

	bar.style.left = `${(100 * start) / end}%`;
	bar.style.width = `${(100 * (endOf(node) - start)) / end}%`;
	return html("span", { class: "track" }, bar);
}

/**
 * @param {OutlineNode} node
 * @param {number} end
 */
function nodeLines(node, end) {
	const label = html(
		"span",
		{ class: `label ${node.kind}`, title: node.command_line ?? node.name },
		html(
			"span",
			{ class: "name" },
			node.kind === "thread" && "thread ",
			node.name,
		),
		node.count !== undefined && badge(`×${integer(node.count)}`),
		...nodeBadges(node),
	);

	label.style.paddingLeft = `${0.75 * Math.min(node.depth, DEEPEST_INDENT)}em`;
	return [
		html(
			"li",
			{ class: "node" },
			label,
			nodeBar(node, end),
			html("span", { class: "number" }, duration(node.wall_us)),
			html("span", { class: "number quiet" }, duration(node.cpu_us)),
		),
		...(node.errors ?? []).map((message) =>
			html("li", { class: "message" }, message.trimEnd()),
		),
	];
}

/**
 * @param {View} view
 * @param {Outline} outline
 */
function particulars(view, outline) {
	const account = outline.account
		.filter(({ us }) => us > 0 && us >= outline.busy_us / 50)
		.map(({ activity, us }) => {
			const share =
				us <= outline.busy_us ? ` (${percent(us / outline.busy_us)})` : "";

			return `${view.names.of("activity", activity)}${share}`;
		});
	const pairs = [
		["Command line", outline.nodes[0].command_line],
		[
			"CPU time of all",
			outline.cpu_us !== undefined && duration(outline.cpu_us),
		],
		...["project", "repo", "rpc", "request", "user", "address"].map((key) => [
			capitalized(KEY_WORDS[key].one),
			outline.group[key],
		]),
		["Time went to", account.join(", ")],
		["Findings", outline.causes?.split(",").map(causeTitle).join(", ")],
		["Correlation id", outline.correlation_id],
		["Sid", outline.sid],
	];

	return html(
		"dl",
		{ class: "particulars" },
		...pairs.flatMap(([term, value]) =>
			value ? [html("dt", {}, term), html("dd", {}, value)] : [],
		),
	);
}

/**
 * @param {View} view
 * @param {Outline} outline
 */
export function timeline(view, outline) {
	const end = Math.max(...outline.nodes.map(endOf), 1);
	const scale = html(
		"li",
		{ class: "node scale" },
		html("span", {}),
		html(
			"span",
			{ class: "track" },
			html("i", {}, "0"),
			html("i", {}, duration(end)),
		),
		html("span", { class: "number" }, "Wall"),
		html("span", { class: "number" }, "CPU"),
	);

	return html(
		"div",
		{ class: "timeline" },
		html(
			"ol",
			{},
			scale,
			...outline.nodes.flatMap((node) => nodeLines(node, end)),
		),
		particulars(view, outline),
	);
}
