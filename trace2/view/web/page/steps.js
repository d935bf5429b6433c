/* The rows of "report": each Git process, and each step within it. */

import { byId, fill, html } from "./dom.js";
import { numberColumn, Table } from "./table.js";
import { duration, integer } from "./units.js";

/** @import { Column } from "./table.js" */
/** @import { ReportRow } from "./types.js" */
/** @import { View } from "./view.js" */

/** @param {ReportRow} row */
function stepName({ kind, command, name }) {
	if (kind === "process") return html("span", { class: "strong" }, name);
	return html(
		"span",
		{ title: `${command}: ${name}` },
		html("span", { class: "quiet" }, `${command} › `),
		kind === "thread" ? `thread ${name}` : name,
	);
}

/** @param {View} view */
export function showSteps(view) {
	/** @type {Table<ReportRow>} */
	const table = new Table("Steps", "Busy time");

	/** @type {(Column<ReportRow> | false)[]} */
	const columns = [
		{
			title: "Step",
			isText: true,
			value: (row) =>
				`${row.command} ${row.kind === "process" ? "" : row.name}`,
			cell: stepName,
		},
		numberColumn("Calls", (row) => row.count, integer),
		numberColumn("Busy time", (row) => row.busy_us, duration),
		numberColumn("Self time", (row) => row.self_us, duration),
		view.cost === "cpu" &&
			numberColumn("CPU time", (row) => row.cpu_us, duration),
		numberColumn("Median", (row) => row.p50_us, duration),
		numberColumn("p95", (row) => row.p95_us, duration),
		numberColumn("Longest", (row) => row.max_us, duration),
	];

	fill(byId("steps-body"), table.element);
	table.show(
		columns.filter((column) => column !== false),
		view.data.report.rows,
		[],
	);
}
