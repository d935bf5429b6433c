#ifndef TR2_CMD_MOMENT_H
#define TR2_CMD_MOMENT_H

/*
 * The argument of --since and --until: a duration before now, or a date.
 *
 * approxidate() passes over what it does not understand, and so takes "5 mins"
 * for the fifth of this month. Whoever looks for an incident would be shown
 * the wrong commands without a word, so such a date is refused here.
 */

/*
 * Return microseconds of Unix time, or -1. A date has whole seconds; with
 * `at_end` it stands for the end of its second.
 */
int64_t tr2_moment_parse(const char *text, bool at_end);

#endif /* TR2_CMD_MOMENT_H */
