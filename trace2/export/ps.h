#ifndef TR2_EXPORT_PS_H
#define TR2_EXPORT_PS_H

#include "trace2/read/model.h"

/* A table of the processes that status files tell of. A zeroed one is empty. */
struct tr2_ps {
	const char *own_sid; /* is left out */
	struct tr2_ps_row *rows;
	size_t nr, alloc;
};

struct strbuf;

void tr2_ps_add(struct tr2_ps *ps, const struct tr2_command *command);

/* Remove the files of the dead. Return 0, or the result of error(). */
int tr2_ps_prune(struct tr2_ps *ps);

void tr2_ps_write(struct strbuf *out, const struct tr2_ps *ps);
void tr2_ps_release(struct tr2_ps *ps);

#endif /* TR2_EXPORT_PS_H */
