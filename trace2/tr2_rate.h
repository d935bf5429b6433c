#ifndef TR2_RATE_H
#define TR2_RATE_H

#include "trace2/tr2_tree_target.h"

/* The setting trace2.treeProfile, for the target and for those who check it. */

#if defined(__linux__) && (defined(__x86_64__) || defined(__AARCH64EL__)) && \
	!defined(__ILP32__) && TR2_HAVE_TREE_TARGET
#define TR2_CAN_SAMPLE 1
#else
#define TR2_CAN_SAMPLE 0
#endif

#define TR2_RATE_MAX 1000

/* The samples a second that `value` asks for; -1 if it makes no sense. */
int tr2_rate_parse(const char *value);

/*
 * Return -1 if no rate can be had here: with errno ENOSYS if this system has no
 * profiler, EBUSY if its signal is blocked, or else with the reason why a timer
 * is refused.
 */
int tr2_rate_probe(void);

#endif /* TR2_RATE_H */
