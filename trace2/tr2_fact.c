#include "git-compat-util.h"
#include "trace.h"
#include "trace2/tr2_fact.h"

/*
 * After a step that took less than 20 microseconds, the next 16 go untimed. The
 * 17th is timed, and counts 17 times.
 */
#define SHORT_STEP_NS 20000
#define UNTIMED_STEPS 16

/*
 * Many steps are started in case they turn out to be of interest, as a search
 * of a pack is if it fails. After this many in a row that were not, stop
 * reading the clock for them.
 */
#define MAX_UNSTOPPED 128

/*
 * If that step takes 5 ms, the process was probably held up just then, and the
 * other 16 were not. Each of them is thus taken to be this long at most.
 */
#define LONGEST_TYPICAL_NS 200000

/*
 * Atomics wider than a pointer would need a library on some systems. In these
 * units, 32 bits hold over four minutes.
 */
#define TIME_UNIT_NS 64

/* A folder with fewer refs is not what makes a listing slow. */
#define FEWEST_REFS_OF_NOTE 1024

/* The lowest bits of the time at which a step started say how it was chosen. */
#define STANDS_FOR_OTHERS UINT64_C(1)
#define NOT_SAMPLED	  UINT64_C(2)
#define HOW_CHOSEN	  (STANDS_FOR_OTHERS | NOT_SAMPLED)

#ifdef __ATOMIC_RELAXED
#define GET(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define SET(variable, value) \
	__atomic_store_n(&(variable), (value), __ATOMIC_RELEASE)
#define ADD(variable, amount) \
	__atomic_fetch_add(&(variable), (amount), __ATOMIC_RELAXED)
#define TAKE(flag) (!__atomic_exchange_n(&(flag), true, __ATOMIC_ACQUIRE))
#else
/* Without these built-ins there is no tree target, and nobody wants facts. */
#define GET(variable)	      (variable)
#define SET(variable, value)  ((variable) = (value))
#define ADD(variable, amount) ((variable) += (amount))
#define TAKE(flag)	      (!(flag))
#endif

bool trace2_facts_wanted;

#define KIND(id, name, kind, combination) TR2_FACT_##kind,
static const unsigned char kinds[TRACE2_FACT_NR] = { TR2_FACTS(KIND) };

/* For TR2_FACT_NUMBER this has the value plus one, so that 0 means "unknown". */
static union {
	uintptr_t number;
	const char *word;
} values[TRACE2_FACT_NR];

/* Threads may lose each other's updates, which only changes the steps timed. */
static struct {
	unsigned char to_skip; /* steps until the next that is timed */
	unsigned char after_next; /* steps to skip after that one */
	unsigned char unstopped; /* starts since the last stop */
} sampling[TRACE2_FACT_NR];

void tr2_fact_add(enum trace2_fact fact, size_t amount)
{
	if (trace2_facts_wanted)
		ADD(values[fact].number, amount);
}

uint64_t tr2_fact_start(enum trace2_fact fact)
{
	unsigned char to_skip, unstopped;

	if (!trace2_facts_wanted)
		return 0;
	unstopped = GET(sampling[fact].unstopped);
	if (unstopped == MAX_UNSTOPPED)
		return 0;
	SET(sampling[fact].unstopped, unstopped + 1);

	to_skip = GET(sampling[fact].to_skip);
	if (to_skip) {
		SET(sampling[fact].to_skip, to_skip - 1);
		return 0;
	}

	to_skip = GET(sampling[fact].after_next);
	SET(sampling[fact].to_skip, to_skip);
	return (getnanotime() & ~HOW_CHOSEN) | (to_skip ? STANDS_FOR_OTHERS : 0);
}

uint64_t tr2_fact_start_exact(void)
{
	return trace2_facts_wanted ? (getnanotime() & ~HOW_CHOSEN) | NOT_SAMPLED : 0;
}

void tr2_fact_stop(enum trace2_fact fact, uint64_t started)
{
	uint64_t now, ns;

	if (!trace2_facts_wanted)
		return;
	SET(sampling[fact].unstopped, 0);
	if (!started)
		return;
	now = getnanotime();
	ns = now > started ? now - started : 0;
	if (!(started & NOT_SAMPLED))
		SET(sampling[fact].after_next, ns < SHORT_STEP_NS ? UNTIMED_STEPS : 0);
	if (started & STANDS_FOR_OTHERS)
		ns += UNTIMED_STEPS *
		      (ns < LONGEST_TYPICAL_NS ? ns : LONGEST_TYPICAL_NS);
	tr2_fact_add(fact, ns / TIME_UNIT_NS);
}

void tr2_fact_number(enum trace2_fact fact, size_t value)
{
	if (trace2_facts_wanted && !GET(values[fact].number))
		SET(values[fact].number, value + 1);
}

void tr2_fact_word(enum trace2_fact fact, const char *word)
{
	if (trace2_facts_wanted &&
	    (kinds[fact] == TR2_FACT_STAGE || !GET(values[fact].word)))
		SET(values[fact].word, word);
}

