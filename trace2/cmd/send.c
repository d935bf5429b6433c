#include "git-compat-util.h"
#include "gettext.h"
#include "parse-options.h"
#include "trace2/analyze/clues.h"
#include "trace2/cmd/cmd.h"
#include "trace2/cmd/input.h"
#include "trace2/cmd/sending.h"

struct destination {
	struct tr2_sender *sender;
	struct tr2_clues_history history;
};

static void send_command(const struct tr2_command *command, void *data)
{
	struct destination *to = data;
	struct tr2_clues clues;

	tr2_clues_evaluate(&clues, command, &to->history);
	tr2_sender_add(to->sender, command, &clues, NULL, NULL);
	tr2_sender_poll(to->sender, NULL, 0, 0);
}

int cmd_trace2_send(int argc, const char **argv, const char *prefix UNUSED,
		    struct repository *repo UNUSED)
{
	struct tr2_sending s = {
		.options = { .retry_ms = 30 * 1000, .blocking = true },
		.endpoint = TR2_ENDPOINT_INIT,
	};
	struct option options[] = { OPT_TR2_SENDING(&s), OPT_END() };
	struct tr2_sender *sender = NULL;
	struct tr2_input input = TR2_INPUT_INIT;
	int ret;

	argc = tr2_input_parse_options(argc, argv, options, tr2_cmd_send_usage,
				       &input);
	ret = tr2_sending_start(&s, &sender);
	if (!ret && !sender && !s.endpoint.disabled)
		ret = error(_(
			"no endpoint: give --otlp or --zipkin, or set OTEL_EXPORTER_OTLP_ENDPOINT"));
	if (sender) {
		struct destination to = { .sender = sender };

		input.fn = send_command;
		input.data = &to;
		ret = tr2_input_read(&input, argc, argv);
		tr2_clues_history_release(&to.history);
		tr2_sender_finish(sender);
		ret |= tr2_sending_check(sender);
	}
	tr2_input_release(&input);
	tr2_sender_free(sender);
	tr2_endpoint_release(&s.endpoint);
	return !!ret;
}
