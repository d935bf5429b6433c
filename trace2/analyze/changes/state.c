#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/activity.h"
#include "trace2/analyze/cause.h"
#include "trace2/analyze/changes/state.h"
#include "trace2/read/facts.h"

/* clang-format off */
const struct tr2_trait tr2_traits[TR2_TRAIT_NR] = {
	[TR2_TRAIT_COMMIT_GRAPH] = {
		.name = "commit_graph",
		.title = N_("the commit-graph"),
		.cause = "no-commit-graph",
		.words = TR2_LIST("yes", "no", "disabled", "incompatible", "damaged"),
		.is_file = true,
	},
	[TR2_TRAIT_BITMAP] = {
		.name = "bitmap",
		.title = N_("the bitmap"),
		.cause = "no-bitmap",
		.words = TR2_LIST("yes", "no"),
		.is_file = true,
	},
	[TR2_TRAIT_REFS] = {
		.name = "refs",
		.title = N_("refs"),
		.cause = "many-refs",
		.factor = 2,
		.step = 250,
	},
	[TR2_TRAIT_LOOSE_REFS] = {
		.name = "refs_loose",
		.title = N_("loose refs"),
		.cause = "loose-refs",
		.factor = 4,
		.step = 250,
	},
	[TR2_TRAIT_PACKED_REFS] = {
		.name = "packed_refs_bytes",
		.title = N_("the bytes in packed-refs"),
		.cause = "many-refs",
		.factor = 2,
		.step = 50000,
	},
	[TR2_TRAIT_PACKS] = {
		.name = "packs",
		.title = N_("packs"),
		.cause = "many-packs",
		.factor = 3,
		.step = 25,
	},
	[TR2_TRAIT_LOOSE_OBJECTS] = {
		.name = "objects_loose",
		.title = N_("the loose objects that a command reads"),
		.cause = "loose-objects",
		.factor = 4,
		.step = 500,
		.needs_effect = true,
	},
	[TR2_TRAIT_BLOOM_FILTERS] = {
		.name = "bloom_filters",
		.title = N_("the index of changed paths in the commit-graph"),
		.cause = "no-bloom-filters",
		.words = TR2_LIST("yes", "no"),
		.is_file = true,
	},
	[TR2_TRAIT_MULTI_PACK_INDEX] = {
		.name = "multi_pack_index",
		.title = N_("the multi-pack index"),
		.cause = "many-packs",
		.words = TR2_LIST("yes", "no", "disabled", "damaged"),
		.is_file = true,
	},
	[TR2_TRAIT_ALTERNATES] = {
		.name = "alternates",
		.title = N_("alternates"),
		.factor = 2,
		.step = 1,
	},
	[TR2_TRAIT_REF_BACKEND] = {
		.name = "ref_backend",
		.title = N_("the storage of refs"),
		.words = TR2_LIST("reftable", "files"),
	},
	[TR2_TRAIT_SHALLOW] = {
		.name = "shallow",
		.title = N_("being shallow"),
		.words = TR2_LIST("no", "yes"),
	},
	[TR2_TRAIT_PARTIAL] = {
		.name = "partial",
		.title = N_("being a partial clone"),
		.cause = "lazy-fetch",
		.words = TR2_LIST("no", "yes"),
	},
};
/* clang-format on */

/* One process, and where to note what it has seen. */
struct look {
	struct tr2_repo_state *state;
	enum tr2_side side;
	const struct tr2_process *process;
	const void *witness;
};

static void note_word(const struct look *look, enum tr2_trait_id id,
		      enum trace2_fact fact)
{
	struct tr2_trait_seen *seen = &look->state->seen[id][look->side];
	const char *const *words = tr2_traits[id].words;
	const char *word = tr2_facts_text(look->process, fact);

	for (size_t i = 0; word && words[i]; i++) {
		if (strcmp(word, words[i]))
			continue;
		seen->times[i] += seen->times[i] < UINT32_MAX;
		if (!seen->is_known || look->process->node.start_us >= seen->time_us) {
			seen->value = i;
			seen->time_us = look->process->node.start_us;
		}
		seen->is_known = true;
	}
}

