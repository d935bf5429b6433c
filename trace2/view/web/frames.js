/*
 * Zooms and searches the frames that flamegraph.c draws, by themselves or in a
 * page. Names are traced text, and are only ever set as textContent.
 */

/**
 * @typedef {object} Frame
 * @property {SVGElement} group
 * @property {Element} tip
 * @property {Element} box
 * @property {Element} label
 * @property {string} name
 * @property {number} start In microseconds, as is its weight.
 * @property {number} weight
 * @property {number} y
 * @property {Frame | null} caller
 * @property {Frame[]} callees From left to right.
 */

/**
 * @typedef {object} FrameListener
 * @property {(details: string) => void} pointed At a frame, by mouse or key.
 * @property {(isZoomed: boolean) => void} zoomed
 */

/* In pixels, as in flamegraph.c. */
const LETTER_WIDTH = 7.3;
const PADDING = 3;

/**
 * @param {Element} element
 * @returns {Frame}
 */
function readFrame(element) {
	const group = /** @type {SVGElement} */ (element);
	const [tip, box, label] = group.children;

	return {
		group,
		tip,
		box,
		label,
		name: group.dataset.name ?? "",
		start: Number(group.dataset.x),
		weight: Number(group.dataset.w),
		y: Number(box.getAttribute("y")),
		caller: null,
		callees: [],
	};
}

/**
 * Callers come before their callees, and siblings from left to right. The
 * callees may be drawn above or below.
 * @param {Frame[]} frames
 */
function linkFrames(frames) {
	const distance = (/** @type {Frame} */ frame) =>
		Math.abs(frame.y - frames[0].y);

	for (let i = 1; i < frames.length; i++) {
		let caller = frames[i - 1];

		while (caller.caller && distance(caller) >= distance(frames[i]))
			caller = caller.caller;
		frames[i].caller = caller;
		caller.callees.push(frames[i]);
	}
}

/**
 * @param {string} name
 * @param {number} width
 */
function fitLabel(name, width) {
	const room = Math.floor((width - 2 * PADDING) / LETTER_WIDTH);

	/* The category of a region says less than its label. */
	const short = name.length > room ? name.replace(/.*?\//, "") : name;
	const letters = [...short];

	if (room < 3) return "";
	if (letters.length <= room) return short;
	return `${letters.slice(0, room - 2).join("")}..`;
}

/**
 * What is no valid regular expression is looked for as it stands.
 * @param {string} text
 * @returns {(name: string) => boolean}
 */
function matcher(text) {
	try {
		const pattern = new RegExp(text, "i");

		return (name) => pattern.test(name);
	} catch {
		return (name) => name.includes(text);
	}
}

/**
 * @param {Frame} frame
 * @param {number} offset
 * @returns {Frame | undefined}
 */
function siblingOf(frame, offset) {
	const siblings = frame.caller?.callees ?? [];

	return siblings[siblings.indexOf(frame) + offset];
}

export class FlameGraph {
	/**
	 * @param {ParentNode} picture
	 * @param {FrameListener} listener
	 */
	constructor(picture, listener) {
		this.listener = listener;
		this.frames = [...picture.querySelectorAll(".frame")].map(readFrame);
		this.root = this.frames[0];
		this.current = this.root;
		this.margin = Number(this.root.box.getAttribute("x"));
		this.fullWidth = Number(this.root.box.getAttribute("width"));

		linkFrames(this.frames);
		for (const frame of this.frames) {
			frame.group.addEventListener("click", () => this.zoom(frame));
			frame.group.addEventListener("mouseover", () =>
				listener.pointed(frame.tip.textContent),
			);
		}
	}

	/** @param {Frame} target */
	zoom(target) {
		const scale = this.fullWidth / target.weight;
		const callers = new Set();

		for (let frame = target.caller; frame; frame = frame.caller)
			callers.add(frame);
		for (const frame of this.frames) {
			const offset = frame.start - target.start;
			const inView = offset < target.weight && offset + frame.weight > 0;
			const isCaller = callers.has(frame);
			const x = this.margin + (isCaller ? 0 : offset * scale);
			const width = isCaller ? this.fullWidth : frame.weight * scale;

			frame.group.classList.toggle("hidden", !inView);
			frame.group.classList.toggle("below", isCaller);
			frame.box.setAttribute("x", String(x));
			frame.box.setAttribute("width", String(width));
			frame.label.setAttribute("x", String(x + PADDING));
			frame.label.textContent = fitLabel(frame.name, width);
		}
		this.current.group.classList.remove("current");
		this.current = target;
		this.listener.zoomed(target !== this.root);
	}

	/**
	 * @param {string} text
	 * @returns {string} What to tell of the result.
	 */
	search(text) {
		const matches = matcher(text);
		let matched = 0;
		let countedUpTo = 0;

		for (const frame of this.frames) {
			const hit = text !== "" && frame !== this.root && matches(frame.name);

			frame.group.classList.toggle("match", hit);

			/* A match on top of another is counted already. */
			if (hit && frame.start >= countedUpTo) {
				matched += frame.weight;
				countedUpTo = frame.start + frame.weight;
			}
		}

		const percent = ((100 * matched) / this.root.weight).toFixed(1);
		return text ? `Matched: ${percent}%` : "";
	}

	/** @param {Frame} frame */
	pointAt(frame) {
		if (frame.group.classList.contains("hidden")) this.zoom(frame);
		this.current.group.classList.remove("current");
		this.current = frame;
		frame.group.classList.add("current");
		this.listener.pointed(frame.tip.textContent);
	}

	/**
	 * The arrows go from frame to frame as they are drawn, and Enter zooms.
	 * @param {KeyboardEvent} event
	 */
	navigate(event) {
		const from = this.current;
		const [widest] = [...from.callees].sort((a, b) => b.weight - a.weight);
		const growsUp = this.frames[1]?.y < this.root.y;

		/** @type {Record<string, Frame | null | undefined>} */
		const targets = {
			ArrowLeft: siblingOf(from, -1),
			ArrowRight: siblingOf(from, 1),
			ArrowUp: growsUp ? widest : from.caller,
			ArrowDown: growsUp ? from.caller : widest,
			Enter: from,
		};

		if (!(event.key in targets) || event.altKey || event.metaKey) return;
		event.preventDefault();
		if (event.key === "Enter") this.zoom(from);
		this.pointAt(targets[event.key] ?? from);
	}
}
