#include "git-compat-util.h"
#include "abspath.h"
#include "parse.h"
#include "trace2/tr2_rate.h"
#include "trace2/tr2_sysenv.h"
#include "trace2/tree/settings.h"

#define DEFAULT_TIMEOUT_MS 100
#define MAX_TIMEOUT_MS	   60000

static void warn_bad_setting(enum tr2_sysenv_variable setting,
			     const char *expected)
{
	warning("trace2: ignoring '%s' for '%s': it is not %s",
		tr2_sysenv_get(setting), tr2_sysenv_display_name(setting),
		expected);
}

struct tr2_settings tr2_settings_read(void)
{
	struct tr2_settings settings = { .timeout_ms = DEFAULT_TIMEOUT_MS };
	const char *value = getenv("GIT_TRACE2_REDACT");
	int number;

	settings.redact = !value || git_parse_maybe_bool(value);

	value = tr2_sysenv_get(TR2_SYSENV_TREE_TIMEOUT);
	if (value) {
		if (strtol_i(value, 10, &number) || number < 0 ||
		    number > MAX_TIMEOUT_MS)
			warn_bad_setting(TR2_SYSENV_TREE_TIMEOUT,
					 "a number of milliseconds up to 60000");
		else
			settings.timeout_ms = number;
	}

	value = tr2_sysenv_get(TR2_SYSENV_TREE_UNFOLD);
	if (value) {
		number = git_parse_maybe_bool(value);
		if (number < 0)
			warn_bad_setting(TR2_SYSENV_TREE_UNFOLD, "a boolean");
		settings.unfold = number > 0;
	}

	settings.sample_rate =
		tr2_rate_parse(tr2_sysenv_get(TR2_SYSENV_TREE_PROFILE));
	if (settings.sample_rate < 0)
		warn_bad_setting(TR2_SYSENV_TREE_PROFILE,
				 "a boolean or a rate up to 1000");

	value = tr2_sysenv_get(TR2_SYSENV_TREE_LIVE);
	if (!tr2_sysenv_is_off(value)) {
		if (is_absolute_path(value))
			settings.live_directory = value;
		else
			warn_bad_setting(TR2_SYSENV_TREE_LIVE,
					 "an absolute path");
	}
	return settings;
}
