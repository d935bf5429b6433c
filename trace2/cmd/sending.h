#ifndef TR2_CMD_SENDING_H
#define TR2_CMD_SENDING_H

#include "trace2/send/endpoint.h"
#include "trace2/send/sender.h"

struct option;

/* What the subcommands that send spans have in common. */
struct tr2_sending {
	const char *otlp_url, *zipkin_url;
	struct tr2_sender_options options;
	struct tr2_endpoint endpoint;
};

/* For an option whose value is an int64_t of milliseconds. */
int tr2_sending_parse_ms(const struct option *opt, const char *arg, int unset);

/* clang-format off */
#define OPT_TR2_MS(name, value, help) \
	OPT_CALLBACK_F(0, (name), (value), N_("time"), (help), \
		       PARSE_OPT_NONEG, tr2_sending_parse_ms)

#define OPT_TR2_SENDING(s) \
	OPT_STRING(0, "otlp", &(s)->otlp_url, N_("url"), \
		   N_("send spans by OTLP/HTTP")), \
	OPT_STRING(0, "zipkin", &(s)->zipkin_url, N_("url"), \
		   N_("send spans to Zipkin's API")), \
	OPT_TR2_MS("retry-for", &(s)->options.retry_ms, \
		   N_("how long to retry a request")), \
	OPT_SET_INT(0, "args", &(s)->options.with_args, \
		    N_("include command lines"), 1)
/* clang-format on */

/*
 * Both return 0, or the result of error(). The first leaves `*sender` NULL if
 * no endpoint was named; the second tells of spans that did not arrive.
 */
int tr2_sending_start(struct tr2_sending *sending, struct tr2_sender **sender);
int tr2_sending_check(const struct tr2_sender *sender);

#endif /* TR2_CMD_SENDING_H */
