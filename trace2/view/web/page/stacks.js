/* The controls around the flame graph, whose frames flamegraph.c has drawn. */

import { FlameGraph } from "../frames.js";
import { emptyNote, swatch } from "./controls.js";
import { byId, fill, html } from "./dom.js";

/** @import { View } from "./view.js" */

const FRAME_KINDS = [
	"process",
	"region",
	"hook",
	"program",
	"thread",
	"function",
];

/** @param {FlameGraph} graph */
function listenAround(graph) {
	const body = byId("stacks-body");
	const field = /** @type {HTMLInputElement} */ (byId("stacks-search"));
	const search = () => fill(byId("stacks-matched"), graph.search(field.value));

	field.addEventListener("input", search);
	byId("stacks-reset").addEventListener("click", () => {
		graph.zoom(graph.root);
		body.focus();
	});
	body.addEventListener("keydown", (event) => {
		graph.navigate(event);
		if (event.defaultPrevented)
			graph.current.group.scrollIntoView({ block: "nearest" });
		if (event.key !== "/") return;
		event.preventDefault();
		field.focus();
	});
	byId("stacks").addEventListener("keydown", (event) => {
		if (event.key !== "Escape") return;
		event.preventDefault();
		field.value = "";
		search();
		graph.zoom(graph.root);
	});
}

/** @param {View} view */
export function showStacks(view) {
	const body = byId("stacks-body");
	const drawn = /** @type {HTMLTemplateElement} */ (byId("data-stacks"));
	const weight = view.data.about.stacks_by_cpu ? "CPU" : "wall";

	body.append(drawn.content);
	fill(byId("stacks-note"), `Width is ${weight} time; callees are below`);
	fill(
		byId("stacks-legend"),
		...FRAME_KINDS.filter((kind) => body.querySelector(`.${kind}`)).map(
			(kind) => html("span", {}, swatch(`kind-${kind}`), kind),
		),
	);

	const graph = new FlameGraph(body, {
		pointed: (details) => fill(byId("stacks-details"), details),
		zoomed: (isZoomed) => {
			byId("stacks-reset").hidden = !isZoomed;
		},
	});

	if (graph.frames.length > 1) listenAround(graph);
	else fill(body, emptyNote(`No command took any ${weight} time.`));
}
