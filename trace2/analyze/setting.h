#ifndef TR2_ANALYZE_SETTING_H
#define TR2_ANALYZE_SETTING_H

#include "trace2/read/model.h"

/*
 * The value that a process had for a setting about speed, or NULL if it had
 * none, or just the default. Case does not matter in `key`.
 */
const char *tr2_setting_of(const struct tr2_process *process, const char *key);

#endif /* TR2_ANALYZE_SETTING_H */
