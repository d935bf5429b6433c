/* Chooses the names that get a color in the chart, and their values over time. */

import { KEY_WORDS } from "./names.js";
import { namesIn, unpack } from "./totals.js";

/** @import { Measure, Totals } from "./totals.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {object} Layer
 * @property {string} label
 * @property {string} color A class.
 * @property {{value: string | null} | null} name Or null, for all the others.
 * @property {number[]} amounts For each slice.
 * @property {(number | undefined)[]} latencies
 */

/* As many as base.css has. The last go to whoever made the highest peaks. */
const COLORS = 7;
const COLORS_FOR_PEAKS = 2;

/**
 * @param {View} view
 * @returns {Map<string | null, (Totals | undefined)[]>}
 */
function historiesByName(view) {
	const { series } = view.data;
	const histories = new Map();

	for (const [index, slice] of series.slices.entries()) {
		for (const row of namesIn(series, slice, view.splitBy)) {
			if (!histories.has(row.value))
				histories.set(
					row.value,
					new Array(series.slices.length).fill(undefined),
				);
			histories.get(row.value)[index] = row;
		}
	}
	return histories;
}

/** @param {number[]} amounts */
function sumOf(amounts) {
	return amounts.reduce((sum, amount) => sum + amount, 0);
}

/** @param {Layer[]} all */
function chooseLayers(all) {
	const bySum = all
		.filter((layer) => sumOf(layer.amounts) > 0)
		.sort((a, b) => sumOf(b.amounts) - sumOf(a.amounts));
	const byPeak = bySum
		.splice(COLORS - COLORS_FOR_PEAKS)
		.sort((a, b) => Math.max(...b.amounts) - Math.max(...a.amounts));

	return [...bySum, ...byPeak.slice(0, COLORS_FOR_PEAKS)];
}

/**
 * @param {View} view
 * @param {Measure} measure
 * @param {Layer[]} named
 * @returns {Layer}
 */
function otherLayer(view, measure, named) {
	const amounts = view.data.series.slices.map((slice, index) => {
		const all = slice ? (unpack(slice.total)[measure] ?? 0) : 0;

		return Math.max(all - sumOf(named.map((each) => each.amounts[index])), 0);
	});

	return {
		label: `other ${KEY_WORDS[view.splitBy].many}`,
		color: "color-other",
		name: null,
		amounts,
		latencies: [],
	};
}

/**
 * @param {View} view
 * @param {Measure} measure
 * @returns {{legend: Layer[], drawn: Layer[]}}
 */
export function layersOf(view, measure) {
	/** @type {Layer[]} */
	const all = [...historiesByName(view)].map(([value, history]) => ({
		label: view.names.of(view.splitBy, value),
		color: "color-other",
		name: { value },
		amounts: history.map((totals) => totals?.[measure] ?? 0),
		latencies: history.map((totals) => totals?.p95),
	}));
	const legend = chooseLayers(all);

	for (const [index, layer] of legend.entries()) layer.color = `color-${index}`;
	if (view.singled) {
		const { value } = view.singled;
		const drawn = all.filter((layer) => layer.name?.value === value);

		return { legend: [...new Set([...legend, ...drawn])], drawn };
	}

	const other = otherLayer(view, measure, legend);
	if (sumOf(other.amounts) > 0) legend.push(other);
	return { legend, drawn: legend };
}
