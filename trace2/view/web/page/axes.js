/* Where the marks on the axes of a chart go, so that they are round numbers. */

import { DAY, HOUR, MINUTE, SECOND } from "./units.js";

/** @import { Clock } from "./units.js" */

const TIME_STEPS = [
	...[1, 2, 5, 10, 20, 50, 100, 200, 500].map((ms) => 1e3 * ms),
	...[1, 2, 5, 10, 15, 30].map((seconds) => seconds * SECOND),
	...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
	...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
];

/**
 * The least of 1, 2, 5, 10, 20 and so on that is as large.
 * @param {number} value
 */
export function roundCount(value) {
	const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));

	return power * ([1, 2, 5].find((digit) => digit * power >= value) ?? 10);
}

/**
 * The same for a length of time.
 * @param {number} us
 */
export function roundTime(us) {
	return TIME_STEPS.find((step) => step >= us) ?? DAY * roundCount(us / DAY);
}

/**
 * @param {Clock} clock
 * @param {number} from
 * @param {number} to
 * @param {number} room For how many marks.
 * @returns {{us: number, label: string}[]}
 */
export function timeMarks(clock, from, to, room) {
	const step = roundTime(Math.max((to - from) / room, 1e4));
	const offset = clock.offset(from);
	const marks = [];

	for (let at = Math.ceil((from + offset) / step); ; at++) {
		const us = at * step - offset;

		if (us > to) return marks;
		marks.push({
			us,
			label:
				(at * step) % DAY
					? clock.time(us, step)
					: clock.date(us + DAY / 2, step > 30 * DAY),
		});
	}
}

/**
 * Marks for a logarithmic axis of time, each about ten times the one before.
 * @param {number} least
 * @param {number} most
 */
export function latencyMarks(least, most) {
	const all = [1e3, 1e4, 1e5, SECOND, 10 * SECOND, MINUTE, 10 * MINUTE];

	all.push(HOUR, 12 * HOUR, 10 * DAY);
	const first = Math.max(all.filter((us) => us <= least).length - 1, 0);
	const last = all.filter((us) => us < most).length;
	const start = Math.min(first, all.length - 2);

	return all.slice(start, Math.max(last, start + 1) + 1);
}
