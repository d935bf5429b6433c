#include "git-compat-util.h"
#include "strvec.h"
#include "trace.h"
#include "trace2.h"
#include "trace2/tr2_context.h"
#include "trace2/tree/sampling.h"

#define ONE 1000000000

/* Ours, if we made one. setenv() would double the cost of not being sampled. */
static const char *decision;

/*
 * Parse a decimal fraction into billionths. strtod() alone would cost an
 * unsampled command more than all else here, so it gets only the odd forms.
 */
static int parse_share(const char *text, uint64_t *share)
{
	const char *p = text;
	uint64_t unit = ONE;
	char *end;
	double value;

	*share = 0;
	if (*p == '0' || *p == '1')
		*share = (*p++ - '0') * unit;
	if (*p == '.' && isdigit(p[1]))
		for (p++; isdigit(*p); p++)
			*share += (*p - '0') * (unit /= 10);
	if (!*p)
		return *share > ONE ? -1 : 0;

	value = strtod(text, &end);
	if (end == text || end[strspn(end, " \t")] ||
	    !(value >= 0 && value <= 1))
		return -1;
	*share = value * ONE;
	return 0;
}

/* git_rand() may open a device, and dies when it cannot. */
static uint64_t draw(void)
{
	uint64_t bits = getnanotime() ^ ((uint64_t)getpid() << 40);

	for (int round = 0; round < 3; round++)
		bits = (bits ^ (bits >> 32)) * 0x9e3779b97f4a7c15;
	return (bits >> 11) % ONE;
}

bool tr2_sampling_decide(const char *share)
{
	const char *inherited = getenv(TRACE2_PARENT_SAMPLED_ENVIRONMENT);
	struct tr2_traceparent caller;
	uint64_t billionths;
	bool sampled;

	if (inherited && (*inherited == '0' || *inherited == '1'))
		return *inherited == '1';
	if (!share || !*share)
		return true;

	if (parse_share(share, &billionths)) {
		warning("trace2: ignoring the sampling share '%s': "
			"it is not a number from 0 to 1",
			share);
		sampled = true;
	} else if (!tr2_traceparent_from_env(&caller)) {
		sampled = caller.flags & TR2_TRACEPARENT_SAMPLED;
	} else {
		sampled = billionths && draw() < billionths;
	}

	decision = sampled ? "1" : "0";
	return sampled;
}

void tr2_sampling_tell_child(struct strvec *env)
{
	if (!decision)
		return;
	for (size_t i = 0; i < env->nr; i++)
		if (starts_with(env->v[i], TRACE2_PARENT_SAMPLED_ENVIRONMENT))
			return;
	strvec_pushf(env, TRACE2_PARENT_SAMPLED_ENVIRONMENT "=%s", decision);
}

void tr2_sampling_before_exec(void)
{
	if (decision)
		setenv(TRACE2_PARENT_SAMPLED_ENVIRONMENT, decision, 1);
}
