#ifndef TR2_VIEW_REPORT_H
#define TR2_VIEW_REPORT_H

/* The table of a finished summary. */

struct json_writer;
struct strbuf;
struct tr2_summary_row;
struct tr2_summary;

/* What a report can be sorted by: a column, or the name. -1 if unknown. */
int tr2_report_sort_key(const char *name);

/* Reorders the rows of `summary`. A `limit` on their number may be 0. */
void tr2_report_write(struct strbuf *out, struct tr2_summary *summary,
		      int sort_key, size_t limit, bool json);

/* End a line of text with the name of `row`. */
void tr2_report_add_name(struct strbuf *out, const struct tr2_summary_row *row,
			 bool with_command);

/* Begin the object for `row` in an array, with the members that name it. */
void tr2_report_begin_row(struct json_writer *jw,
			  const struct tr2_summary_row *row);

/* Add the member "outcomes", from an array with a count for each. */
void tr2_report_add_outcomes(struct json_writer *jw, const int64_t *outcomes);

#endif /* TR2_VIEW_REPORT_H */
