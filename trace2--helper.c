/*
 * The subcommands of "git trace2" that talk to a tracing back end. They are
 * a program of their own so that "git" does not have to load libcurl.
 */
#include "git-compat-util.h"
#include "gettext.h"
#include "parse-options.h"
#include "sigchain.h"
#include "trace2-collect.h"
#include "trace2-sender.h"
#include "trace2.h"
#include "trace2/cmd/cmd.h"
#include "trace2/cmd/input.h"
#include "trace2/collect/endpoint.h"
#include "trace2/collect/records.h"

#define MAX_QUEUE (16 * 1024 * 1024)

static const char internal_usage[] = N_("git trace2--helper is run by 'git trace2'");

static int parse_duration_ms(const struct option *opt, const char *arg, int unset)
{
	if (tr2_parse_duration_option(opt, arg, unset))
		return -1;
	*(int64_t *)opt->value /= 1000;
	return 0;
}

struct sending {
	const char *otlp_url, *zipkin_url;
	struct tr2_sender_options options;
	struct tr2_endpoint endpoint;
};

/* clang-format off */
#define OPT_DURATION(name, value, help) \
	OPT_CALLBACK_F(0, (name), (value), N_("time"), (help), PARSE_OPT_NONEG, parse_duration_ms)

#define SENDING_OPTIONS(s) \
	OPT_STRING(0, "otlp", &(s).otlp_url, N_("url"), N_("send spans by OTLP/HTTP")), \
	OPT_STRING(0, "zipkin", &(s).zipkin_url, N_("url"), N_("send spans to Zipkin's API")), \
	OPT_DURATION("retry-for", &(s).options.retry_ms, N_("how long to retry a request")), \
	OPT_SET_INT(0, "args", &(s).options.with_args, N_("include command lines"), 1)
/* clang-format on */

/* Leave `*sender` NULL if no endpoint was named. */
static int start_sending(struct sending *s, struct tr2_sender **sender)
{
	s->options.max_queue = MAX_QUEUE;
	if (tr2_endpoint_configure(&s->endpoint, s->otlp_url, s->zipkin_url))
		return -1;
	if (s->endpoint.url.len && !(*sender = tr2_sender_new(&s->endpoint, &s->options)))
		return -1;
	return 0;
}

static int check_delivery(const struct tr2_sender *sender)
{
	const struct tr2_sender_stats *stats = tr2_sender_stats(sender);
	uint64_t lost = stats->rejected + stats->undeliverable + stats->overflowed;

	if (!lost)
		return 0;
	return error(_("spans sent: %" PRIu64 ", rejected: %" PRIu64 ", not delivered: %" PRIu64),
		     stats->sent, stats->rejected, lost - stats->rejected);
}

static void send_command(const struct tr2_command *command, void *sender)
{
	tr2_sender_add(sender, command);
	tr2_sender_poll(sender, NULL, 0, 0);
}

static int cmd_send(int argc, const char **argv)
{
	struct sending s = {
		.options = { .retry_ms = 30 * 1000, .blocking = true },
		.endpoint = TR2_ENDPOINT_INIT,
	};
	struct option options[] = { SENDING_OPTIONS(s), OPT_END() };
	struct tr2_sender *sender = NULL;
	struct tr2_input input = TR2_INPUT_INIT;
	int ret;

	argc = tr2_input_parse_options(argc, argv, options, TR2_SEND_USAGE, &input);
	ret = start_sending(&s, &sender);
	if (!ret && !sender)
		ret = error(_("no endpoint: give --otlp or --zipkin, or set OTEL_EXPORTER_OTLP_ENDPOINT"));
	if (!ret) {
		input.fn = send_command;
		input.data = sender;
		ret = tr2_input_read(&input, argc, argv);
		tr2_sender_finish(sender);
		ret |= check_delivery(sender);
	}
	tr2_input_release(&input);
	tr2_sender_free(sender);
	tr2_endpoint_release(&s.endpoint);
	return !!ret;
}

static int parse_share(const struct option *opt, const char *arg, int unset UNUSED)
{
	double *share = opt->value;
	char *end;

	*share = strtod(arg, &end);
	if (end == arg || *end || !(*share >= 0 && *share <= 1))
		return error(_("option `%s' expects a number from 0 to 1"), opt->long_name);
	return 0;
}

static int parse_mode(const struct option *opt, const char *arg, int unset UNUSED)
{
	unsigned int mode;

	if (strtoul_ui(arg, 8, &mode) || mode > 0777)
		return error(_("option `%s' expects an octal mode such as 0660"), opt->long_name);
	*(mode_t *)opt->value = mode;
	return 0;
}

/* Only formats with a whole line for each command can be appended to. */
static int parse_format(const struct option *opt, const char *arg, int unset UNUSED)
{
	static const struct tr2_format *const formats[] = {
		&tr2_format_tree, &tr2_format_json, &tr2_format_fields,
		&tr2_format_otlp, &tr2_format_zipkin
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (!strcmp(arg, formats[i]->name)) {
			*(const struct tr2_format **)opt->value = formats[i];
			return 0;
		}
	}
	return error(_("option `%s' expects tree, json, fields, otlp or zipkin"), opt->long_name);
}

