#include "git-compat-util.h"
#include "date.h"
#include "hash.h"
#include "hex-ll.h"
#include "trace2/tr2_context.h"

/* Where OpenTelemetry's trace2receiver takes a span id from in the digest. */
#define SPAN_ID_OFFSET 16

/* Copy a field of `len` hex digits to `out`, and return what follows it. */
static const char *parse_field(char *out, const char *in, size_t len)
{
	if (!in || strspn(in, "0123456789abcdef") != len)
		return NULL;
	memcpy(out, in, len);
	out[len] = '\0';
	return in + len;
}

static const char *skip_dash(const char *in)
{
	return in && *in == '-' ? in + 1 : NULL;
}

static bool is_zero(const char *id)
{
	return !id[strspn(id, "0")];
}

int tr2_traceparent_parse(struct tr2_traceparent *out, const char *value)
{
	char version[3], flags[3];
	const char *p = value ? value + strspn(value, " \t") : NULL;

	p = parse_field(version, p, 2);
	p = parse_field(out->trace_id, skip_dash(p), TR2_TRACE_ID_HEXSZ);
	p = parse_field(out->span_id, skip_dash(p), TR2_SPAN_ID_HEXSZ);
	p = parse_field(flags, skip_dash(p), 2);
	if (!p || !strcmp(version, "ff") ||
	    is_zero(out->trace_id) || is_zero(out->span_id))
		return -1;

	/* Only a later version may have more fields. */
	if (p[strspn(p, " \t")] && (*p != '-' || is_zero(version)))
		return -1;

	/* The other flags are reserved, and must not be passed on. */
	out->flags = hex2chr(flags) &
		     (TR2_TRACEPARENT_SAMPLED | TR2_TRACEPARENT_RANDOM);
	return 0;
}

void tr2_traceparent_format(char out[TR2_TRACEPARENT_LEN + 1],
			    const struct tr2_traceparent *context)
{
	xsnprintf(out, TR2_TRACEPARENT_LEN + 1, "00-%s-%s-%02x",
		  context->trace_id, context->span_id, context->flags);
}

int tr2_traceparent_from_env(struct tr2_traceparent *out)
{
	if (!tr2_traceparent_parse(out, getenv("TRACEPARENT")))
		return 0;
	return tr2_traceparent_parse(out, getenv("traceparent"));
}

const char *tr2_sid_last_part(const char *sid)
{
	const char *slash = strrchr(sid, '/');

	return slash ? slash + 1 : sid;
}

static int number_at(const char *digits, size_t len)
{
	int value = 0;

	while (len--)
		value = value * 10 + *digits++ - '0';
	return value;
}

static bool starts_with_time(const char *part)
{
	for (const char *p = "00000000T000000.000000Z"; *p; p++, part++)
		if (*p == '0' ? !isdigit(*part) : *part != *p)
			return false;
	return true;
}

int64_t tr2_sid_start(const char *sid)
{
	struct tm tm = { 0 };
	time_t seconds;

	while (!starts_with_time(sid)) {
		sid = strchr(sid, '/');
		if (!sid)
			return 0;
		sid++;
	}
	tm.tm_year = number_at(sid, 4) - 1900;
	tm.tm_mon = number_at(sid + 4, 2) - 1;
	tm.tm_mday = number_at(sid + 6, 2);
	tm.tm_hour = number_at(sid + 9, 2);
	tm.tm_min = number_at(sid + 11, 2);
	tm.tm_sec = number_at(sid + 13, 2);
	seconds = tm_to_time_t(&tm);
	return seconds < 0 ?
		       0 :
		       (int64_t)seconds * 1000000 + number_at(sid + 16, 6);
}

void tr2_span_id(char out[TR2_SPAN_ID_HEXSZ + 1], const char *sid,
		 const char *node)
{
	static const char digits[] = "0123456789abcdef";
	const char *process = tr2_sid_last_part(sid);
	unsigned char digest[GIT_MAX_RAWSZ];
	struct git_hash_ctx ctx;

	hash_algos[GIT_HASH_SHA256].init_fn(&ctx);
	git_hash_update(&ctx, process, strlen(process));
	if (node) {
		git_hash_update(&ctx, "/", 1);
		git_hash_update(&ctx, node, strlen(node));
	}
	git_hash_final(digest, &ctx);

	for (size_t i = 0; i < TR2_SPAN_ID_HEXSZ / 2; i++) {
		*out++ = digits[digest[SPAN_ID_OFFSET + i] >> 4];
		*out++ = digits[digest[SPAN_ID_OFFSET + i] & 0xf];
	}
	*out = '\0';
}

void tr2_child_span_id(char out[TR2_SPAN_ID_HEXSZ + 1], const char *sid, int id)
{
	char node[32];

	xsnprintf(node, sizeof(node), "child:%d", id);
	tr2_span_id(out, sid, node);
}
