#include "git-compat-util.h"
#include "trace2/export/formats.h"

#define ADDRESS(name) &tr2_format_##name,
const struct tr2_format *const tr2_formats[] = { TR2_FORMATS(ADDRESS) NULL };

const struct tr2_format *tr2_formats_find(const char *name)
{
	const struct tr2_format *const *format = tr2_formats;

	while (*format && strcmp((*format)->name, name))
		format++;
	return *format;
}
