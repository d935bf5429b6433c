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

const char *tr2_units_date(int64_t us)
{
	struct date_mode mode = { .type = DATE_ISO8601, .local = 1 };

	return show_date(us / 1000000, 0, mode);
}
