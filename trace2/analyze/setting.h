#ifndef TR2_ANALYZE_SETTING_H
#define TR2_ANALYZE_SETTING_H

#include "trace2/read/model.h"

/*
 * The value that a process had for a setting about speed, or NULL if it had
 * none, or just the default. Case does not matter in `key`.
 */
const char *tr2_setting_of(const struct tr2_process *process, const char *key);

/*
 * Given "<key>=<value>" with such a value, return the default if Git is known
 * to be quicker with that; or else NULL.
 */
const char *tr2_setting_quicker_default(const char *setting);

#endif /* TR2_ANALYZE_SETTING_H */