/* Return whether it is the largest so far. */
static bool note_number(const struct look *look, enum tr2_trait_id id, int64_t number)
{
	struct tr2_trait_seen *seen = &look->state->seen[id][look->side];

	if (number < 0 || (seen->is_known && number <= seen->value))
		return false;
	seen->value = tr2_min(number, TR2_MAX_SUM / 16);
	seen->witness = look->witness;
	seen->is_known = true;
	return true;
}

static void note_fact(const struct look *look, enum tr2_trait_id id,
		      enum trace2_fact fact)
{
	if (tr2_facts_has(look->process, fact))
		note_number(look, id, tr2_facts_number(look->process, fact));
}

static void note_graph(const struct look *look)
{
	const struct tr2_node *node = &look->process->node;

	/* A shallow request rules a graph out, whatever the repository has. */
	if (!tr2_facts_has(look->process, TRACE2_FACT_COMMIT_GRAPH) ||
	    (tr2_cause_fact_is(node, TRACE2_FACT_COMMIT_GRAPH, "incompatible") &&
	     !tr2_cause_could_use_graph(node)))
		return;
	note_word(look, TR2_TRAIT_COMMIT_GRAPH,
		  tr2_facts_has(look->process, TRACE2_FACT_COMMIT_GRAPH_UNUSED) ?
			  TRACE2_FACT_COMMIT_GRAPH_UNUSED :
			  TRACE2_FACT_COMMIT_GRAPH);
	if (tr2_cause_fact_is(node, TRACE2_FACT_COMMIT_GRAPH, "yes"))
		note_word(look, TR2_TRAIT_BLOOM_FILTERS, TRACE2_FACT_BLOOM_FILTERS);
}

static void note_refs(const struct look *look)
{
	const struct tr2_process *process = look->process;
	int64_t loose = tr2_facts_number(process, TRACE2_FACT_REFS_LOOSE);
	int64_t all = tr2_sum(loose, tr2_facts_number(process, TRACE2_FACT_REFS_PACKED));
	char *kept = look->state->ref_folder[look->side];

	note_word(look, TR2_TRAIT_REF_BACKEND, TRACE2_FACT_REF_BACKEND);
	note_fact(look, TR2_TRAIT_PACKED_REFS, TRACE2_FACT_PACKED_REFS_BYTES);

	/* Upkeep, and the check of new commits, go through the refs several times. */
	if (!all || tr2_cause_in_maintenance(&process->node) ||
	    (tr2_cause_is_named(&process->node, "rev-list") &&
	     tr2_cause_sees_new_commits(&process->node)))
		return;
	note_number(look, TR2_TRAIT_LOOSE_REFS, loose);
	if (note_number(look, TR2_TRAIT_REFS, all)) {
		const char *folder = tr2_facts_text(process, TRACE2_FACT_REF_FOLDER);
		size_t size = sizeof(look->state->ref_folder[0]);

		strlcpy(kept, folder && strlen(folder) < size ? folder : "", size);
	}
}

static void note_objects(const struct look *look)
{
	const struct tr2_process *process = look->process;

	/* Below a push, these facts are about its quarantine. */
	if (tr2_cause_store(&process->node) != process)
		return;
	note_word(look, TR2_TRAIT_BITMAP, TRACE2_FACT_BITMAP);
	note_word(look, TR2_TRAIT_MULTI_PACK_INDEX,
		  tr2_facts_has(process, TRACE2_FACT_MIDX_UNUSED) ?
			  TRACE2_FACT_MIDX_UNUSED :
			  TRACE2_FACT_MULTI_PACK_INDEX);
	note_fact(look, TR2_TRAIT_PACKS, TRACE2_FACT_PACKS);
	note_fact(look, TR2_TRAIT_ALTERNATES, TRACE2_FACT_ALTERNATES);
	note_number(look, TR2_TRAIT_LOOSE_OBJECTS,
		    tr2_facts_number(process, TRACE2_FACT_OBJECTS_LOOSE));
}

void tr2_repo_state_add(struct tr2_repo_state *state, enum tr2_side side,
			const struct tr2_process *process, const void *witness)
{
	const struct look look = { state, side, process, witness };

	if (!process->facts)
		return;
	note_graph(&look);
	note_refs(&look);
	note_objects(&look);
	note_word(&look, TR2_TRAIT_SHALLOW, TRACE2_FACT_SHALLOW);
	note_word(&look, TR2_TRAIT_PARTIAL, TRACE2_FACT_PARTIAL);
}

