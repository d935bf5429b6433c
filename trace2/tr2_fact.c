#include "git-compat-util.h"
#include "trace.h"
#include "trace2/tr2_fact.h"

/* After a step shorter than this, the next few go untimed. */
#define SHORT_STEP_NS 20000
#define UNTIMED_STEPS 16

/* A sample that took longer was held up, which its neighbours were not. */
#define LONGEST_TYPICAL_NS 200000

/*
 * Atomics wider than a long would need a library on some systems. In these
 * units, 32 bits hold over four minutes.
 */
#define TIME_UNIT_NS 64

#define FEWEST_REFS_OF_NOTE 1024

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

/* From TRACE2_FACT_FIRST_NUMBER on, one more than the value; 0 is unknown. */
static unsigned long numbers[TRACE2_FACT_FIRST_WORD];
static const char *words[TRACE2_FACT_NR];

/* Threads may lose each other's updates, which only shifts the samples. */
static struct {
	unsigned char to_skip, after_next;
} sampling[TRACE2_FACT_FIRST_COUNT];

void trace2_fact_add(enum trace2_fact fact, size_t amount)
{
	if (trace2_facts_wanted)
		ADD(numbers[fact], amount);
}

uint64_t trace2_fact_start(enum trace2_fact fact)
{
	unsigned char to_skip;

	if (!trace2_facts_wanted)
		return 0;
	to_skip = GET(sampling[fact].to_skip);
	if (to_skip) {
		SET(sampling[fact].to_skip, to_skip - 1);
		return 0;
	}

	/* The lowest bit says whether this step stands for others too. */
	to_skip = GET(sampling[fact].after_next);
	SET(sampling[fact].to_skip, to_skip);
	return (getnanotime() & ~UINT64_C(1)) | !!to_skip;
}

void trace2_fact_stop(enum trace2_fact fact, uint64_t started)
{
	uint64_t now, ns;

	if (!started)
		return;
	now = getnanotime();
	ns = now > started ? now - started : 0;
	SET(sampling[fact].after_next, ns < SHORT_STEP_NS ? UNTIMED_STEPS : 0);
	if (started & 1)
		ns += UNTIMED_STEPS *
		      (ns < LONGEST_TYPICAL_NS ? ns : LONGEST_TYPICAL_NS);
	trace2_fact_add(fact, ns / TIME_UNIT_NS);
}

void trace2_fact_number(enum trace2_fact fact, size_t value)
{
	if (trace2_facts_wanted && !GET(numbers[fact]))
		SET(numbers[fact], value + 1);
}

void trace2_fact_word(enum trace2_fact fact, const char *word)
{
	if (trace2_facts_wanted &&
	    (fact == TRACE2_FACT_REQUEST || !GET(words[fact])))
		SET(words[fact], word);
}

void trace2_fact_text(enum trace2_fact fact, const char *text, size_t len)
{
	if (trace2_facts_wanted && text && !GET(words[fact]))
		SET(words[fact], xmemdupz(text, len));
}

void trace2_fact_bool(enum trace2_fact fact, bool value)
{
	trace2_fact_word(fact, value ? "yes" : "no");
}

/* Refs come in order, so the largest folder is the longest run. */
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
	    nr >= GET(numbers[TRACE2_FACT_REF_FOLDER_REFS])) {
		memcpy(longest, run, sizeof(run));
		SET(numbers[TRACE2_FACT_REF_FOLDER_REFS], nr + 1);
		SET(words[TRACE2_FACT_REF_FOLDER], longest);
	}
	SET(taken, false);
}

bool tr2_fact_get(enum trace2_fact fact, uint64_t *number, const char **word)
{
	*word = GET(words[fact]);
	if (fact >= TRACE2_FACT_FIRST_WORD)
		return !!*word;

	*number = GET(numbers[fact]);
	if (fact < TRACE2_FACT_FIRST_COUNT)
		*number = *number * TIME_UNIT_NS / 1000;
	if (!*number)
		return false;
	*number -= fact >= TRACE2_FACT_FIRST_NUMBER;
	return true;
}

void tr2_fact_clear_counts(void)
{
	for (size_t i = 0; i < TRACE2_FACT_FIRST_NUMBER; i++)
		SET(numbers[i], 0);
}
