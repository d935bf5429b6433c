#include "git-compat-util.h"
#include "trace2/tr2_secret.h"
#include "trace2/tr2_secret_name.h"
#include "trace2/tr2_token.h"

/* How far to look for the other end of a password, to stay linear. */
#define MAX_USER_INFO 2048

enum program {
	CURL = 1 << 0,
	PLINK = 1 << 1,
	SSHPASS = 1 << 2
};

/*
 * Options whose names do not give them away, of programs that aliases, hooks
 * and core.sshCommand are known to run. "curl" may also be a repository, so
 * the value has to look the part.
 */
static const struct {
	enum program program;
	char name[16];
	char value_needs;
} password_options[] = {
	{ CURL, "-u", ':' },
	{ CURL, "--user", ':' },
	{ CURL, "-U", ':' },
	{ CURL, "--proxy-user", ':' },
	{ CURL, "-E", ':' },
	{ CURL, "--cert", ':' },
	{ CURL, "--proxy-cert", ':' },
	{ CURL, "-b", '=' },
	{ PLINK, "-pw", '\0' },
	{ SSHPASS, "-p", '\0' },
};

static bool is_name_byte(char c)
{
	return isalnum(c) || tr2_name_is_joiner(c);
}

static bool is_quote(char c)
{
	return c == '\'' || c == '"' || c == '\\';
}

static bool is_variable(const char *name, size_t len)
{
	for (size_t i = 0; i < len; i++)
		if (!isupper(name[i]) && !isdigit(name[i]) && name[i] != '_')
			return false;
	return true;
}

/* As opposed to a path, a sentence or a name that comes with its value. */
static bool is_one_name(const char *name, size_t len)
{
	return !memchr(name, '=', len) && !memchr(name, ' ', len) &&
	       (!memchr(name, '/', len) || memmem(name, len, "://", 3));
}

bool tr2_secret_is_key(const char *key, size_t len)
{
	/* Git's own data has keys like "token" and "response/token". */
	return len &&
	       (memchr(key, '.', len) || memchr(key, '_', len) ||
		is_variable(key, len)) &&
	       is_one_name(key, len) && tr2_name_holds_secret(key, len);
}

/* A word like "fix-token" may be a branch, and "token.c" a file. */
static bool precedes_secret(const struct tr2_secret_command *command,
			    const char *word, size_t len)
{
	if (!len || !is_one_name(word, len))
		return false;
	if (*word == '-') /* "-pw" is two options to Git */
		return len > 3 && tr2_name_holds_secret(word, len);
	if (memchr(word, '.', len))
		return command->config ? tr2_name_holds_secret(word, len) :
					 tr2_name_ends_in_secret(word, len);
	if (memchr(word, '_', len) && is_variable(word, len))
		return tr2_name_holds_secret(word, len);
	return isupper(word[len - 1]) && tr2_name_ends_in_secret(word, len);
}

static void note_word(struct tr2_secret_command *command, const char *word,
		      size_t len)
{
	if (tr2_name_has_suffix(word, len, ".exe"))
		len -= strlen(".exe");
	if (tr2_name_has_suffix(word, len, "curl"))
		command->programs |= CURL;
	else if (tr2_name_has_suffix(word, len, "plink") ||
		 tr2_name_has_suffix(word, len, "putty") ||
		 tr2_name_has_suffix(word, len, "pscp") ||
		 tr2_name_has_suffix(word, len, "psftp"))
		command->programs |= PLINK;
	else if (tr2_name_has_suffix(word, len, "sshpass"))
		command->programs |= SSHPASS;
	else if (len == strlen("config") && !memcmp(word, "config", len))
		command->config = true;
}

/* If one of password_options[] starts at `word`, return where it ends. */
static const char *skip_option(const struct tr2_secret_command *command,
			       const char *word, const char *limit, char *needs)
{
	const char *letter;

	if (!command->programs || word == limit || *word != '-')
		return NULL;
	/* Flags may be bundled in front of it, as in "-sSu". */
	letter = word + 1;
	while (letter < limit && *letter && strchr("#fgGiIkLNqsSv", *letter))
		letter++;

	for (size_t i = 0; i < ARRAY_SIZE(password_options); i++) {
		const char *name = password_options[i].name + 1;
		size_t len = strlen(name), left = limit - letter;

		if (!(command->programs & password_options[i].program) ||
		    left < len || memcmp(letter, name, len) ||
		    (len > 1 && left > len && is_name_byte(letter[len])))
			continue;
		*needs = password_options[i].value_needs;
		return letter + len;
	}
	return NULL;
}

