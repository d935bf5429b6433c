#ifndef TR2_TREE_SPAWN_H
#define TR2_TREE_SPAWN_H

struct strvec;
struct tr2_record;

/*
 * What ties a process to the spawn that started it.
 *
 * A sid names the parent, but not which of its children, and the pid is of no
 * help with a shell or a hook in between. So each child is told in its
 * environment, along with its own place in the caller's distributed trace.
 */

/* Note in `record` what our parent or caller told the process `sid`. */
void tr2_spawn_receive(struct tr2_record *record, const char *sid);

/* Tell the child `id`, which is in the node of `node_id`, or in none if -1. */
void tr2_spawn_pass_on(struct strvec *env, const char *sid, int id,
		       int node_id);

/* Let children name our parent as theirs, since we leave no record. */
void tr2_spawn_disown(const char *sid);

#endif /* TR2_TREE_SPAWN_H */
