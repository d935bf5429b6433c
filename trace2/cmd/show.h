#ifndef TR2_CMD_SHOW_H
#define TR2_CMD_SHOW_H

struct repository;

/* Do what "git trace2 show <path>" does, but on standard error. */
void tr2_show_on_stderr(struct repository *repo, const char *path);

#endif /* TR2_CMD_SHOW_H */
