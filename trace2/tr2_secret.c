#include "git-compat-util.h"
#include "trace2/tr2_secret.h"

/* How far to look for the other end of a password, to stay linear. */
#define MAX_USER_INFO 2048

static bool has_suffix(const char *text, size_t len, const char *suffix)
{
	size_t suffix_len = strlen(suffix);

	return len >= suffix_len &&
	       tolower(text[len - suffix_len]) == *suffix &&
	       !strncasecmp(text + len - suffix_len, suffix, suffix_len);
}

static bool is_name_char(char c)
{
	return isalnum(c) || c == '-' || c == '_' || c == '.';
}

static bool names_secret(const char *name, size_t len)
{
	static const char suffixes[][22] = {
		"password", "passwd", "passphrase", "smtppass", "smtp-pass",
		".pass", "_pass", "token", "secret", "apikey", "api_key",
		"api-key", "access_key", "secret_key", "private_key",
		"credentials", "extraheader", "authorization", "cookie",
		/* These variables wrap settings, or a server's own tokens. */
		"git_config_parameters", "_payload"
	};
	size_t stem = len;

	while (stem && isdigit(name[stem - 1]))
		stem--;
	if (stem < len)
		return has_suffix(name, stem, "git_config_value_");

	/* This runs for every word, and most end in none of these letters. */
	if (len < strlen("token") || !strchr("denrsty", tolower(name[len - 1])))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (has_suffix(name, len, suffixes[i]))
			return true;
	return false;
}

bool tr2_secret_is_key(const char *key, size_t len)
{
	if (!names_secret(key, len) || memchr(key, '=', len) ||
	    memchr(key, ' ', len))
		return false;

	/* A bare word, like a branch that is called "token", is not a key. */
	return *key == '-' || memchr(key, '.', len) || memchr(key, '_', len) ||
	       isupper(key[len - 1]);
}

static const char *skip_to(const char *p, const char *limit, const char *stops)
{
	while (p < limit && !(*p && strchr(stops, *p)))
		p++;
	return p;
}

static const char *span(const char *start, const char *stop, const char **end)
{
	*end = stop;
	return start < stop ? start : NULL;
}

static bool is_port(const char *p, const char *limit)
{
	while (p < limit && isdigit(*p))
		p++;
	return p == limit;
}

/* `url` points past the "://". */
static const char *find_in_url(const char *text, const char *url,
			       const char *limit, const char **end)
{
	const char *path = skip_to(url, limit, "/ \t\r\n");
	const char *colon = memchr(url, ':', path - url);
	const char *at = NULL;

	/*
	 * People paste passwords with a slash or a space in them. The URL does
	 * not work then, which is just when it ends up in an error message.
	 */
	if (colon && !memchr(url, '@', path - url) && *url != '[' &&
	    !is_port(colon + 1, path)) {
		size_t rest = limit - path;
		const char *later = memchr(path, '@',
					   rest < MAX_USER_INFO ? rest : MAX_USER_INFO);

		if (later)
			path = skip_to(later, limit, "/ \t\r\n");
	}
	for (const char *p = url; p < path; p++)
		if (*p == '@')
			at = p;

	/* The user name may itself be a token, but not one for ssh. */
	if (at && (memchr(url, ':', at - url) ||
		   !has_suffix(text, url - text, "ssh://")))
		return span(url, at, end);
	return NULL;
}

/* `mark` is a question mark or a hash. */
static const char *find_in_query(const char *mark, const char *limit,
				 const char **end)
{
	const char *stop = skip_to(mark, limit, " \t\r\n");

	while (stop > mark + 1 && strchr("'\":", stop[-1]))
		stop--;
	return span(mark + 1, stop, end);
}

/* `sep` is the "=", ":" or space that may stand between a name and its value. */
static const char *find_after_name(const char *text, const char *sep,
				   const char *limit, const char **end)
{
	const char *name = sep, *name_end = sep, *value = sep + 1;
	bool secret;

	/* Settings are passed on as 'key'='value'. */
	if (*sep == '=' && name > text && name[-1] == '\'')
		name_end = --name;
	while (name > text && is_name_char(name[-1]))
		name--;

	if (*sep == ' ')
		secret = tr2_secret_is_key(name, name_end - name) ||
			 has_suffix(name, name_end - name, "bearer");
	else
		secret = names_secret(name, name_end - name);
	if (!secret)
		return NULL;

	/* A value may hold spaces and quotes, so take the rest of the line. */
	while (value < limit && *value == ' ')
		value++;
	return span(value, skip_to(value, limit, "\n"), end);
}

/* Proxies are often given as "user:password@host", with no scheme. */
static const char *find_before_host(const char *text, const char *at,
				    const char *limit, const char **end)
{
	const char *colon = NULL;

	if (at + 1 == limit || !isalnum(at[1]))
		return NULL;
	for (const char *p = at; p > text && !isspace(p[-1]) && p[-1] != '/'; p--) {
		if (p[-1] == ':')
			colon = p - 1;
		if (at - p > MAX_USER_INFO)
			break;
	}
	return colon ? span(colon + 1, at, end) : NULL;
}

const char *tr2_secret_find(const char *text, size_t len, const char **end)
{
	const char *limit = text + len;
	/* A search that resumes after user information sees no scheme. */
	bool in_url = len && *text == '@';

	for (const char *p = text; p < limit; p++) {
		const char *secret = NULL;

		switch (*p) {
		case ':':
			if (limit - p >= 3 && p[1] == '/' && p[2] == '/') {
				secret = find_in_url(text, p + 3, limit, end);
				in_url = true;
			} else if (!in_url) {
				secret = find_after_name(text, p, limit, end);
			}
			break;
		case ' ':
			in_url = false;
			/* fallthrough */
		case '=':
			secret = find_after_name(text, p, limit, end);
			break;
		case '?':
		case '#':
			if (in_url)
				secret = find_in_query(p, limit, end);
			break;
		case '@':
			secret = find_before_host(text, p, limit, end);
			break;
		}
		if (secret)
			return secret;
	}
	return NULL;
}
