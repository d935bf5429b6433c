#ifndef TR2_DETAIL_H
#define TR2_DETAIL_H

/*
 * The data, timers, counters and threads that go with detail regions, and
 * that trace2.eventDetail=false leaves out along with them. They are told by
 * name because no place would do: older data is reported inside detail
 * regions, and these also outside.
 */

/* Read the setting, and return whether details are wanted. */
bool tr2_detail_init(void);

/* A thread has the category "thread". */
bool tr2_detail_is_omitted(const char *category, const char *name);

#endif /* TR2_DETAIL_H */
