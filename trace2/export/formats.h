#ifndef TR2_EXPORT_FORMATS_H
#define TR2_EXPORT_FORMATS_H

#include "trace2/export/export.h"

/*
 * The formats of "git trace2 export". The row of a format stands for
 * tr2_format_<name>, which <name>.c defines.
 */
/* clang-format off */
#define TR2_FORMATS(ROW) \
	ROW(json) \
	ROW(folded) \
	ROW(chrome) \
	ROW(otlp) \
	ROW(zipkin) \
	ROW(prometheus) \
	ROW(fields) \
	ROW(pprof) \
	ROW(tree) \
	/* end */
/* clang-format on */

#define TR2_FORMATS_DECLARE(name) \
	extern const struct tr2_format tr2_format_##name;
TR2_FORMATS(TR2_FORMATS_DECLARE)

/* Ended by NULL. */
extern const struct tr2_format *const tr2_formats[];

/* NULL if there is none of that name. */
const struct tr2_format *tr2_formats_find(const char *name);

#endif /* TR2_EXPORT_FORMATS_H */
