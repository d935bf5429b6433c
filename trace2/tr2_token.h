#ifndef TR2_TOKEN_H
#define TR2_TOKEN_H

/*
 * Tokens that are known by a mark their issuer puts into them. This is one
 * part of the rules behind tr2_secret.h.
 */

/*
 * Return the start of the first token in text[0..len), and set `*end` past
 * it; return NULL if there is none.
 */
const char *tr2_token_find(const char *text, size_t len, const char **end);

#endif /* TR2_TOKEN_H */
