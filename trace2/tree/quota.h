#ifndef TR2_TREE_QUOTA_H
#define TR2_TREE_QUOTA_H

/*
 * The kernel counts a wait for a core alike whether all cores were taken or the
 * control group had used up its quota. The cures differ, and the group's own
 * statistics tell the two apart.
 *
 * Tell this of each such wait of the main thread. What was due to a quota is
 * noted as a fact. May be called from a signal handler, and may change errno.
 */
void tr2_quota_waited(uint64_t us);

#endif /* TR2_TREE_QUOTA_H */
