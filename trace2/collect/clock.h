#ifndef TR2_COLLECT_CLOCK_H
#define TR2_COLLECT_CLOCK_H

#include "trace.h"

static inline int64_t tr2_now_ms(void)
{
	return getnanotime() / 1000000;
}

#endif /* TR2_COLLECT_CLOCK_H */
