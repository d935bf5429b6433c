/*
 * What commands have cost, in one shape: from the JSON of "top" for the whole
 * time, and from the slices of the series for a part of it.
 */

/** @import { Series, Slice, TopTotals } from "./types.js" */

/**
 * @typedef {object} Totals
 * @property {number} count
 * @property {number} busy
 * @property {number} [cpu]
 * @property {number} [memory] The peak of one process, in bytes.
 * @property {number} [bytes]
 * @property {number} [failed]
 * @property {number} [longest]
 * @property {number} [p95]
 */

/** @typedef {Totals & {value: string | null}} Ranked */
/** @typedef {"cpu" | "busy" | "count"} Measure */

/**
 * @param {TopTotals} totals
 * @returns {Totals}
 */
export function fromTop(totals) {
	return {
		count: totals.count,
		busy: totals.busy_us ?? 0,
		cpu: totals.cpu_us,
		memory: totals.max_rss_kb && 1024 * totals.max_rss_kb,
		bytes: totals.bytes,
		p95: totals.p95_us,
	};
}

/**
 * @param {number[]} packed
 * @returns {Totals}
 */
export function unpack(packed) {
	const [count = 0, cpu, busy = 0, kib, bytes, failed, longest, p95] =
		packed.map((value) => (value < 0 ? undefined : value));
	const memory = kib && 1024 * kib;

	return { count, cpu, busy, memory, bytes, failed, longest, p95 };
}

/**
 * @param {Series} series
 * @param {Slice | null} slice
 * @param {string} key
 * @returns {Ranked[]}
 */
export function namesIn(series, slice, key) {
	return (slice?.by_key[key] ?? []).map(([index, ...packed]) => ({
		value: series.names[index] ?? null,
		...unpack(packed),
	}));
}

/**
 * Percentiles do not add up, so the result has none.
 * @param {Totals[]} all
 * @returns {Totals}
 */
export function addUp(all) {
	/**
	 * @param {keyof Totals} field
	 * @param {(a: number, b: number) => number} combine
	 */
	function over(field, combine) {
		const known = all.flatMap((totals) => totals[field] ?? []);

		return known.length ? known.reduce((a, b) => combine(a, b)) : undefined;
	}
	const plus = (/** @type {number} */ a, /** @type {number} */ b) => a + b;

	return {
		count: over("count", plus) ?? 0,
		busy: over("busy", plus) ?? 0,
		cpu: over("cpu", plus),
		bytes: over("bytes", plus),
		failed: over("failed", plus),
		memory: over("memory", Math.max),
		longest: over("longest", Math.max),
	};
}

/**
 * @param {Series} series
 * @param {Slice[]} slices
 * @param {string} key
 * @returns {Ranked[]}
 */
export function addUpByName(series, slices, key) {
	/** @type {Map<string | null, Totals[]>} */
	const byValue = new Map();

	for (const slice of slices)
		for (const row of namesIn(series, slice, key))
			byValue.set(row.value, [...(byValue.get(row.value) ?? []), row]);
	return [...byValue].map(([value, rows]) => ({ value, ...addUp(rows) }));
}

/**
 * What is in `all` and in none of `rows`.
 * @param {Totals} all
 * @param {Totals[]} rows
 * @returns {Totals}
 */
export function remainder(all, rows) {
	const listed = addUp(rows);

	return {
		count: all.count - listed.count,
		busy: all.busy - listed.busy,
		cpu: all.cpu && all.cpu - (listed.cpu ?? 0),
		bytes: all.bytes && all.bytes - (listed.bytes ?? 0),
	};
}

/**
 * Estimate a percentile of the busy times, as analyze/series.c does.
 * @param {Series} series
 * @param {Slice[]} slices
 * @param {number} percentile
 */
export function estimatePercentile(series, slices, percentile) {
	const all = addUp(slices.map((slice) => unpack(slice.total)));
	const longest = all.longest ?? 0;
	let rank = Math.ceil((all.count * percentile) / 100);

	if (rank === all.count) return longest;
	for (const [range, from] of series.ranges_us.entries()) {
		const to = Math.min(series.ranges_us[range + 1] ?? longest, longest);
		let within = 0;

		for (const slice of slices) within += slice.by_range[range] ?? 0;
		if (rank <= within) return from + ((to - from) * rank) / (within + 1);
		rank -= within;
	}
	return longest;
}
