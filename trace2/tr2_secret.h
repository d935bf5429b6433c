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

/*
 * Return the start of the first secret in text[0..len), and set `*end` past
 * it; return NULL if there is none. To find the next, search from `*end`.
 *
 * Secrets are the user information, query and fragment of a URL, the value
 * of an HTTP header that carries credentials, and what follows a key or an
 * option for which tr2_secret_is_key() holds.
 */
const char *tr2_secret_find(const char *text, size_t len, const char **end);

/*
 * Whether the whole value of this setting, variable or option is a secret.
 * In a command line that value is the argument after `key`.
 */
bool tr2_secret_is_key(const char *key, size_t len);

#endif /* TR2_SECRET_H */
