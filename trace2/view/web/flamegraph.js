/* The buttons and keys of a flame graph that is a file by itself. */

import { FlameGraph } from "./frames.js";

/** @param {string} id */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

const graph = new FlameGraph(document, {
	pointed: (details) => {
		byId("details").textContent = details;
	},
	zoomed: (isZoomed) => byId("reset").classList.toggle("hidden", !isZoomed),
});
let lastSearch = "";

/** @param {string} text */
function search(text) {
	lastSearch = text;
	byId("matched").textContent = graph.search(text);
}

function askAndSearch() {
	search(prompt("Search for (regular expression):", lastSearch) ?? lastSearch);
}

byId("reset").addEventListener("click", () => graph.zoom(graph.root));
byId("search").addEventListener("click", askAndSearch);
window.addEventListener("keydown", (event) => {
	const isFind = event.key === "f" && (event.ctrlKey || event.metaKey);

	if (event.key === "Escape") {
		graph.zoom(graph.root);
		search("");
	} else if (event.key === "/" || isFind) {
		event.preventDefault();
		askAndSearch();
	} else if (event.key === "Enter" || document.querySelector(".current")) {
		/* Until Enter is pressed, the arrows scroll a tall picture. */
		graph.navigate(event);
	}
});