bool tr2_secret_is_argument(struct tr2_secret_command *command, const char *arg,
			    size_t len)
{
	char needs = command->value_needs;
	bool secret = command->value_follows &&
		      (!needs || memchr(arg, needs, len));
	const char *value = skip_option(command, arg, arg + len, &needs);

	command->value_needs = value ? needs : '\0';
	if (value) {
		command->value_follows = value == arg + len;
		if (!command->value_follows)
			secret |= !needs || memchr(arg, needs, len);
	} else {
		command->value_follows = precedes_secret(command, arg, len);
		note_word(command, arg, len);
	}
	return secret;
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

/* As opposed to "hashed" or "repo.git". */
static bool looks_like_host(const char *host, const char *limit)
{
	const char *p = host;

	while (p < limit && is_name_byte(*p))
		p++;
	return memchr(host, '.', p - host) &&
	       !tr2_name_has_suffix(host, p - host, ".git");
}

/*
 * One that follows a slash may start a part of a path, as in "/@hashed/", or
 * end a password in base64. What comes after it tells them apart.
 */
static const char *last_at_sign(const char *word, const char *limit,
				bool may_end_in_slash)
{
	const char *at = NULL;

	for (const char *p = word + 1; p < limit && !isspace(*p); p++)
		if (*p == '@' &&
		    (p[-1] != '/' ||
		     (may_end_in_slash && looks_like_host(p + 1, limit))))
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
	const char *reach = within_reach(url, limit), *authority_end, *at;

	if (url == limit || *url == '/')
		return NULL;
	authority_end = skip_to(url, reach, "/ \t\r\n'");
	/* A token in place of the user has no colon, but no dot either. */
	at = last_at_sign(url, reach,
			  memchr(url, ':', authority_end - url) ||
				  !memchr(url, '.', authority_end - url));
	if (!at && has_password(url, authority_end)) {
		const char *first = memchr(url, '@', reach - url);

		at = first ? last_at_sign(first, reach, true) : NULL;
		if (!at)
			at = first;
	}
	/* Only the slashes of a scheme keep so long a search from recurring. */
	if (!at) {
		at = skip_to(url, url[-1] == '/' ? limit : reach, "@/ \t\r\n");
		if (at == limit || *at != '@')
			return NULL;
	}

	/* The user name may itself be a token, but not one for ssh. */
	if (tr2_name_has_suffix(text, url - text, "ssh://") &&
	    !memchr(url, ':', at - url))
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

/* As opposed to a ref, a path or a word that a message goes on after. */
static bool is_secret_header(const char *name, size_t len, bool spaced)
{
	if ((len > 2 && tolower(*name) == 'x' && name[1] == '-') ||
	    (spaced && memchr(name, '_', len) && is_variable(name, len)))
		return tr2_name_holds_secret(name, len);
	return (isupper(*name) || (spaced && memchr(name, '-', len)) ||
		tr2_name_has_suffix(name, len, "authorization") ||
		tr2_name_has_suffix(name, len, "cookie") ||
		tr2_name_has_suffix(name, len, "password")) &&
	       tr2_name_ends_in_secret(name, len);
}

/* A value may hold spaces and quotes, so there is no telling its end. */
static const char *rest_of(const char *value, const char *limit,
			   const char **end)
{
	while (value < limit && (*value == ' ' || *value == '\t'))
		value++;
	return span(value, limit, end);
}

struct name {
	const char *text;
	size_t len;
	char quote; /* the one that closes it, if any */
	bool in_path;
};

static struct name name_before(const char *text, const char *p)
{
	struct name name = { 0 };

	for (; p > text && is_quote(p[-1]); p--)
		if (p[-1] != '\\')
			name.quote = p[-1];
	for (; p > text && is_name_byte(p[-1]); p--)
		name.len++;
	name.text = p;
	/* "http.<url>/.extraHeader" is no path. */
	name.in_path = p > text && p[-1] == '/' && *p != '.';
	return name;
}

static const char *find_after_equals(const char *text, const char *equals,
				     const char *limit, const char **end)
{
	const char *value = equals + 1;
	bool spaced = equals > text && equals[-1] == ' ';
	struct name name = name_before(text, equals - spaced);

	if (tr2_name_has_suffix(name.text, name.len, "proxy")) {
		const char *reach = within_reach(value, limit);
		const char *at = memchr(value, '@', reach - value);

		if (at &&
		    !memmem(value, skip_to(value, at, " ") - value, "://", 3))
			return find_in_url(text, value, limit, end);
	}
	if (name.in_path ? tr2_name_ends_in_secret(name.text, name.len) :
			   tr2_name_holds_secret(name.text, name.len))
		return rest_of(value, limit, end);
	return NULL;
}

static const char *find_after_colon(const char *text, const char *colon,
				    const char *limit, const char **end)
{
	const char *value = colon + 1;
	struct name name = name_before(text, colon);
	bool secret;

	if (tr2_name_has_suffix(text, colon - text, "credential line"))
		secret = true; /* Git quotes what a helper printed. */
	else if (name.in_path || name.quote == '\'')
		secret = false;
	else if (name.quote)
		secret = tr2_name_holds_secret(name.text, name.len);
	else
		secret = is_secret_header(name.text, name.len,
					  value < limit && *value == ' ');
	return secret ? rest_of(value, skip_to(value, limit, "\n"), end) : NULL;
}

static const char *find_after_space(struct tr2_secret_search *search,
				    const char *space, const char **end)
{
	const char *limit = search->limit, *word = space + 1, *value;
	struct name name = name_before(search->text, space);
	char needs;

	while (word < limit && is_quote(*word))
		word++;
	/* Git's messages put refs and paths in single quotes, and go on. */
	if (*space != '\n' && !name.in_path &&
	    (name.quote != '\'' || *name.text == '-' || word > space + 1) &&
	    (precedes_secret(&search->command, name.text, name.len) ||
	     tr2_name_has_suffix(name.text, name.len, "bearer")))
		return rest_of(space, limit, end);

	note_word(&search->command, name.text, name.len);
	value = skip_option(&search->command, word, limit, &needs);
	if (!value)
		return NULL;
	if (needs && !memchr(value, needs, within_reach(value, limit) - value))
		return NULL;
	while (word > space + 1 && value < limit && is_quote(*value))
		value++;
	return rest_of(value, limit, end);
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
	if (!colon)
		return NULL;
	at = last_at_sign(at - 1, within_reach(at, limit), false);
	if (!at)
		return NULL;

	/* A name or an address, not "HEAD:logo@2x.png" or "a:b@{1}". */
	for (host = at + 1; host < limit && isdigit(*host); host++)
		; /* skip the start of an address */
	if (host == limit || !(host == at + 1 ? isalpha(*host) : *host == '.'))
		return NULL;
	return span(colon + 1, at, end);
}

/* Find the next secret that is known by the text around it. */
static const char *find_marked(struct tr2_secret_search *search,
			       const char **end)
{
	const char *text = search->text, *limit = search->limit;

	for (const char *p = text; p < limit; p++) {
		const char *secret = NULL;

		switch (*p) {
		case ':':
			if (limit - p >= 3 && p[1] == '/' && p[2] == '/') {
				secret = find_in_url(text, p + 3, limit, end);
				search->in_url = true;
			} else if (!search->in_url) {
				secret = find_after_colon(text, p, limit, end);
			}
			break;
		case ' ':
		case '\t':
		case '\n':
			search->in_url = false;
			secret = find_after_space(search, p, end);
			break;
		case '=':
			secret = find_after_equals(text, p, limit, end);
			break;
		case '?':
		case '#':
			if (search->in_url)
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

const char *tr2_secret_next(struct tr2_secret_search *search, const char **end)
{
	const char *secret;

	if (!search->next) {
		search->next = find_marked(search, &search->next_end);
		if (!search->next)
			search->next = search->next_end = search->limit;
	}

	/* Tokens are looked for only in what the other rules would let pass. */
	secret = tr2_token_find(search->done, search->next - search->done, end);
	if (secret) {
		search->done = *end;
		return secret;
	}
	if (search->next == search->limit)
		return NULL;

	secret = search->next;
	search->next = NULL;
	*end = search->text = search->done = search->next_end;
	/* What follows user information is a URL, even with no scheme. */
	if (*end < search->limit && **end == '@')
		search->in_url = true;
	return secret;
}

bool tr2_secret_in_word(const char *word, size_t len)
{
	const char *end;

	return !!tr2_token_find(word, len, &end);
}
