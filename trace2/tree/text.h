#ifndef TR2_TREE_TEXT_H
#define TR2_TREE_TEXT_H

/*
 * JSON text in a buffer of fixed size.
 *
 * A record may have to be written from a signal handler, or because malloc()
 * has failed, which rules out strbuf, json-writer and printf().
 */

struct tr2_text {
	char *buf;
	size_t size, len;
	bool overflow; /* something was left out; the text is not valid JSON */
};

#define TR2_TEXT_INIT(array)                          \
	{                                             \
		.buf = (array), .size = sizeof(array) \
	}

void tr2_text_reset(struct tr2_text *text);
void tr2_text_add_int(struct tr2_text *text, int64_t value);
void tr2_text_add_hex(struct tr2_text *text, uint64_t value, int min_digits);
void tr2_text_add(struct tr2_text *text, const char *bytes, size_t len);
void tr2_text_add_raw(struct tr2_text *text, const char *bytes);

/*
 * The functions that "put" start a value or a member. They write the comma
 * before it, unless it is the first in its array or object, or follows a key.
 * tr2_text_next() does only that, for a value that is then added.
 */
void tr2_text_next(struct tr2_text *text);
void tr2_text_put(struct tr2_text *text, const char *json);
void tr2_text_put_key(struct tr2_text *text, const char *key);
void tr2_text_put_int(struct tr2_text *text, int64_t value);
void tr2_text_put_member(struct tr2_text *text, const char *key, int64_t value);

/*
 * Put the start of an array or object, with its `key` unless that is NULL. If
 * nothing is put into it, tr2_text_close_unless_empty() takes all that back;
 * pass it the mark that is returned here.
 */
size_t tr2_text_open(struct tr2_text *text, const char *key, char bracket);
void tr2_text_close_unless_empty(struct tr2_text *text, size_t mark,
				 char bracket);

/*
 * For a member that a record can do without: take back what was added since the
 * length was `mark`, unless it fitted and has left room to close the record.
 */
void tr2_text_keep_if_room(struct tr2_text *text, size_t mark);

/* Return where the next `len` bytes go, or NULL if they do not fit. */
char *tr2_text_extend(struct tr2_text *text, size_t len);

/*
 * Add the inside of a JSON string for as much of bytes[0..len) as fits into
 * `room` bytes, and return how much that was. Never splits a character.
 */
size_t tr2_text_add_escaped(struct tr2_text *text, const char *bytes,
			    size_t len, size_t room);

/*
 * Likewise with its secrets redacted, up to the offset `limit` in the text.
 * Return whether all of it fitted.
 */
bool tr2_text_add_redacted(struct tr2_text *text, const char *value, size_t len,
			   size_t limit);

/*
 * Add a JSON string with its secrets redacted, cut short to the limit of the
 * format. If `key` is not NULL, `value` is the value of that setting.
 */
void tr2_text_add_string(struct tr2_text *text, const char *key,
			 const char *value);

/* The same, after the comma that is due. */
void tr2_text_put_string(struct tr2_text *text, const char *key,
			 const char *value);

/*
 * Add a JSON array of `first`, unless NULL, and `argv`, in up to `room` bytes.
 */
void tr2_text_add_argv(struct tr2_text *text, const char *first,
		       const char **argv, size_t room);

/*
 * Like vsnprintf(), but a message that is cut short leaves no half of a secret.
 */
__attribute__((format(printf, 3, 0))) const char *
tr2_text_format(char *buf, size_t size, const char *fmt, va_list ap);

void tr2_text_set_redaction(bool enabled);

#endif /* TR2_TREE_TEXT_H */
