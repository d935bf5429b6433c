#ifndef TR2_CMD_TERMINAL_H
#define TR2_CMD_TERMINAL_H

/* Color and the pager, for a command that does not look for a repository. */

struct repository;

/* Call before want_color(). */
void tr2_terminal_read_config(struct repository *repo);

/* Follow pager.trace2, if that is set. */
void tr2_terminal_start_pager(struct repository *repo, bool by_default);

#endif /* TR2_CMD_TERMINAL_H */
