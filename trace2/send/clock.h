#ifndef TR2_SEND_CLOCK_H
#define TR2_SEND_CLOCK_H

#include "trace.h"

static inline int64_t tr2_clock_ms(void)
{
	return getnanotime() / 1000000;
}

#endif /* TR2_SEND_CLOCK_H */