static double share_of(const struct tr2_trait_seen *seen, size_t word)
{
	double all = 0;

	for (size_t i = 0; i < TR2_TRAIT_MAX_WORDS; i++)
		all += seen->times[i];
	return all ? seen->times[word] / all : 0;
}

static size_t commonest(const struct tr2_trait_seen *seen)
{
	size_t best = 0;

	for (size_t i = 1; i < TR2_TRAIT_MAX_WORDS; i++)
		if (seen->times[i] > seen->times[best])
			best = i;
	return best;
}

/*
 * Of a word, we want what was usual before, and what it is now. But the very
 * last command may have run with a setting of its own, so that needs a second.
 */
int64_t tr2_repo_state_value(const struct tr2_repo_state *state,
			     enum tr2_trait_id id, enum tr2_side side)
{
	const struct tr2_trait_seen *seen = &state->seen[id][side];

	if (tr2_traits[id].words &&
	    (side == TR2_BEFORE ||
	     (seen->times[seen->value] < 2 && share_of(seen, seen->value) < 0.25)))
		return commonest(seen);
	return seen->value;
}

bool tr2_repo_state_is_worse(const struct tr2_repo_state *state, enum tr2_trait_id id)
{
	return tr2_repo_state_value(state, id, TR2_AFTER) >
	       tr2_repo_state_value(state, id, TR2_BEFORE);
}

static bool has_changed(const struct tr2_repo_state *state, enum tr2_trait_id id)
{
	const struct tr2_trait *trait = &tr2_traits[id];
	const struct tr2_trait_seen *seen = state->seen[id];
	int64_t before = tr2_repo_state_value(state, id, TR2_BEFORE);
	int64_t after = tr2_repo_state_value(state, id, TR2_AFTER);

	if (!seen[TR2_BEFORE].is_known || !seen[TR2_AFTER].is_known || before == after)
		return false;

	/* A word that comes and goes on both sides is no news. */
	if (trait->words)
		return share_of(&seen[TR2_AFTER], after) >=
		       (seen[TR2_BEFORE].value == after ? 2 : 4) *
			       share_of(&seen[TR2_BEFORE], after);
	return imaxabs(after - before) >= trait->step &&
	       tr2_max(before, after) >= trait->factor * tr2_min(before, after);
}

static int64_t growth(const struct tr2_repo_state *state, enum tr2_trait_id id)
{
	return state->seen[id][TR2_AFTER].value - state->seen[id][TR2_BEFORE].value;
}

/*
 * Refs are counted as they are listed, and a client may ask for just a few. If
 * neither the loose ones nor packed-refs have changed, only the question has.
 */
static bool refs_were_there(const struct tr2_repo_state *state)
{
	const struct tr2_trait_seen *bytes = state->seen[TR2_TRAIT_PACKED_REFS];
	int64_t more = imaxabs(growth(state, TR2_TRAIT_REFS));

	/* The line of a packed ref has over 50 bytes, but a process may list it twice. */
	return bytes[TR2_BEFORE].value && bytes[TR2_AFTER].value &&
	       imaxabs(growth(state, TR2_TRAIT_LOOSE_REFS)) < more / 2 &&
	       imaxabs(growth(state, TR2_TRAIT_PACKED_REFS)) / 10 < more;
}

unsigned int tr2_repo_state_changes(const struct tr2_repo_state *state, unsigned int ignored)
{
	unsigned int bits = 0;

	for (enum tr2_trait_id id = 0; id < TR2_TRAIT_NR; id++)
		if (!(ignored & TR2_TRAIT_BIT(id)) && has_changed(state, id))
			bits |= TR2_TRAIT_BIT(id);

	if (refs_were_there(state))
		bits &= ~TR2_TRAIT_BIT(TR2_TRAIT_REFS);
	if (bits & (TR2_TRAIT_BIT(TR2_TRAIT_REFS) | TR2_TRAIT_BIT(TR2_TRAIT_LOOSE_REFS) |
		    TR2_TRAIT_BIT(TR2_TRAIT_REF_BACKEND)))
		bits &= ~TR2_TRAIT_BIT(TR2_TRAIT_PACKED_REFS);
	if (bits & TR2_TRAIT_BIT(TR2_TRAIT_REFS))
		bits &= ~TR2_TRAIT_BIT(TR2_TRAIT_LOOSE_REFS);
	return bits;
}
