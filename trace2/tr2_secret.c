#include "git-compat-util.h"
#include "trace2/tr2_secret.h"

/* How far to look for the other end of a password, to stay linear. */
#define MAX_USER_INFO 2048

#define MAX_NAME 20

static bool has_suffix(const char *text, size_t len, const char *suffix)
{
	size_t suffix_len = strlen(suffix);

	return len >= suffix_len && tolower(text[len - suffix_len]) == *suffix &&
	       !strncasecmp(text + len - suffix_len, suffix, suffix_len);
}

static bool is_joiner(char c)
{
	return c == '-' || c == '_' || c == '.';
}

/* Whether `name` ends in one of these, however its words are joined. */
static bool names_secret(const char *name, size_t len)
{
	static const char endings[][MAX_NAME] = {
		"password", "passwd", "passphrase", "smtppass", "sshpass", "token",
		"secret", "apikey", "accesskey", "secretkey", "privatekey",
		"credentials", "extraheader", "authorization", "cookie",
		/* These variables wrap settings, or a server's own tokens. */
		"gitconfigparameters", "hookspayload"
	};
	char tail[MAX_NAME], *start = tail + sizeof(tail);
	size_t stem = len;

	while (stem && isdigit(name[stem - 1]))
		stem--;
	if (stem < len)
		return has_suffix(name, stem, "git_config_value_");

	/* This runs for every word, and most end in none of these letters. */
	if (len < strlen("token") || !strchr("denrsty", tolower(name[len - 1])))
		return false;
	if ((is_joiner(name[len - 5]) && has_suffix(name, len, "pass")) ||
	    (is_joiner(name[len - 4]) && has_suffix(name, len, "pat")))
		return true;

	while (len && start > tail)
		if (!is_joiner(name[--len]))
			*--start = tolower(name[len]);
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (has_suffix(start, tail + sizeof(tail) - start, endings[i]))
			return true;
	return false;
}

bool tr2_secret_is_key(const char *key, size_t len)
{
	/* A word like "token" may be a branch, and "a.b/secret" a path. */
	return len && (*key == '-' || isupper(key[len - 1]) || memchr(key, '.', len)) &&
	       names_secret(key, len) && !memchr(key, '=', len) &&
	       !memchr(key, ' ', len) &&
	       (!memchr(key, '/', len) || memmem(key, len, "://", 3));
}

static const char *skip_to(const char *p, const char *limit, const char *stops)
{
	while (p < limit && !(*p && strchr(stops, *p)))
		p++;
	return p;
}

static const char *within_reach(const char *p, const char *limit)
{
	return limit - p > MAX_USER_INFO ? p + MAX_USER_INFO : limit;
}

static const char *span(const char *start, const char *stop, const char **end)
{
	*end = stop;
	return start < stop ? start : NULL;
}

/* Not one that starts a part of a path, as in "/@hashed/". */
static const char *last_at_sign(const char *word, const char *limit)
{
	const char *at = NULL;

	for (const char *p = word + 1; p < limit && !isspace(*p); p++)
		if (*p == '@' && p[-1] != '/')
			at = p;
	return at;
}

static bool has_password(const char *authority, const char *end)
{
	const char *p = memchr(authority, ':', end - authority);

	if (!p || *authority == '[')
		return false;
	while (++p < end)
		if (!isdigit(*p))
			return true;
	return false; /* that was a port */
}

/*
 * `url` points past the "://". People paste passwords with any character in
 * them. The URL does not work then, which is just when it ends up in an error
 * message. So take all up to the last "@", at the risk of taking the host.
 */
static const char *find_in_url(const char *text, const char *url,
			       const char *limit, const char **end)
{
	const char *reach = within_reach(url, limit), *at;

	if (url == limit || *url == '/')
		return NULL;
	at = last_at_sign(url, reach);
	if (!at && has_password(url, skip_to(url, reach, "/ \t\r\n'")) &&
	    (at = memchr(url, '@', reach - url)))
		at = last_at_sign(at - 1, reach);
	if (!at && (at = skip_to(url, limit, "@/ \t\r\n")) < limit && *at != '@')
		at = limit;
	if (at == limit)
		return NULL;

	/* The user name may itself be a token, but not one for ssh. */
	if (has_suffix(text, url - text, "ssh://") && !memchr(url, ':', at - url))
		return NULL;

	/* That may have been an address in a query, which goes on. */
	if (memchr(url, '?', at - url))
		at = skip_to(at, limit, " \t\r\n");
	return span(url, at, end);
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

/* As opposed to a path or a word that a message goes on after. */
static bool is_header(const char *name, size_t len, const char *value, const char *limit)
{
	return isupper(*name) || has_suffix(name, len, "authorization") ||
	       has_suffix(name, len, "cookie") || has_suffix(name, len, "password") ||
	       (memchr(name, '-', len) && value < limit && *value == ' ');
}

/* Options of programs that aliases and core.sshCommand are known to run. */
static bool takes_password(const char *text, const char *name, size_t len)
{
	if (has_suffix(name, len, "sshpass"))
		return true;
	return ((len == 2 && !memcmp(name, "-u", len)) || has_suffix(name, len, "--user")) &&
	       memmem(text, within_reach(text, name) - text, "curl ", 5);
}

/* `sep` is the "=", ":" or space that may stand between a name and its value. */
static const char *find_after_name(const char *text, const char *sep,
				   const char *limit, const char **end)
{
	const char *name = sep, *value = sep + 1;
	bool quoted, secret;
	size_t len = 0;

	if (*sep == '=' && name > text && name[-1] == ' ')
		name--;
	quoted = *sep != ' ' && name > text && (name[-1] == '\'' || name[-1] == '"');
	for (name -= quoted; name > text && (isalnum(name[-1]) || is_joiner(name[-1])); name--)
		len++;

	if (*sep == '=' && has_suffix(name, len, "proxy") &&
	    !memmem(value, skip_to(value, within_reach(value, limit), " ") - value, "://", 3))
		return find_in_url(text, value, limit, end);

	if (*sep == '=')
		secret = names_secret(name, len);
	else if (*sep == ' ')
		secret = tr2_secret_is_key(name, len) || has_suffix(name, len, "bearer") ||
			 takes_password(text, name, len);
	else if (has_suffix(text, sep - text, "credential line"))
		secret = true; /* Git quotes what a helper printed. */
	else
		secret = names_secret(name, len) && (name == text || name[-1] != '/') &&
			 (quoted ? sep[-1] == '"' : is_header(name, len, value, limit));
	if (!secret)
		return NULL;

	/* A value may hold spaces and quotes, so there is no telling its end. */
	while (value < limit && *value == ' ')
		value++;
	return span(value, *sep == ':' ? skip_to(value, limit, "\n") : limit, end);
}

/* Credentials also come as "user:password@host", with no scheme. */
static const char *find_before_host(const char *text, const char *at,
				    const char *limit, const char **end)
{
	const char *colon = NULL, *host;

	for (const char *p = at; p > text && at - p < MAX_USER_INFO; p--) {
		if (isspace(p[-1]) || p[-1] == '/')
			break;
		if (p[-1] == ':')
			colon = p - 1;
	}
	if (!colon || !(at = last_at_sign(at - 1, within_reach(at, limit))))
		return NULL;

	/* A name or an address, not "HEAD:logo@2x.png" or "a:b@{1}". */
	for (host = at + 1; host < limit && isdigit(*host); host++)
		; /* skip the start of an address */
	if (host == limit || !(host == at + 1 ? isalpha(*host) : *host == '.'))
		return NULL;
	return span(colon + 1, at, end);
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
