#include "git-compat-util.h"
#include "trace2/tr2_token.h"

/* No format has fewer bytes from its mark to its end. */
#define MIN_TAIL 18

enum alphabet {
	UPPER, /* with digits */
	ALNUM,
	BASE64_URL,
	BASE64, /* in either flavor */
	UNRESERVED, /* what a URL need not escape */
	ANY
};

/*
 * A prefix is split where it has something other than a lower-case letter or
 * a digit, so that most bytes of a path or an object name cost no look-up.
 */
struct format {
	char lead[10], mark[22];
	enum alphabet alphabet;
	unsigned char lead_len;
	unsigned char min_body; /* how many bytes must follow the mark */
	bool starts_word; /* or else the prefix turns up in ordinary names */
	unsigned char before; /* bytes of the token in front of the prefix */
};

/* clang-format off */
#define ANYWHERE(lead, mark, min_body, alphabet) \
	{ lead, mark, alphabet, sizeof(lead) - 1, min_body, false, 0 }
#define WORD(lead, mark, min_body, alphabet) \
	{ lead, mark, alphabet, sizeof(lead) - 1, min_body, true, 0 }
#define INSIDE(before, lead, mark, min_body, alphabet) \
	{ lead, mark, alphabet, sizeof(lead) - 1, min_body, false, before }
/* clang-format on */

static const struct format formats[] = {
	/* GitHub */
	ANYWHERE("ghp", "_", 30, ALNUM),
	ANYWHERE("gho", "_", 30, ALNUM),
	ANYWHERE("ghu", "_", 30, ALNUM),
	ANYWHERE("ghr", "_", 30, ALNUM),
	ANYWHERE("ghs", "_", 30, ALNUM),
	ANYWHERE("github", "_pat_", 30, BASE64_URL),
	/* GitLab */
	ANYWHERE("glpat", "-", 20, BASE64_URL),
	ANYWHERE("gloas", "-", 20, BASE64_URL),
	ANYWHERE("gldt", "-", 20, BASE64_URL),
	ANYWHERE("glrt", "-", 20, BASE64_URL),
	ANYWHERE("glrtr", "-", 20, BASE64_URL),
	ANYWHERE("glcbt", "-", 20, BASE64_URL),
	ANYWHERE("glptt", "-", 20, BASE64_URL),
	ANYWHERE("glft", "-", 20, BASE64_URL),
	ANYWHERE("glimt", "-", 20, BASE64_URL),
	ANYWHERE("glagent", "-", 20, BASE64_URL),
	ANYWHERE("glwt", "-", 20, BASE64_URL),
	ANYWHERE("glsoat", "-", 20, BASE64_URL),
	ANYWHERE("glffct", "-", 20, BASE64_URL),
	ANYWHERE("", "GR1348941", 20, BASE64_URL),
	/* Atlassian, Bitbucket and Gitea */
	ANYWHERE("", "ATATT3", 30, BASE64),
	ANYWHERE("", "ATCTT3", 30, BASE64),
	WORD("", "ATBB", 28, ALNUM),
	ANYWHERE("", "BBDC-", 32, BASE64),
	ANYWHERE("gto", "_", 40, ALNUM),
	/* AWS */
	WORD("", "AKIA", 16, UPPER),
	WORD("", "ASIA", 16, UPPER),
	WORD("", "ABSK", 100, BASE64),
	ANYWHERE("bedrock", "-api-key-", 28, BASE64),
	/* Google */
	ANYWHERE("", "AIza", 35, BASE64_URL),
	ANYWHERE("", "GOCSPX-", 20, BASE64_URL),
	ANYWHERE("ya29", ".", 20, BASE64_URL),
	ANYWHERE("ya29", ".c.", 20, BASE64_URL),
	WORD("1", "//0", 40, BASE64_URL),
	/* Azure keys, Azure DevOps and Entra have their marks inside. */
	INSIDE(52, "", "JQQJ99", 18, ALNUM),
	INSIDE(3, "7", "Q~", 31, UNRESERVED),
	INSIDE(3, "8", "Q~", 31, UNRESERVED),
	/* Alibaba Cloud, DigitalOcean, Heroku, OpenShift and Vault */
	WORD("", "LTAI", 20, ALNUM),
	ANYWHERE("dop", "_v1_", 64, ALNUM),
	ANYWHERE("doo", "_v1_", 64, ALNUM),
	ANYWHERE("dor", "_v1_", 64, ALNUM),
	ANYWHERE("", "HRKU-", 30, BASE64_URL),
	ANYWHERE("sha256", "~", 43, BASE64_URL),
	ANYWHERE("hvs", ".", 90, BASE64_URL),
	ANYWHERE("hvb", ".", 90, BASE64_URL),
	/* Slack */
	ANYWHERE("xoxa", "-", 20, BASE64_URL),
	ANYWHERE("xoxb", "-", 20, BASE64_URL),
	ANYWHERE("xoxe", "-", 20, BASE64_URL),
	ANYWHERE("xoxo", "-", 20, BASE64_URL),
	ANYWHERE("xoxp", "-", 20, BASE64_URL),
	ANYWHERE("xoxr", "-", 20, BASE64_URL),
	ANYWHERE("xoxs", "-", 20, BASE64_URL),
	WORD("xapp", "-1-", 30, BASE64_URL),
	ANYWHERE("hooks", ".slack.com/", 40, BASE64),
	/* Registries */
	ANYWHERE("npm", "_", 36, ALNUM),
	ANYWHERE("pypi", "-AgE", 50, BASE64_URL),
	ANYWHERE("rubygems", "_", 48, ALNUM),
	ANYWHERE("dckr", "_pat_", 27, BASE64_URL),
	ANYWHERE("", "AKCp", 69, ALNUM),
	WORD("hf", "_", 34, ALNUM),
	/* Anthropic, OpenAI and Stripe */
	WORD("sk", "-ant-", 80, BASE64_URL),
	WORD("sk", "-proj-", 80, BASE64_URL),
	WORD("sk", "_live_", 24, ALNUM),
	WORD("rk", "_live_", 24, ALNUM),
	/* A JWT starts with a JSON object in base64. */
	WORD("ey", "J", 17, BASE64_URL),
	ANYWHERE("", "PRIVATE KEY-----", 20, ANY),
	ANYWHERE("", "PRIVATE KEY BLOCK--", 20, ANY),
};

