#ifndef TR2_EXPORT_TEXT_H
#define TR2_EXPORT_TEXT_H

/* Traced text is anybody's: these keep it from meaning anything to a reader. */

struct json_writer;
struct strbuf;
struct tr2_process;
struct tr2_traceparent;

/* Spell out control characters, and those that reorder or break a line. */
void tr2_add_printable(struct strbuf *out, const char *text);

/* The same, and fit for XML text and attributes. */
void tr2_add_xml(struct strbuf *out, const char *text);

/* Each of these adds a member to an object, unless its value is NULL. */
void tr2_jw_string(struct json_writer *jw, const char *key, const char *value);
void tr2_jw_argv(struct json_writer *jw, const char *key, const char **argv);
void tr2_jw_traceparent(struct json_writer *jw, const char *key,
			const struct tr2_traceparent *value);

/* A member that is an object of numbers. */
void tr2_jw_table(struct json_writer *jw, const char *key,
		  const char *const *names, const int64_t *values, size_t nr);

/* The member "dropped", if the process had to leave anything out. */
void tr2_jw_dropped(struct json_writer *jw, const struct tr2_process *process);

/* Add compact JSON, escaping the control characters that it allows. */
void tr2_add_json(struct strbuf *out, const char *json);

/* The same for a finished value, as a line. Release the writer. */
void tr2_add_json_line(struct strbuf *out, struct json_writer *jw);

/* Like "12.3 ms", padded on the left to `width`; "-" if negative. */
void tr2_add_duration(struct strbuf *out, int width, int64_t us);

/* Like "2019-04-08 19:16:10 +0000". */
const char *tr2_show_time(int64_t us);

#endif /* TR2_EXPORT_TEXT_H */
