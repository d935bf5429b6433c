#ifndef TR2_SUBJECT_PATHS_H
#define TR2_SUBJECT_PATHS_H

#include "trace2/tr2_subject.h"

/*
 * pack-objects sees the path of an object when it finds it, but keeps only a
 * hash of that. The time goes into the object much later, and "video.mp4" then
 * says more than an id. So while the profiler runs, keep the paths of the first
 * objects, which are the newest, in a few megabytes.
 */

/*
 * `number` is the object's place in the caller's list, and must grow from call
 * to call. No other thread may be naming a subject meanwhile.
 */
#define trace2_subject_keep_path(number, path, is_folder) \
	TR2_SUBJECT_IF(tr2_subject_keep_path(number, path, is_folder))

/* Name the path that was kept for this object, or else its id. */
#define trace2_subject_kept_path(subject, number, oid) \
	TR2_SUBJECT_IF(tr2_subject_kept_path(subject, number, oid))

void tr2_subject_keep_path(size_t number, const char *path, bool is_folder);
void tr2_subject_kept_path(struct trace2_subject *subject, size_t number,
			   const struct object_id *oid);

#endif /* TR2_SUBJECT_PATHS_H */
