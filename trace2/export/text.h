#ifndef TR2_EXPORT_TEXT_H
#define TR2_EXPORT_TEXT_H

/* Traced text is anybody's: these keep it from meaning anything to a reader. */

struct json_writer;
struct strbuf;

/* Spell out control characters, and those that reorder or break a line. */
void tr2_add_printable(struct strbuf *out, const char *text);

/* The same, and fit for XML text and attributes. */
void tr2_add_xml(struct strbuf *out, const char *text);

/* A member with the arguments as an array, unless `argv` is NULL. */
void tr2_jw_argv(struct json_writer *jw, const char *key, const char **argv);

/*
 * Move a finished value to `out` as a line, escaping the control characters
 * that JSON allows, and release the writer.
 */
void tr2_add_json_line(struct strbuf *out, struct json_writer *jw);

/* Like "12.3 ms", padded on the left to `width`; "-" if negative. */
void tr2_add_duration(struct strbuf *out, int width, int64_t us);

/* Like "2019-04-08 19:16:10 +0000". */
const char *tr2_show_time(int64_t us);

#endif /* TR2_EXPORT_TEXT_H */
