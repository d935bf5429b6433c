#ifndef TR2_SECRET_NAME_H
#define TR2_SECRET_NAME_H

/*
 * Whether the name of a setting, variable, option or header says that its
 * value is a secret. This is one part of the rules behind tr2_secret.h.
 */

/* For what is known to be such a name: a secret word anywhere counts. */
bool tr2_name_holds_secret(const char *name, size_t len);

/* For what may as well be a ref or a file: only the last word counts. */
bool tr2_name_ends_in_secret(const char *name, size_t len);

/* strncasecmp() would depend on the locale. `suffix` is in lower case. */
static inline bool tr2_name_has_suffix(const char *name, size_t len,
				       const char *suffix)
{
	size_t suffix_len = strlen(suffix);

	if (len < suffix_len)
		return false;
	for (name += len - suffix_len; *suffix; name++, suffix++)
		if (tolower(*name) != *suffix)
			return false;
	return true;
}

static inline bool tr2_name_is_joiner(char c)
{
	return c == '-' || c == '_' || c == '.';
}

#endif /* TR2_SECRET_NAME_H */
