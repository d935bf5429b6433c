/*
 * The JSON in the page. Most of it is what the subcommands give with --json, and
 * git-trace2(1) has the meaning of its keys. Times are in microseconds.
 */

/**
 * @typedef {object} TopTotals
 * @property {number} count
 * @property {number} [cpu_us]
 * @property {number} [busy_us]
 * @property {number} [p95_us]
 * @property {number} [max_rss_kb]
 * @property {number} [bytes]
 */

/**
 * @typedef {object} Top
 * @property {(TopTotals & {group: Record<string, string | null>})[]} rows
 * @property {number} groups
 * @property {TopTotals} total
 * @property {TopTotals} [merged]
 */

/**
 * @typedef {object} AccountEntry
 * @property {string} activity
 * @property {string} title
 * @property {"work" | "wait" | "person"} kind
 * @property {number} us
 * @property {string} [process]
 * @property {string} [repo]
 * @property {string} [means]
 * @property {{name: string, share: number}[]} [subjects]
 * @property {string[]} [settings]
 * @property {string[]} [findings]
 * @property {string} [advice]
 */

/**
 * @typedef {object} Finding
 * @property {string} cause
 * @property {number} cost_us
 * @property {number} commands
 * @property {string} evidence
 * @property {string} cure
 * @property {string} sid
 * @property {string} [repo]
 * @property {string} [project]
 * @property {string} [rpc]
 * @property {string} [user]
 * @property {boolean} [fatal]
 * @property {boolean} [merged]
 */

/**
 * @typedef {object} Explain
 * @property {number} slow_commands
 * @property {number} slow_us
 * @property {number} quick_us
 * @property {number} without_facts
 * @property {AccountEntry[]} account
 * @property {AccountEntry[]} quick_account
 * @property {Finding[]} findings
 */

/**
 * @typedef {object} ReportRow
 * @property {string} command
 * @property {string} kind
 * @property {string} name
 * @property {number} count
 * @property {number} busy_us
 * @property {number} self_us
 * @property {number} [cpu_us]
 * @property {number} p50_us
 * @property {number} p95_us
 * @property {number} max_us
 */

/**
 * @typedef {object} Report
 * @property {number} commands
 * @property {number} failed
 * @property {number} [put_away]
 * @property {number} [cpu_us]
 * @property {Record<string, number>} outcomes
 * @property {ReportRow[]} rows
 */

/**
 * @typedef {object} Change
 * @property {string} type
 * @property {boolean} worse
 * @property {string} headline
 * @property {string} detail
 * @property {number} [cpu_us]
 * @property {number} [busy_us]
 * @property {number} wait_us
 * @property {string} [cure]
 */

/**
 * @typedef {object} ChangesSide
 * @property {number} commands
 * @property {number} length_us
 * @property {number} [cpu_us]
 * @property {number} busy_us
 */

/**
 * @typedef {object} Changes
 * @property {string} summary
 * @property {ChangesSide} before
 * @property {Change[]} changes
 * @property {number} omitted
 */

/**
 * From view/series.c. Packed totals are the count, the CPU time, the busy time,
 * the peak memory in KiB, the bytes, the failures, the longest busy time and the
 * 95th percentile; -1 is unknown. Those of a name start with its index in
 * `names`, or with -1 for the commands that have none.
 *
 * @typedef {object} Slice
 * @property {number[]} total
 * @property {number[]} by_range How many commands were busy for each of `ranges_us`.
 * @property {Record<string, number[][]>} by_key
 */

/**
 * @typedef {object} Series
 * @property {number} start_us
 * @property {number} step_us
 * @property {number} limit The most names that a slice has for a key.
 * @property {number[]} ranges_us
 * @property {(Slice | null)[]} slices
 * @property {string[]} names
 */

/**
 * From view/outline.c.
 *
 * @typedef {object} OutlineNode
 * @property {number} depth
 * @property {"process" | "region" | "child" | "thread"} kind
 * @property {string} name
 * @property {number} start_us
 * @property {number} wall_us
 * @property {number} [cpu_us]
 * @property {number} [count]
 * @property {number} [end_us]
 * @property {boolean} [unfinished]
 * @property {boolean} [at_least]
 * @property {string} [command_line]
 * @property {string} [outcome]
 * @property {number} [signal]
 * @property {number} [exit_code]
 * @property {string[]} [errors]
 */

/**
 * @typedef {object} Outline
 * @property {string} sid
 * @property {string} [correlation_id]
 * @property {number} unix_us
 * @property {number} busy_us
 * @property {number} [cpu_us]
 * @property {Record<string, string | undefined>} group
 * @property {boolean} failed
 * @property {string} [refusal] Which hook has refused a push.
 * @property {string} [causes]
 * @property {{activity: string, us: number}[]} account
 * @property {OutlineNode[]} nodes The root comes first.
 */

/**
 * From view/page_html.c.
 *
 * @typedef {object} About
 * @property {string} version
 * @property {number} start_us
 * @property {number} end_us
 * @property {number} p50_us
 * @property {number} p95_us
 * @property {number} findings
 * @property {number} refused The series has them among the failures.
 * @property {boolean} stacks_by_cpu
 * @property {number} least_frame_share
 * @property {number} filtered_out
 * @property {number} problems
 * @property {number} evicted
 */

/**
 * @typedef {object} Data
 * @property {About} about
 * @property {Changes | null} changes
 * @property {Map<string, Top>} tops For each key that some command has.
 * @property {Explain} explain
 * @property {Report} report
 * @property {Series} series
 * @property {Outline[]} slowest
 * @property {Outline[]} failed
 */

export {};
