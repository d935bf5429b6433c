#ifndef TR2_CMD_H
#define TR2_CMD_H

/*
 * The subcommands of "git trace2". The files in this folder parse options,
 * print and may exit; the folders beside it only return errors.
 */

struct repository;

#define TR2_RECORD_USAGE N_("git trace2 record [<options>] [--] <command> [<argument>...]")
int cmd_trace2_record(int argc, const char **argv, const char *prefix, struct repository *repo);

#define TR2_SHOW_USAGE N_("git trace2 show [<options>] [<input>...]")
int cmd_trace2_show(int argc, const char **argv, const char *prefix, struct repository *repo);

#define TR2_REPORT_USAGE N_("git trace2 report [<options>] [<input>...]")
int cmd_trace2_report(int argc, const char **argv, const char *prefix, struct repository *repo);

#define TR2_DIFF_USAGE N_("git trace2 diff [<options>] <before> <after>")
int cmd_trace2_diff(int argc, const char **argv, const char *prefix, struct repository *repo);

#define TR2_FLAMEGRAPH_USAGE N_("git trace2 flamegraph [<options>] [<input>...]")
int cmd_trace2_flamegraph(int argc, const char **argv, const char *prefix, struct repository *repo);

#define TR2_EXPORT_USAGE N_("git trace2 export [--format=<format>] [<options>] [<input>...]")
int cmd_trace2_export(int argc, const char **argv, const char *prefix, struct repository *repo);

#define TR2_VERIFY_USAGE N_("git trace2 verify [<options>] [<input>...]")
int cmd_trace2_verify(int argc, const char **argv, const char *prefix, struct repository *repo);

#define TR2_PS_USAGE N_("git trace2 ps [--prune] [<options>] [<directory>]")
int cmd_trace2_ps(int argc, const char **argv, const char *prefix, struct repository *repo);

#define TR2_SEND_USAGE N_("git trace2 send [<options>] [<input>...]")

#define TR2_COLLECT_USAGE N_("git trace2 collect <options>")

#endif /* TR2_CMD_H */
