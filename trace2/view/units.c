#include "git-compat-util.h"
#include "date.h"
#include "strbuf.h"
#include "trace2/view/units.h"

void tr2_units_add_duration(struct strbuf *out, int width, int64_t us)
{
	double value = us / (us < 999500 ? 1e3 : 1e6);

	if (us < 0)
		strbuf_addf(out, "%*s", width, "-");
	else
		strbuf_addf(out, "%*.*f %s", width > 3 ? width - 3 : 0,
			    (value < 0.9995) + (value < 9.995) +
				    (value < 99.95),
			    value, us < 999500 ? "ms" : (width ? "s " : "s"));
}

void tr2_units_add_size(struct strbuf *out, int width, double bytes)
{
	static const char units[][4] = { "B", "KiB", "MiB", "GiB", "TiB" };
	size_t unit = 0;

	for (; bytes >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		bytes /= 1024;
	if (bytes < 0)
		strbuf_addf(out, "%*s", width, "-");
	else
		strbuf_addf(out, "%*.*f %-*s", width > 4 ? width - 4 : 0,
			    unit && bytes < 9.95, bytes, width ? 3 : 0,
			    units[unit]);
}

const char *tr2_units_date(int64_t us)
{
	struct date_mode mode = { .type = DATE_ISO8601, .local = 1 };

	return show_date(us / 1000000, 0, mode);
}