static const char *check_collect_options(const struct tr2_collect_options *o)
{
	bool has_socket = o->stream_path || o->datagram_path;

	if (!has_socket && !o->spool_path && !o->live_path)
		return _("nothing to collect from: give --socket, --datagram-socket, --spool or --live");
	if (!o->metrics_path && !o->log.path && !o->output.path && !o->sender)
		return _("nowhere to write to: give --metrics, --log, --output, --otlp or --zipkin");
	if (o->once && has_socket)
		return _("--once cannot be used with a socket");
	if (o->output.max_files < 1)
		return _("--max-files must be at least 1");
	return NULL;
}

static int cmd_collect(int argc, const char **argv)
{
	const char *const collect_usage[] = { TR2_COLLECT_USAGE, NULL };
	struct sending s = {
		.options = { .retry_ms = 5 * 60 * 1000 },
		.endpoint = TR2_ENDPOINT_INIT,
	};
	struct tr2_collect_options o = {
		.socket_mode = 0600,
		.wait_ms = 5 * 60 * 1000,
		.metrics_interval_ms = 5 * 1000,
		.keep = TR2_KEEP_RULES_INIT,
		.output = { .max_size = 64 * 1024 * 1024, .max_files = 5 },
		.format = &tr2_format_tree,
	};
	int gitaly = 0;
	/* clang-format off */
	struct option options[] = {
		OPT_GROUP(N_("Input")),
		OPT_STRING(0, "socket", &o.stream_path, N_("path"), N_("listen at a Unix stream socket")),
		OPT_STRING(0, "datagram-socket", &o.datagram_path, N_("path"), N_("listen at a Unix datagram socket")),
		OPT_CALLBACK_F(0, "socket-mode", &o.socket_mode, N_("mode"), N_("permissions of the sockets"), PARSE_OPT_NONEG, parse_mode),
		OPT_STRING(0, "spool", &o.spool_path, N_("dir"), N_("read and remove the traces in a directory")),
		OPT_STRING(0, "live", &o.live_path, N_("dir"), N_("read and remove the status files of dead processes")),
		OPT_BOOL(0, "once", &o.once, N_("stop after one pass over the directories")),
		OPT_DURATION("wait", &o.wait_ms, N_("how long to wait for the rest of a command")),
		OPT_GROUP(N_("Every command")),
		OPT_STRING(0, "metrics", &o.metrics_path, N_("file"), N_("write Prometheus metrics")),
		OPT_DURATION("metrics-interval", &o.metrics_interval_ms, N_("how often to write them")),
		OPT_BOOL(0, "gitaly", &gitaly, N_("use Gitaly's names and buckets for pack-objects")),
		OPT_STRING(0, "log", &o.log.path, N_("file"), N_("append a line of fields")),
		OPT_GROUP(N_("Commands that are kept")),
		OPT_BOOL(0, "keep-sampled", &o.keep.sampled, N_("keep what the caller sampled")),
		OPT_BOOL(0, "keep-failed", &o.keep.failed, N_("keep what failed or was killed")),
		OPT_DURATION("keep-slower-than", &o.keep.slower_than_ms, N_("keep what took longer")),
		OPT_CALLBACK_F(0, "keep-share", &o.keep.share, N_("share"), N_("keep a share of all traces"), PARSE_OPT_NONEG, parse_share),
		OPT_STRING('o', "output", &o.output.path, N_("file"), N_("append them to a file")),
		OPT_CALLBACK_F(0, "format", &o.format, N_("format"), N_("the format of that file"), PARSE_OPT_NONEG, parse_format),
		OPT_UNSIGNED(0, "max-size", &o.output.max_size, N_("rotate files at this size")),
		OPT_INTEGER(0, "max-files", &o.output.max_files, N_("keep this many files")),
		SENDING_OPTIONS(s),
		OPT_END()
	};
	/* clang-format on */
	const char *complaint;
	int ret;

	if (parse_options(argc, argv, NULL, options, collect_usage, 0))
		usage_with_options(collect_usage, options);
	o.log.max_size = o.output.max_size;
	o.log.max_files = o.output.max_files;
	o.export.with_args = s.options.with_args;
	o.export.gitaly = gitaly;
	s.options.blocking = o.once;

	ret = start_sending(&s, &o.sender);
	if (!ret && (complaint = check_collect_options(&o)))
		usage_msg_opt(complaint, collect_usage, options);
	if (!ret)
		ret = tr2_collect(&o);
	if (!ret && o.once && o.sender)
		ret = check_delivery(o.sender);
	tr2_sender_free(o.sender);
	tr2_endpoint_release(&s.endpoint);
	return !!ret;
}

int cmd_main(int argc, const char **argv)
{
	trace2_cmd_name("trace2--helper");
	sigchain_push(SIGPIPE, SIG_IGN);

	if (argc > 1 && !strcmp(argv[1], "collect"))
		return cmd_collect(argc - 1, argv + 1);
	if (argc > 1 && !strcmp(argv[1], "send"))
		return cmd_send(argc - 1, argv + 1);
	show_usage_if_asked(argc, argv, _(internal_usage));
	usage(_(internal_usage));
}
