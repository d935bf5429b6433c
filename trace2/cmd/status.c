#include "git-compat-util.h"
#include "config.h"
#include "gettext.h"
#include "parse-options.h"
#include "strbuf.h"
#include "strvec.h"
#include "trace2/cmd/cmd.h"
#include "trace2/cmd/kernel.h"
#include "trace2/cmd/probe.h"
#include "trace2/tr2_rate.h"
#include "trace2/tr2_sysenv.h"
#include "version.h"

struct setting {
	const char *key;
	enum tr2_sysenv_variable id;
	bool in_system;
	char *file; /* the last that counts and has it */
	char *ignored_in;
};

static struct setting settings[] = {
	{ "trace2.treeTarget", TR2_SYSENV_TREE },
	{ "trace2.treeLiveDir", TR2_SYSENV_TREE_LIVE },
	{ "trace2.treeSample", TR2_SYSENV_TREE_SAMPLE },
	{ "trace2.treeTimeout", TR2_SYSENV_TREE_TIMEOUT },
	{ "trace2.treeUnfold", TR2_SYSENV_TREE_UNFOLD },
	{ "trace2.treeProfile", TR2_SYSENV_TREE_PROFILE },
	{ "trace2.eventTarget", TR2_SYSENV_EVENT },
	{ "trace2.perfTarget", TR2_SYSENV_PERF },
	{ "trace2.normalTarget", TR2_SYSENV_NORMAL },
	{ "trace2.configParams", TR2_SYSENV_CFG_PARAM },
	{ "trace2.envVars", TR2_SYSENV_ENV_VARS },
	{ "trace2.maxFiles", TR2_SYSENV_MAX_FILES },
	{ "trace2.destinationDebug", TR2_SYSENV_DST_DEBUG },
};

static int note_origin(const char *key, const char *value,
		       const struct config_context *ctx, void *data UNUSED)
{
	const char *file = ctx->kvi->filename ? ctx->kvi->filename :
						_("the command line");
	enum config_scope scope = ctx->kvi->scope;

	for (size_t i = 0; value && i < ARRAY_SIZE(settings); i++) {
		struct setting *setting = &settings[i];
		char **origin = &setting->ignored_in;

		if (strcasecmp(key, setting->key))
			continue;
		if (scope == CONFIG_SCOPE_SYSTEM ||
		    scope == CONFIG_SCOPE_GLOBAL) {
			origin = &setting->file;
			setting->in_system = scope == CONFIG_SCOPE_SYSTEM;
		}
		free(*origin);
		*origin = xstrdup(file);
	}
	return 0;
}

static void show_setting(const struct setting *setting)
{
	const char *variable = tr2_sysenv_display_name(setting->id);
	const char *in_environment = getenv(variable);
	const char *value = tr2_sysenv_get(setting->id);
	const char *origin = setting->file ? setting->file : _("the build");
	char *text;

	if (in_environment && *in_environment)
		origin = variable;
	if (value) {
		text = xstrfmt(_("%s (from %s)"), value, origin);
		tr2_probe_say(setting->key, text, NULL);
		free(text);
	}
	if (setting->ignored_in) {
		text = xstrfmt(
			_("%s is ignored in %s: only the system and global configuration count"),
			setting->key, setting->ignored_in);
		tr2_probe_say(_("warning"), text, NULL);
		free(text);
	}
}

static void explain_off(const struct setting *target, bool built_in)
{
	const char *cure =
		"git config --global trace2.treeTarget /var/log/git/trace2.json";

	if (tr2_sysenv_get(target->id))
		tr2_probe_say(_("error"), _("the tree target is turned off"),
			      NULL);
	else if (built_in)
		tr2_probe_say(
			_("error"),
			_("no destination is built in; build Git with DEFAULT_TRACE2_TREE"),
			NULL);
	else if (!git_config_system())
		tr2_probe_say(
			_("error"),
			_("no destination is set, and GIT_CONFIG_NOSYSTEM hides the system configuration"),
			cure);
	else
		tr2_probe_say(_("error"), _("no destination is set"), cure);
}

/* Return false if no command that starts like this one would be traced. */
static bool check_sampling(void)
{
	const char *share = tr2_sysenv_get(TR2_SYSENV_TREE_SAMPLE);
	const char *inherited = getenv("GIT_TRACE2_PARENT_SAMPLED");

	if (share && *share) {
		tr2_probe_say(
			_("note"),
			_("only that share of the commands is traced, or those that their caller samples"),
			NULL);
	} else if (inherited && *inherited == '0') {
		tr2_probe_say(_("error"),
			      _("a parent process has turned tracing off"),
			      "unset GIT_TRACE2_PARENT_SAMPLED");
		return false;
	}
	return true;
}

