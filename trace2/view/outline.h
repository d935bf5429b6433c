#ifndef TR2_VIEW_OUTLINE_H
#define TR2_VIEW_OUTLINE_H

/*
 * One command as a few kilobytes of JSON, however large it is: its failures and
 * its longest nodes, as "show --brief" chooses them, with the keys that they have
 * in "export --format=json". Long text is cut.
 */

struct strbuf;
struct tr2_clues;
struct tr2_command;

/* An answer of "no", a client that left or a backend that was put away is none. */
bool tr2_outline_is_failure(const struct tr2_command *command);

/* `clues` must have the account. `keys` are those of groups.h, to label it with. */
void tr2_outline_write(struct strbuf *out, const struct tr2_command *command,
		       const struct tr2_clues *clues, const char *const *keys,
		       size_t nr_keys);

#endif /* TR2_VIEW_OUTLINE_H */
