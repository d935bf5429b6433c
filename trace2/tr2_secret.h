#ifndef TR2_SECRET_H
#define TR2_SECRET_H

/*
 * The rules for what must not appear in a trace. They are applied both when
 * a record is written and when another target's log is read.
 *
 * Nothing here allocates, since the text may be the message that memory
 * has run out.
 */

#define TR2_REDACTED "<REDACTED>"

/* What the words of a command line so far mean for those that follow. */
struct tr2_secret_command {
	unsigned programs; /* a bit for each with options of its own */
	bool config; /* a word with a dot is a setting, not a file */
	bool value_follows;
	char value_needs; /* a byte without which that value is harmless */
};

/* A search through one string. Its members are private. */
struct tr2_secret_search {
	const char *text, *limit;
	const char *done; /* the end of the last secret returned */
	const char *next, *next_end; /* one known by the text around it */
	struct tr2_secret_command command;
	bool in_url;
};

/* clang-format off */
#define TR2_SECRET_COMMAND_INIT { 0 }
#define TR2_SECRET_SEARCH_INIT(start, end) \
	{ .text = (start), .limit = (end), .done = (start) }
/* clang-format on */

/*
 * Return the start of the next secret, and set `*end` past it; return NULL if
 * there are no more. A whole search takes linear time.
 *
 * Secrets are well-known tokens, the user information, query and fragment of
 * a URL, and the value of a setting, variable, option or header that is known
 * to hold one.
 */
const char *tr2_secret_next(struct tr2_secret_search *search, const char **end);

/*
 * Whether text that has nothing but letters, digits and "-./_`" holds a
 * secret. This is quicker than a search.
 */
bool tr2_secret_in_word(const char *word, size_t len);

/* Whether the whole value of this setting or variable is a secret. */
bool tr2_secret_is_key(const char *key, size_t len);

/*
 * Whether the whole of `arg` is a secret because of the arguments before it.
 * Call this for each argument of a command line in turn.
 */
bool tr2_secret_is_argument(struct tr2_secret_command *command, const char *arg,
			    size_t len);

#endif /* TR2_SECRET_H */
