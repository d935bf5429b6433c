#ifndef TR2_SAMPLE_H
#define TR2_SAMPLE_H

/*
 * Decide whether this process is traced, given the sampling `share` from the
 * settings, or NULL.
 *
 * Half of a process tree is of little use, so the first process to decide
 * leaves its decision in the environment, and its descendants follow it.
 * Call this before there are threads.
 */
bool tr2_sample_decide(const char *share);

#endif /* TR2_SAMPLE_H */
