#ifndef TR2_ANALYZE_ACTIVITIES_ACTIVITIES_H
#define TR2_ANALYZE_ACTIVITIES_ACTIVITIES_H

#include "trace2/analyze/activity.h"

/* The tables of activities, one in each file of this folder. */
extern const struct tr2_activity tr2_activities_of_history[];
extern const struct tr2_activity tr2_activities_of_diffs[];
extern const struct tr2_activity tr2_activities_of_work_trees[];
extern const struct tr2_activity tr2_activities_of_objects[];
extern const struct tr2_activity tr2_activities_of_refs[];
extern const struct tr2_activity tr2_activities_of_means[];

/* The code picks these rows by their index, rather than finding them by name. */
enum tr2_role {
	/* The machine. */
	TR2_ROLE_CORE,
	TR2_ROLE_DISK,
	TR2_ROLE_FSYNC,
	TR2_ROLE_LOCK,
	TR2_ROLE_ASLEEP,

	/* Whoever has run the command. */
	TR2_ROLE_SENDER,
	TR2_ROLE_READER,

	/* A server, and the way there. */
	TR2_ROLE_NAME_LOOKUP,
	TR2_ROLE_CONNECTION,
	TR2_ROLE_TLS,
	TR2_ROLE_PROXY,
	TR2_ROLE_SSH,
	TR2_ROLE_SERVER_FIRST,
	TR2_ROLE_SERVER_REFS,
	TR2_ROLE_SERVER_NEGOTIATION,
	TR2_ROLE_SERVER_PACK,
	TR2_ROLE_DOWNLOAD,
	TR2_ROLE_UPLOAD,
	TR2_ROLE_SERVER_AFTER_PACK,
	TR2_ROLE_REQUESTS,
	TR2_ROLE_RETRY,
	TR2_ROLE_SERVER,

	/* Children. */
	TR2_ROLE_START_UP,
	TR2_ROLE_HOOK,
	TR2_ROLE_PACK_HOOK,
	TR2_ROLE_CREDENTIALS,
	TR2_ROLE_SIGNER,
	TR2_ROLE_FILTER,
	TR2_ROLE_FILTER_PROCESS,
	TR2_ROLE_TEXTCONV,
	TR2_ROLE_EXTERNAL_DIFF,
	TR2_ROLE_MERGE_DRIVER,
	TR2_ROLE_ARCHIVE_FILTER,
	TR2_ROLE_FSMONITOR,
	TR2_ROLE_SUBMODULE,
	TR2_ROLE_MAINTENANCE,
	TR2_ROLE_LAZY_FETCH,
	TR2_ROLE_ALTERNATE_REFS,
	TR2_ROLE_CONNECTIVITY,
	TR2_ROLE_PUSH,
	TR2_ROLE_PROGRAM,
	TR2_ROLE_PAGER_OR_WORK,

	/* A person. */
	TR2_ROLE_EDITOR,
	TR2_ROLE_PAGER,
	TR2_ROLE_PROMPT,

	TR2_ROLE_NR
};

extern const struct tr2_activity tr2_activities_of_roles[TR2_ROLE_NR + 1];

#define TR2_ROLE(id) (&tr2_activities_of_roles[TR2_ROLE_##id])

#endif /* TR2_ANALYZE_ACTIVITIES_ACTIVITIES_H */
