#include "git-compat-util.h"
#include "gettext.h"
#include "parse-options.h"
#include "trace2/cmd/input.h"
#include "trace2/cmd/sending.h"

#define MAX_QUEUE (16 * 1024 * 1024)

int tr2_sending_parse_ms(const struct option *opt, const char *arg, int unset)
{
	if (tr2_input_parse_duration(opt, arg, unset))
		return -1;
	*(int64_t *)opt->value /= 1000;
	return 0;
}

int tr2_sending_start(struct tr2_sending *s, struct tr2_sender **sender)
{
	s->options.max_queue = MAX_QUEUE;
	if (tr2_endpoint_configure(&s->endpoint, s->otlp_url, s->zipkin_url))
		return -1;
	if (!s->endpoint.url.len)
		return 0;
	*sender = tr2_sender_new(&s->endpoint, &s->options);
	return *sender ? 0 : -1;
}

int tr2_sending_check(const struct tr2_sender *sender)
{
	const struct tr2_sender_stats *stats = tr2_sender_stats(sender);
	uint64_t lost = stats->rejected + stats->undeliverable +
			stats->overflowed;

	if (!lost)
		return 0;
	return error(_("spans sent: %" PRIu64 ", rejected: %" PRIu64
		       ", not delivered: %" PRIu64),
		     stats->sent, stats->rejected, lost - stats->rejected);
}