void tr2_fact_text(enum trace2_fact fact, const char *text, size_t len)
{
	if (trace2_facts_wanted && text && !GET(values[fact].word))
		SET(values[fact].word, xmemdupz(text, len));
}

/*
 * Refs are listed in order, so those of one folder come in a run, and the
 * largest folder is the longest run. If refs number 512 to 4096 all begin with
 * "refs/pull/", that run is taken to have 4096 - 256 of them.
 */
void trace2_fact_ref(const char *refname, size_t position)
{
	static char run[64], longest[sizeof(run)];
	static size_t run_start;
	static bool taken;
	const char *slash = strchr(refname, '/');
	size_t len, nr;

	slash = slash ? strchr(slash + 1, '/') : NULL;
	len = slash ? (size_t)(slash + 1 - refname) : sizeof(run);
	if (!trace2_facts_wanted || len >= sizeof(run) || !TAKE(taken))
		return;

	if (position == TRACE2_FACT_REF_STRIDE || position <= run_start ||
	    strncmp(run, refname, len)) {
		run_start = position - TRACE2_FACT_REF_STRIDE;
		strlcpy(run, refname, len + 1);
	}
	nr = position - run_start;
	if (nr >= FEWEST_REFS_OF_NOTE &&
	    nr >= GET(values[TRACE2_FACT_REF_FOLDER_REFS].number)) {
		memcpy(longest, run, sizeof(run));
		SET(values[TRACE2_FACT_REF_FOLDER_REFS].number, nr + 1);
		SET(values[TRACE2_FACT_REF_FOLDER].word, longest);
	}
	SET(taken, false);
}

/* These are never freed, since a signal handler may be reading a path. */
static struct lender {
	struct lender *next;
	size_t packs, kib, loose;
	bool packs_counted;
	char path[FLEX_ARRAY];
} * lenders;

/* A thread that finds this taken leaves its note out, rather than wait. */
static bool lenders_taken;

static struct lender *find_lender(const char *path)
{
	struct lender *lender = lenders;

	while (lender && strcmp(lender->path, path))
		lender = lender->next;
	if (!lender) {
		int saved_errno = errno;

		FLEX_ALLOC_STR(lender, path, path);
		lender->next = lenders;
		lenders = lender;
		errno = saved_errno;
	}
	return lender;
}

void trace2_fact_lender_packs(const char *path, size_t packs, size_t kib)
{
	static const struct lender *largest, *most_packs;
	static size_t total;
	struct lender *lender;

	if (!trace2_facts_wanted || !TAKE(lenders_taken))
		return;

	/* Git looks for new packs whenever it misses an object. */
	lender = find_lender(path);
	if (lender->packs_counted)
		goto out;
	lender->packs_counted = true;
	lender->packs = packs;
	lender->kib = kib;

	total += packs;
	SET(values[TRACE2_FACT_BORROWED_PACKS].number, total + 1);
	if (!largest || kib > largest->kib) {
		largest = lender;
		SET(values[TRACE2_FACT_LENDER_LARGEST].word, lender->path);
	}
	if (!most_packs || packs > most_packs->packs) {
		most_packs = lender;
		SET(values[TRACE2_FACT_LENDER_PACKS].number, packs + 1);
		if (packs > 1)
			SET(values[TRACE2_FACT_LENDER_OF_PACKS].word, lender->path);
	}
out:
	SET(lenders_taken, false);
}

void trace2_fact_lender_loose(const char *path)
{
	static const struct lender *most_loose;
	struct lender *lender;

	if (!trace2_facts_wanted)
		return;
	trace2_fact_add(TRACE2_FACT_OBJECTS_LOOSE_BORROWED, 1);
	if (!TAKE(lenders_taken))
		return;

	lender = find_lender(path);
	lender->loose++;
	if (!most_loose || lender->loose > most_loose->loose) {
		most_loose = lender;
		SET(values[TRACE2_FACT_LENDER_OF_LOOSE].word, lender->path);
	}
	SET(lenders_taken, false);
}

bool tr2_fact_get(enum trace2_fact fact, uint64_t *number, const char **word)
{
	bool is_word = kinds[fact] == TR2_FACT_TEXT || kinds[fact] == TR2_FACT_STAGE;

	*word = is_word ? GET(values[fact].word) : NULL;
	*number = is_word ? 0 : GET(values[fact].number);
	if (kinds[fact] == TR2_FACT_TIME)
		*number = *number * TIME_UNIT_NS / 1000;
	if (!*word && !*number)
		return false;
	if (kinds[fact] == TR2_FACT_NUMBER)
		(*number)--;
	return true;
}

enum trace2_fact tr2_fact_next(enum trace2_fact fact)
{
	while (fact < TRACE2_FACT_NR && !GET(values[fact].number))
		fact++;
	return fact;
}

void tr2_fact_clear_counts(void)
{
	for (size_t i = 0; i < TRACE2_FACT_NR; i++)
		if (kinds[i] == TR2_FACT_TIME || kinds[i] == TR2_FACT_COUNT)
			SET(values[i].number, 0);
}