static bool is_in(enum alphabet alphabet, char c)
{
	if (alphabet == ANY || isupper(c) || isdigit(c))
		return true;
	return (alphabet >= ALNUM && islower(c)) ||
	       (alphabet >= BASE64_URL && (c == '-' || c == '_')) ||
	       (alphabet == BASE64 && (c == '+' || c == '/')) ||
	       (alphabet == UNRESERVED && (c == '.' || c == '~'));
}

/* A letter that belongs to an escape, as in "\n" or "%3D", ends no word. */
static bool starts_word(const char *text, const char *p)
{
	return p == text || !isalpha(p[-1]) ||
	       (p - text >= 2 && p[-2] == '\\') ||
	       (p - text >= 3 && p[-3] == '%');
}

static bool is_body(const struct format *format, const char *body)
{
	bool upper = false;
	size_t joiners = 0;

	for (size_t i = 0; i < format->min_body; i++) {
		if (!is_in(format->alphabet, body[i]))
			return false;
		upper |= isupper(body[i]);
		joiners += body[i] == '-' || body[i] == '_';
	}
	/* A branch may be about tokens: "glpat-expiry-mail-is-sent-twice". */
	return upper || joiners < 2 || !islower(*body);
}

/* Formats grow, and append checksums and signatures, so take all there is. */
static const char *end_of_token(enum alphabet alphabet, const char *p,
				const char *limit)
{
	if (alphabet < BASE64_URL)
		alphabet = BASE64_URL;
	while (p < limit && (is_in(alphabet, *p) || *p == '=' ||
			     (*p == '.' && limit - p > 1 &&
			      is_in(alphabet, p[1]))))
		p++;
	return p;
}

static const char *match(const struct format *format, const char *text,
			 const char *mark, const char *limit, const char **end)
{
	size_t lead_len = format->lead_len, mark_len;
	const char *start;

	if ((size_t)(mark - text) < lead_len)
		return NULL;
	start = mark - lead_len;
	/* Nearly every try ends here, without a call. */
	if (lead_len ? *start != *format->lead : mark[1] != format->mark[1])
		return NULL;

	mark_len = strlen(format->mark);
	if ((size_t)(limit - mark) < mark_len + format->min_body ||
	    memcmp(start, format->lead, lead_len) ||
	    memcmp(mark, format->mark, mark_len) ||
	    (format->starts_word && !starts_word(text, start)) ||
	    !is_body(format, mark + mark_len))
		return NULL;

	*end = end_of_token(format->alphabet, mark + mark_len, limit);
	return start - text > format->before ? start - format->before : text;
}

static bool may_be_mark(const char *p)
{
	return !islower(*p) && !isdigit(*p) && *p != ' ' &&
	       (*p != '/' || p[1] == '/');
}

const char *tr2_token_find(const char *text, size_t len, const char **end)
{
	for (const char *p = text; text + len - p >= MIN_TAIL; p++) {
		if (!may_be_mark(p))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
			const char *token;

			if (formats[i].mark[0] != *p)
				continue;
			token = match(&formats[i], text, p, text + len, end);
			if (token)
				return token;
		}
	}
	return NULL;
}
