/* Numbers and times as people read them. What is unknown is a dash. */

export const SECOND = 1e6;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNKNOWN = "–";

/** @param {number} value Below 1000. */
function threeDigits(value) {
	if (value < 9.995) return value.toFixed(2);
	return value.toFixed(value < 99.95 ? 1 : 0);
}

/** @param {number | undefined} us */
export function duration(us) {
	if (us === undefined) return UNKNOWN;
	if (us === 0) return "0 ms";
	if (us < 999.5e3) return `${threeDigits(us / 1e3)} ms`;
	if (us < 10 * MINUTE) return `${threeDigits(us / SECOND)} s`;
	if (us < 2 * HOUR) return `${threeDigits(us / MINUTE)} min`;
	return `${threeDigits(us / HOUR)} h`;
}

/**
 * A round one, as on an axis: "10 min".
 * @param {number} us
 */
export function roundDuration(us) {
	/** @type {[number, string][]} */
	const units = [
		[DAY, "d"],
		[HOUR, "h"],
		[MINUTE, "min"],
		[SECOND, "s"],
	];
	const [size, name] = units.find(([size]) => us >= size && us % size === 0) ??
		units.find(([size]) => size === SECOND && us >= size) ?? [1e3, "ms"];

	return `${Number((us / size).toPrecision(4))} ${name}`;
}

/** @param {number | undefined} bytes */
export function byteSize(bytes) {
	const units = ["B", "KiB", "MiB", "GiB", "TiB"];
	let unit = 0;

	if (bytes === undefined) return UNKNOWN;
	for (; bytes >= 999.5 && unit + 1 < units.length; unit++) bytes /= 1024;
	return `${bytes.toFixed(unit && bytes < 9.95 ? 1 : 0)} ${units[unit]}`;
}

/** @param {number | undefined} value */
export function integer(value) {
	return value === undefined ? UNKNOWN : value.toLocaleString("en-US");
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} [many]
 */
export function counted(count, one, many = `${one}s`) {
	return `${integer(count)} ${count === 1 ? one : many}`;
}

/** @param {number | undefined} share From 0 to 1. */
export function percent(share) {
	if (share === undefined || !Number.isFinite(share)) return UNKNOWN;
	if (share > 0 && share < 0.001) return "<0.1%";
	return `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;
}

/** @param {string} text */
export function capitalized(text) {
	return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Tells times in UTC, as "top" does, or in the zone of the reader. */
export class Clock {
	isLocal = false;

	/**
	 * What to add to a time so that UTC's clock shows ours.
	 * @param {number} us
	 */
	offset(us) {
		return this.isLocal ? -new Date(us / 1e3).getTimezoneOffset() * MINUTE : 0;
	}

	/** @param {number} us */
	shifted(us) {
		return new Date((us + this.offset(us)) / 1e3);
	}

	/**
	 * @param {number} us
	 * @param {boolean} [withYear]
	 */
	date(us, withYear = false) {
		return this.shifted(us).toLocaleDateString("en-GB", {
			timeZone: "UTC",
			day: "numeric",
			month: "short",
			year: withYear ? "numeric" : undefined,
		});
	}

	/**
	 * @param {number} us
	 * @param {number} precision The least difference that has to show.
	 */
	time(us, precision) {
		const full = this.shifted(us).toISOString().split("T")[1];

		if (precision >= MINUTE) return full.slice(0, "00:00".length);
		if (precision >= SECOND) return full.slice(0, "00:00:00".length);
		return full.slice(0, "00:00:00.00".length);
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 * @param {number} precision
	 * @param {boolean} [withYear]
	 */
	span(from, to, precision, withYear = false) {
		const [first, last] = [this.date(from, withYear), this.date(to, withYear)];
		const end = this.time(to, precision);

		return `${first}, ${this.time(from, precision)} – ${first === last ? end : `${last}, ${end}`}`;
	}

	zone() {
		return this.isLocal
			? Intl.DateTimeFormat().resolvedOptions().timeZone
			: "UTC";
	}
}
