#ifndef TR2_VIEW_SERIES_H
#define TR2_VIEW_SERIES_H

/*
 * A finished series as JSON. There are thousands of totals, so each is an array
 * of numbers, and has its name by the index in a list; web/page/types.js has the layout.
 */

struct strbuf;
struct tr2_series;

/*
 * `keys` names those of the slices, and has NULL for any that is to be left out.
 * Each slice gets at most `limit` names for each key.
 */
void tr2_series_write(struct strbuf *out, const struct tr2_series *series,
		      const char *const *keys, size_t nr_keys, size_t limit);

#endif /* TR2_VIEW_SERIES_H */
