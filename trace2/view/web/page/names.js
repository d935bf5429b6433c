/* What the page calls the keys of "top", their values, and causes. */

import { capitalized } from "./units.js";

/** @import { Data } from "./types.js" */

/** @type {Record<string, {one: string, many: string}>} */
export const KEY_WORDS = {
	project: { one: "project", many: "projects" },
	repo: { one: "repository", many: "repositories" },
	rpc: { one: "RPC", many: "RPCs" },
	command: { one: "command", many: "commands" },
	request: { one: "kind of request", many: "kinds of request" },
	user: { one: "user", many: "users" },
	address: { one: "address", many: "addresses" },
	outcome: { one: "outcome", many: "outcomes" },
	activity: { one: "activity", many: "activities" },
};

/**
 * The folder that all of these paths are in, with its slash. A relative path
 * must not be mistaken for one that has lost it, so then there is none.
 * @param {string[]} paths
 */
function commonFolder(paths) {
	let folder = paths[0]?.replace(/[^/]*$/, "") ?? "";

	for (const path of paths)
		while (folder && (path === folder || !path.startsWith(folder)))
			folder = folder.replace(/[^/]*\/$/, "");
	return folder === "/" ? "" : folder;
}

export class Names {
	/** @param {Data} data */
	constructor(data) {
		const entries = [...data.explain.account, ...data.explain.quick_account];
		const repos = data.tops.get("repo")?.rows ?? [];

		this.titles = new Map(entries.map((each) => [each.activity, each.title]));
		this.folder = commonFolder(repos.flatMap((row) => row.group.repo ?? []));
	}

	/**
	 * @param {string} key
	 * @param {string | null} value
	 */
	of(key, value) {
		if (value === null)
			return key === "outcome" ? "(running)" : `(no ${KEY_WORDS[key].one})`;
		if (key === "activity") return this.titles.get(value) ?? value;
		if (key === "repo" && value.startsWith(this.folder))
			return value.slice(this.folder.length) || value;
		return value || '""';
	}
}

/**
 * "no-commit-graph" is "No commit graph".
 * @param {string} cause
 */
export function causeTitle(cause) {
	return capitalized(cause.replaceAll("-", " ").replace(/\bcpu\b/, "CPU"));
}
