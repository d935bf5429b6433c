#include "git-compat-util.h"
#include "trace2/tr2_secret_name.h"

enum kind {
	ANYWHERE, /* Git folds the case of settings, which hides their words */
	WORD_END, /* too short for that: "dbpass" but not "passive" */
	WHOLE_WORD, /* shorter still: not "compat" */
	HARMLESS /* holds one of the others by accident */
};

struct word {
	char text[24]; /* a space stands for a joiner, or for none */
	enum kind kind;
};

/* Sorted by first byte. Among those, the first to match wins. */
static const struct word words[] = {
	{ ".key", HARMLESS }, /* a file, or any setting at all */
	{ "access key", ANYWHERE },
	{ "api key", ANYWHERE },
	{ "ask pass", HARMLESS },
	{ "authorization", ANYWHERE },
	{ "auth", WORD_END },
	{ "bearer", ANYWHERE },
	{ "bundle creation token", HARMLESS },
	{ "bypass", HARMLESS },
	{ "cache key", HARMLESS },
	{ "compass", HARMLESS },
	{ "cookie", ANYWHERE },
	{ "credentials", ANYWHERE },
	{ "credential", WORD_END },
	{ "creds", WORD_END },
	{ "deploy key", ANYWHERE },
	{ "empty auth", HARMLESS },
	{ "encryption key", ANYWHERE },
	{ "extra header entry", HARMLESS },
	{ "extra header", ANYWHERE },
	{ "git config key", HARMLESS },
	/* These variables wrap settings, or a server's own tokens. */
	{ "git config parameters", ANYWHERE },
	{ "git config value", ANYWHERE },
	{ "gitlab session", ANYWHERE },
	{ "hooks payload", ANYWHERE },
	{ "host key", HARMLESS },
	{ "hotkey", HARMLESS },
	{ "jwt", WORD_END },
	{ "key id", HARMLESS },
	{ "key", WORD_END },
	{ "monkey", HARMLESS },
	{ "oldpwd", HARMLESS },
	{ "passphrase", ANYWHERE },
	{ "passwd", ANYWHERE },
	{ "password", ANYWHERE },
	{ "pass", WORD_END },
	{ "pat", WHOLE_WORD },
	{ "private key", ANYWHERE },
	{ "proactive auth", HARMLESS },
	{ "pub key", HARMLESS },
	{ "public key", HARMLESS },
	{ "pwd", WORD_END },
	{ "pw", WHOLE_WORD },
	{ "save cookies", HARMLESS },
	{ "secretar", HARMLESS },
	{ "secret key", ANYWHERE },
	{ "secret", ANYWHERE },
	{ "single key", HARMLESS },
	{ "smtp auth", HARMLESS },
	{ "smtp pass", ANYWHERE },
	{ "sort key", HARMLESS },
	{ "ssh pass", ANYWHERE },
	{ "ssl client key", HARMLESS },
	{ "ssl key", HARMLESS },
	{ "tokeniz", HARMLESS },
	{ "token", ANYWHERE },
	{ "user signing key", HARMLESS },
};

/* Whether the value tells where a secret is, or how it is used. */
static bool is_about_secret(const char *name, size_t len)
{
	static const char endings[][16] = {
		"authentication", "cmd", "command", "dir", "file", "helper",
		"inurl", "method", "path", "prompts", "protected", "sock",
		"stdin", "type"
	};

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (tr2_name_has_suffix(name, len, endings[i]))
			return true;
	return len > 5 && !memcmp(name, "--no-", 5);
}

static const struct word *first_with(char letter)
{
	size_t low = 0, high = ARRAY_SIZE(words);

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (words[middle].text[0] < letter)
			low = middle + 1;
		else
			high = middle;
	}
	return words + low;
}

/* Return what follows `text` at `p`, or NULL if it is not there. */
static const char *skip_text(const char *p, const char *limit, const char *text)
{
	for (; *text; text++) {
		if (p == limit)
			return NULL;
		if (*text == ' ')
			p += tr2_name_is_joiner(*p);
		else if (tolower(*p++) != *text)
			return NULL;
	}
	return p;
}

/* Words part at what is not a letter, and as in "deployKey" and "PATProd". */
static bool is_boundary(const char *name, const char *p, const char *limit)
{
	if (p == name || p == limit || !isalpha(p[-1]) || !isalpha(*p))
		return true;
	return isupper(*p) &&
	       (islower(p[-1]) || (limit - p > 1 && islower(p[1])));
}

static const struct word *word_at(const char *name, const char *p,
				  const char *limit, const char **end)
{
	const struct word *word, *last = words + ARRAY_SIZE(words);
	char letter = tolower(*p), second;

	/* No word has only one byte, nor a space as its second. */
	if (limit - p < 2)
		return NULL;
	second = tolower(p[1]);
	for (word = first_with(letter); word < last; word++) {
		if (word->text[0] != letter)
			break;
		if (word->text[1] != second)
			continue;
		*end = skip_text(p, limit, word->text);
		if (!*end)
			continue;
		if (word->kind == ANYWHERE || word->kind == HARMLESS)
			return word;
		if (is_boundary(name, *end, limit) &&
		    (word->kind == WORD_END || is_boundary(name, p, limit)))
			return word;
	}
	return NULL;
}

/* Return the last secret word of `name`, and where it starts and ends. */
static const struct word *last_secret_word(const char *name, size_t len,
					   const char **start, const char **end)
{
	const struct word *found = NULL;

	for (const char *p = name; p < name + len;) {
		const char *next;
		const struct word *word = word_at(name, p, name + len, &next);

		if (word && word->kind != HARMLESS) {
			found = word;
			*start = p;
			*end = next;
		}
		p = word ? next : p + 1;
	}
	return found;
}

/*
 * Where a setting has a branch, a path or a URL in its middle, as
 * "branch.fix-token.remote" does, return only the part after that.
 */
static const char *skip_subsection(const char *name, const char *limit)
{
	static const char sections[][20] = {
		"branch.", "credential.", "credentialcache.",
		"credentialstore.", "diff.", "filter.", "hook.", "http.",
		"includeif.", "merge.", "remote.", "submodule.", "trailer.",
		"url."
	};

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		if (!skip_text(name, limit, sections[i]))
			continue;
		while (limit[-1] != '.')
			limit--;
		return limit;
	}
	return name;
}

/* Alone, these are a column of a table and the current directory. */
static bool is_common_name(const char *name, size_t len)
{
	return len == 3 && (!memcmp(name, "key", len) ||
			    !memcmp(name, "PWD", len) ||
			    !memcmp(name, "pwd", len));
}

bool tr2_name_holds_secret(const char *name, size_t len)
{
	const char *limit = name + len, *start, *end;

	if (!last_secret_word(name, len, &start, &end) ||
	    is_about_secret(name, len))
		return false;
	name = skip_subsection(name, limit);
	return last_secret_word(name, limit - name, &start, &end) &&
	       !is_common_name(name, limit - name);
}

bool tr2_name_ends_in_secret(const char *name, size_t len)
{
	const char *start, *end;
	const struct word *word = last_secret_word(name, len, &start, &end);

	if (!word || end != name + len)
		return false;
	/* Alone, a short one is likely a word of a message. */
	return word->kind == ANYWHERE || start > name;
}