static void check_profiler(void)
{
	int rate =
		tr2_rate_parse(tr2_sysenv_get(TR2_SYSENV_TREE_PROFILE));
	char *text;

	if (rate < 0)
		tr2_probe_say(_("warning"),
			      _("no samples: trace2.treeProfile is not a boolean or a rate up to 1000"),
			      NULL);
	if (rate <= 0 || !tr2_rate_probe())
		return;
	if (errno == ENOSYS)
		text = xstrdup(_("no samples: the profiler needs Linux on x86-64 or AArch64"));
	else if (errno == EBUSY)
		text = xstrdup(_("no samples: SIGURG is blocked by the program that starts Git"));
	else
		text = xstrfmt(_("no samples: the kernel refuses a timer: %s"),
			       strerror(errno));
	tr2_probe_say(_("warning"), text, NULL);
	free(text);
}

static void check_kernel(bool has_live_folder)
{
	const char *profile = tr2_sysenv_get(TR2_SYSENV_TREE_PROFILE);

	if ((!has_live_folder && tr2_rate_parse(profile) <= 0) ||
	    tr2_kernel_defers_cpu_timers())
		return;
	tr2_probe_say(
		_("warning"),
		_("this kernel is not known to have CONFIG_POSIX_CPU_TIMERS_TASK_WORK, "
		  "so the CPU timers of trace2.treeLiveDir and trace2.treeProfile can "
		  "interrupt a system call; leave both off if Git uses FUSE or sockets "
		  "with a time-out here"),
		NULL);
}

/*
 * Trace2 has read its settings before any option is parsed. So start again,
 * with no configuration and none of its variables.
 */
static int restart_with_built_in_settings(void)
{
	static const char program[] = "git-trace2--read";
	struct strvec args = STRVEC_INIT;

	for (enum tr2_sysenv_variable id = 0; id < TR2_SYSENV_MUST_BE_LAST; id++)
		unsetenv(tr2_sysenv_display_name(id));
	unsetenv("GIT_TRACE2_PARENT_SAMPLED");
	xsetenv("GIT_CONFIG_GLOBAL", "/dev/null", 1);
	xsetenv("GIT_CONFIG_NOSYSTEM", "1", 1);

	strvec_pushl(&args, "git-trace2", "status", "--restarted", NULL);
	execvp(program, (char *const *)args.v);
	error_errno(_("cannot run %s"), program);
	strvec_clear(&args);
	return 1;
}

int cmd_trace2_status(int argc, const char **argv, const char *prefix UNUSED,
		      struct repository *repo)
{
	const char *const usage[] = { tr2_cmd_status_usage, NULL };
	int built_in = 0, restarted = 0;
	const struct option options[] = {
		OPT_BOOL(0, "built-in", &built_in,
			 N_("check only the settings that Git was built with")),
		OPT_HIDDEN_BOOL(0, "restarted", &restarted,
				N_("all other settings are hidden already")),
		OPT_END(),
	};
	const char *target = tr2_sysenv_get(TR2_SYSENV_TREE);
	const char *live = tr2_sysenv_get(TR2_SYSENV_TREE_LIVE);
	bool arrive = !tr2_sysenv_is_off(target), live_works = true;

	if (parse_options(argc, argv, NULL, options, usage, 0))
		usage_with_options(usage, options);
	if (built_in)
		return restart_with_built_in_settings();

	tr2_probe_say("git", git_version_string, NULL);
	if (!restarted)
		read_early_config(repo, note_origin, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		show_setting(&settings[i]);

	if (arrive)
		arrive = tr2_probe_target(target, tr2_sysenv_is_off(live) ? NULL : live);
	else
		explain_off(&settings[0], restarted);
	arrive &= check_sampling();
	check_profiler();
	check_kernel(!tr2_sysenv_is_off(live));

	if (tr2_sysenv_is_off(live))
		tr2_probe_say(
			_("note"),
			_("without trace2.treeLiveDir, a command that gets SIGKILL leaves no trace"),
			NULL);
	else
		live_works = tr2_probe_live(live);
	if (settings[0].in_system)
		tr2_probe_say(
			_("note"),
			_("Gitea and Gitaly hide the system configuration from Git; turn the target on in theirs"),
			NULL);

	if (!arrive)
		puts(_("Records cannot arrive."));
	else if (!live_works)
		puts(_("Records arrive, but not those of commands that are killed."));
	else
		puts(_("Records arrive."));
	return !arrive || !live_works;
}
