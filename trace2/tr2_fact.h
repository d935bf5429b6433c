#ifndef TR2_FACT_H
#define TR2_FACT_H

#include "trace2/tr2_fact_table.h"

/*
 * Facts say why a command took as long as it did: how much work it had, in
 * what state it met the repository, and what it was asked for.
 *
 * Trace2's counters will not do. Facts are noted in the innermost loops, where
 * looking up the thread for each would be too slow, and there are too many to
 * add to every event log. So they are plain variables, which a target that
 * wants them reads when it writes.
 *
 * Note only what the caller knows already: a fact must cause no I/O. Any thread
 * may call these, and errno is kept. tr2_fact_table.h lists the facts. Name one
 * by its constant: a call with a fact of the wrong kind does not compile.
 */

/* Set by a target before there are threads. Until then nothing is noted. */
extern bool trace2_facts_wanted;

#define trace2_fact_add(fact, amount) \
	tr2_fact_add(TR2_FACT_AS(COUNT, fact), (amount))

/*
 * Add the time between the two calls; without the second, add nothing. Pass to
 * the second what the first has returned.
 *
 * Reading the clock would slow very short steps down, so of those only some are
 * timed, and stand for the others. After a long run of starts without a stop,
 * none is timed until there is a stop again.
 */
#define trace2_fact_start(fact) tr2_fact_start(TR2_FACT_AS(TIME, fact))
#define trace2_fact_stop(fact, started) \
	tr2_fact_stop(TR2_FACT_AS(TIME, fact), (started))

/*
 * Start a step that is timed in any case. This is for steps that are few, or
 * so unequal that one cannot stand for another, like listing a folder.
 */
#define trace2_fact_start_exact(fact) \
	((void)TR2_FACT_AS(TIME, fact), tr2_fact_start_exact())

/*
 * The first value stays, as a later one is likely to be about a submodule; only
 * a stage moves on. A word must be a constant. A text is copied.
 */
#define trace2_fact_number(fact, value) \
	tr2_fact_number(TR2_FACT_AS(NUMBER, fact), (value))
#define trace2_fact_word(fact, word) \
	tr2_fact_word(TR2_FACT_AS_EITHER(TEXT, STAGE, fact), (word))
#define trace2_fact_text(fact, text, len) \
	tr2_fact_text(TR2_FACT_AS(TEXT, fact), (text), (len))
#define trace2_fact_bool(fact, value) \
	trace2_fact_word(fact, (value) ? "yes" : "no")

/*
 * To find the folder with the most refs, call this for refs number 256, 512 and
 * so on of an iteration, with that number as `position`.
 */
#define TRACE2_FACT_REF_STRIDE 256
void trace2_fact_ref(const char *refname, size_t position);

/*
 * A lender is an alternate, and `path` is its object folder. The first call
 * says how many of its packs are in no multi-pack index, and how large it is;
 * the second, that a loose object was read from it. They add up the totals, and
 * note which lender has the most of each.
 */
void trace2_fact_lender_packs(const char *path, size_t packs, size_t kib);
void trace2_fact_lender_loose(const char *path);

/*
 * For targets, which may be in a signal handler. Return false if the fact was
 * not noted. Otherwise `word` is NULL if it is a number.
 */
bool tr2_fact_get(enum trace2_fact fact, uint64_t *number, const char **word);

/* The first fact from `fact` on that may have been noted, or TRACE2_FACT_NR. */
enum trace2_fact tr2_fact_next(enum trace2_fact fact);

/* Count from zero again, as after a fork. */
void tr2_fact_clear_counts(void);

/* The rest is for the macros above. */

#define TR2_FACT_KIND(id, name, kind, combination) \
	TRACE2_FACT_##id##_KIND = TR2_FACT_##kind,
enum { TR2_FACTS(TR2_FACT_KIND) };

/* These stand for `fact`, but do not compile if it is of another kind. */
#define TR2_FACT_IS(kind, fact) ((int)fact##_KIND == (int)TR2_FACT_##kind)
#define TR2_FACT_AS(kind, fact) \
	((void)BUILD_ASSERT_OR_ZERO(TR2_FACT_IS(kind, fact)), (fact))
#define TR2_FACT_AS_EITHER(a, b, fact)                      \
	((void)BUILD_ASSERT_OR_ZERO(TR2_FACT_IS(a, fact) || \
				    TR2_FACT_IS(b, fact)),  \
	 (fact))

void tr2_fact_add(enum trace2_fact fact, size_t amount);
uint64_t tr2_fact_start(enum trace2_fact fact);
uint64_t tr2_fact_start_exact(void);
void tr2_fact_stop(enum trace2_fact fact, uint64_t started);
void tr2_fact_number(enum trace2_fact fact, size_t value);
void tr2_fact_word(enum trace2_fact fact, const char *word);
void tr2_fact_text(enum trace2_fact fact, const char *text, size_t len);

#endif /* TR2_FACT_H */
