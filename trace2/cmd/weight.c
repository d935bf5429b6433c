#include "git-compat-util.h"
#include "gettext.h"
#include "parse-options.h"
#include "trace2/cmd/weight.h"

int tr2_weight_parse(const struct option *opt, const char *arg, int unset)
{
	bool *by_cpu = opt->value;

	BUG_ON_OPT_NEG(unset);
	*by_cpu = !strcmp(arg, "cpu");
	if (!*by_cpu && strcmp(arg, "wall"))
		return error(_("option `%s' expects \"%s\" or \"%s\""), "by",
			     "wall", "cpu");
	return 0;
}
