#ifndef TR2_TREE_TUNING_H
#define TR2_TREE_TUNING_H

/*
 * The member "settings" of a record: how the repository was configured for
 * speed and memory. Only a process that was slow or has failed looks them up,
 * in the configuration that Git has loaded anyway.
 *
 * Any thread may end the process while another loads or frees that. So config.c
 * lends it to us only while it is complete, and takes it back under the lock on
 * the tree.
 */

struct config_set;
struct repository;
struct tr2_text;

/* For config.c. They keep errno, and do nothing if there is to be no record. */
void tr2_tuning_lend(const struct repository *repo);
void tr2_tuning_take_back(const struct config_set *set);

/* With the lock. Allocates nothing. */
void tr2_tuning_write(struct tr2_text *out, bool failed);

#endif /* TR2_TREE_TUNING_H */
