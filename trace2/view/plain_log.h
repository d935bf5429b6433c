#ifndef TR2_VIEW_PLAIN_LOG_H
#define TR2_VIEW_PLAIN_LOG_H

/* What "explain" and "show" say of a log that makes no tree. */

struct strbuf;
struct tr2_plain_log;

/* Add the log called `name` to `answers`, which holds those before it. */
void tr2_plain_log_write(struct strbuf *answers, const struct tr2_plain_log *log,
			 const char *name, bool json);

/*
 * Add the answers to the output about the other inputs. With `json` that is one
 * object, which gains the member "plain_logs".
 */
void tr2_plain_log_append(struct strbuf *out, const struct strbuf *answers,
			  bool json);

#endif /* TR2_VIEW_PLAIN_LOG_H */
