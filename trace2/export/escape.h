#ifndef TR2_EXPORT_ESCAPE_H
#define TR2_EXPORT_ESCAPE_H

/* Traced text is anybody's: these keep it from meaning anything to a reader. */

struct strbuf;

/* Spell out control characters, and those that reorder or break a line. */
void tr2_escape_text(struct strbuf *out, const char *text);

/* The same, and fit for XML text and attributes. */
void tr2_escape_xml(struct strbuf *out, const char *text);

/* Add compact JSON, escaping the control characters that it allows. */
void tr2_escape_json(struct strbuf *out, const char *json);

/*
 * Make the JSON in `out`, from `start` on, fit for a <script> element. Without
 * a "<", no text in it can end the element or open a comment.
 */
void tr2_escape_json_in_html(struct strbuf *out, size_t start);

#endif /* TR2_EXPORT_ESCAPE_H */
