#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/read/facts.h"

/*
 * Facts are combined by searching a list. A command whose every process had new
 * names would make that ever slower, so further names are left out.
 */
#define MAX_COMBINED (TR2_TREE_MAX_FACTS + TR2_TREE_MAX_PARAMS)

#define ROW(id, name, kind, combination) \
	{ name, sizeof(name) - 1, TR2_FACT_##kind, TR2_FACT_##combination },
static const struct fact_row {
	const char *name;
	size_t len;
	enum tr2_fact_kind kind;
	enum tr2_fact_combination combination;
} table[TRACE2_FACT_NR] = { TR2_FACTS(ROW) };

/* Where to find those of the kind TR2_FACT_DATUM. The first that is there counts. */
static const struct {
	const char *datum;
	enum trace2_fact id;
	bool add_up; /* if it was reported several times; else take the last */
} from_data[] = {
	{ "transfer/negotiated-version", TRACE2_FACT_PROTOCOL, false },
	{ "upload-pack/bytes", TRACE2_FACT_BYTES, true },
	{ "index-pack/bytes", TRACE2_FACT_BYTES, true },
	{ "unpack-objects/bytes", TRACE2_FACT_BYTES, true },
};

static bool get_from_data(const struct tr2_process *process, const char *name,
			  struct tr2_fact *fact)
{
	const struct tr2_node *root = &process->node;

	for (size_t i = 0; i < ARRAY_SIZE(from_data); i++) {
		if (!tr2_same_name(name, table[from_data[i].id].name))
			continue;
		for (const struct tr2_node *node = root; node;
		     node = tr2_region_next(node, root)) {
			const struct tr2_datum *datum =
				tr2_datum_find(node->data, from_data[i].datum);

			if (!datum || datum->text || datum->number < 0)
				continue;
			fact->number = from_data[i].add_up && datum->has_sum ?
					       datum->sum :
					       datum->number;
			return true;
		}
	}
	return false;
}

/* Git reports variables and settings alike, but a setting has a dot. */
static bool is_label(const struct tr2_param *param)
{
	return param->value && !strchr(param->key, '.');
}

bool tr2_facts_get(const struct tr2_process *process, const char *name,
		   struct tr2_fact *fact)
{
	const char *variable;

	for (const struct tr2_fact *f = process->facts; f; f = f->next)
		if (tr2_same_name(f->name, name)) {
			*fact = *f;
			return true;
		}

	*fact = (struct tr2_fact){ .name = name };
	if (!skip_prefix(name, TR2_FACT_LABEL_PREFIX, &variable))
		return get_from_data(process, name, fact);
	for (const struct tr2_param *p = process->params; p; p = p->next)
		if (!strcmp(p->key, variable) && is_label(p)) {
			fact->text = p->value;
			return true;
		}
	return false;
}

const char *tr2_facts_name(enum trace2_fact id)
{
	return table[id].name;
}

static bool is_text(enum trace2_fact id)
{
	return table[id].kind == TR2_FACT_TEXT ||
	       table[id].kind == TR2_FACT_STAGE;
}

static bool get_by_id(const struct tr2_process *process, enum trace2_fact id,
		      struct tr2_fact *fact)
{
	const struct fact_row *row = &table[id];
	uint64_t mark = tr2_fact_mark(row->name, row->len);

	/* These are not among the facts of a record. */
	if (row->kind == TR2_FACT_DATUM || id == TRACE2_FACT_CORRELATION_ID)
		return tr2_facts_get(process, row->name, fact);
	if (!(process->fact_marks & mark))
		return false;
	for (const struct tr2_fact *f = process->facts; f; f = f->next)
		if (f->mark == mark && !strcmp(f->name, row->name)) {
			*fact = *f;
			return true;
		}
	return false;
}

const char *tr2_facts_text(const struct tr2_process *process, enum trace2_fact id)
{
	struct tr2_fact fact;

	if (!is_text(id))
		BUG("the fact '%s' is a number", table[id].name);
	return get_by_id(process, id, &fact) ? fact.text : NULL;
}

int64_t tr2_facts_number(const struct tr2_process *process, enum trace2_fact id)
{
	struct tr2_fact fact;

	if (is_text(id))
		BUG("the fact '%s' is a text", table[id].name);
	return get_by_id(process, id, &fact) ? fact.number : 0;
}

bool tr2_facts_has(const struct tr2_process *process, enum trace2_fact id)
{
	struct tr2_fact fact;

	return get_by_id(process, id, &fact) &&
	       !!fact.text == is_text(id);
}

/* Whether the record has this name ahead of `before`, or at all if that is NULL. */
static bool is_recorded(const struct tr2_process *process, const char *name,
			const struct tr2_fact *before)
{
	for (const struct tr2_fact *f = process->facts; f != before; f = f->next)
		if (!strcmp(f->name, name))
			return true;
	return false;
}

void tr2_facts_each(const struct tr2_process *process, tr2_facts_fn *fn,
		    void *data)
{
	struct strbuf name = STRBUF_INIT;
	struct tr2_fact fact;
	size_t nr = 0;

	for (const struct tr2_fact *f = process->facts; f; f = f->next)
		if (!is_recorded(process, f->name, f))
			fn(f, data);

	for (const struct fact_row *row = table; row < table + TRACE2_FACT_NR;
	     row++)
		if (row->kind == TR2_FACT_DATUM &&
		    !is_recorded(process, row->name, NULL) &&
		    tr2_facts_get(process, row->name, &fact))
			fn(&fact, data);

	for (const struct tr2_param *p = process->params;
	     p && nr++ < TR2_TREE_MAX_PARAMS; p = p->next) {
		if (!is_label(p))
			continue;
		strbuf_reset(&name);
		strbuf_addf(&name, TR2_FACT_LABEL_PREFIX "%s", p->key);
		if (tr2_facts_get(process, name.buf, &fact) &&
		    fact.text == p->value)
			fn(&fact, data);
	}
	strbuf_release(&name);
}

static enum tr2_fact_combination combination_of(const struct tr2_fact *fact)
{
	for (size_t i = 0; !fact->text && i < ARRAY_SIZE(table); i++)
		if (*table[i].name == *fact->name &&
		    !strcmp(table[i].name, fact->name))
			return table[i].combination;
	return TR2_FACT_FIRST;
}

bool tr2_fact_is_work(const struct tr2_fact *fact)
{
	return combination_of(fact) == TR2_FACT_SUM;
}

void tr2_fact_combine(struct tr2_fact *into, const struct tr2_fact *later)
{
	switch (combination_of(into)) {
	case TR2_FACT_SUM:
		into->number = tr2_sum(into->number, later->number);
		break;
	case TR2_FACT_MAX:
		into->number = tr2_max(into->number, later->number);
		break;
	case TR2_FACT_FIRST:
		break;
	}
}

bool tr2_facts_get_below(const struct tr2_process *root, const char *name,
			 struct tr2_fact *fact)
{
	bool found = false;

	for (const struct tr2_node *node = &root->node; node;
	     node = tr2_node_next(node, &root->node)) {
		struct tr2_fact later;

		if (node->kind != TR2_NODE_PROCESS ||
		    !tr2_facts_get(node->process, name, found ? &later : fact))
			continue;
		if (found)
			tr2_fact_combine(fact, &later);
		found = true;
		if (fact->text)
			break;
	}
	return found;
}

struct combined {
	struct tr2_fact facts[MAX_COMBINED];
	size_t nr;
};

static void combine_one(const struct tr2_fact *fact, void *data)
{
	struct combined *all = data;

	for (size_t i = 0; i < all->nr; i++)
		if (!strcmp(all->facts[i].name, fact->name)) {
			tr2_fact_combine(&all->facts[i], fact);
			return;
		}
	if (all->nr == MAX_COMBINED)
		return;
	all->facts[all->nr] = *fact;
	all->facts[all->nr++].name = xstrdup(fact->name);
}

void tr2_facts_each_below(const struct tr2_process *root, tr2_facts_fn *fn,
			  void *data)
{
	struct combined all;

	all.nr = 0;
	for (const struct tr2_node *node = &root->node; node;
	     node = tr2_node_next(node, &root->node))
		if (node->kind == TR2_NODE_PROCESS)
			tr2_facts_each(node->process, combine_one, &all);
	for (size_t i = 0; i < all.nr; i++) {
		fn(&all.facts[i], data);
		free((char *)all.facts[i].name);
	}
}

bool tr2_facts_repo_is_checked(const struct tr2_process *process)
{
	/* The writer began to note the owner when it began to check. */
	return tr2_facts_has(process, TRACE2_FACT_OWNER);
}

const char *tr2_facts_git_dir_option(const char **argv)
{
	const char *value = NULL;

	if (!*argv)
		return NULL;
	for (argv++; *argv && **argv == '-'; argv++) {
		if (!tr2_facts_option_takes_value(*argv))
			skip_prefix(*argv, "--git-dir=", &value);
		else if (!*++argv)
			break;
		else if (!strcmp(argv[-1], "--git-dir"))
			value = *argv;
	}
	return value;
}

bool tr2_facts_option_takes_value(const char *option)
{
	static const char *const options[] = {
		"-C",
		"-c",
		"--attr-source",
		"--config-env",
		"--git-dir",
		"--namespace",
		"--shallow-file",
		"--work-tree",
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (!strcmp(option, options[i]))
			return true;
	return false;
}

/*
 * Whether `repo` is right for a relative --git-dir: it is that directory, as in
 * the record of a bare repository, or the work tree that has it as ".git".
 */
static bool leads_into(const char *repo, const char *git_dir)
{
	size_t len;

	skip_prefix(git_dir, "./", &git_dir);
	if (!strcmp(git_dir, ".git") || !strcmp(git_dir, "."))
		return true;
	return strip_suffix(repo, git_dir, &len) && len && repo[len - 1] == '/';
}

const char *tr2_facts_own_repo(const struct tr2_process *process)
{
	if (!process->repo || tr2_facts_repo_is_checked(process))
		return process->repo;

	/* Children that stay in the same folder inherit the option. */
	for (const struct tr2_node *up = &process->node; up; up = up->parent) {
		const char *git_dir;

		if (up->kind != TR2_NODE_PROCESS)
			continue;
		if (!up->process->repo ||
		    strcmp(up->process->repo, process->repo))
			break;
		git_dir = up->process->git_dir;
		if (git_dir && *git_dir == '/')
			return git_dir;
		if (git_dir)
			return leads_into(process->repo, git_dir) ?
				       process->repo :
				       NULL;
	}
	return process->repo;
}

const char *tr2_facts_repo(const struct tr2_process *root)
{
	for (const struct tr2_node *node = &root->node; node;
	     node = tr2_node_next(node, &root->node)) {
		const char *repo = node->kind == TR2_NODE_PROCESS ?
					   tr2_facts_own_repo(node->process) :
					   NULL;

		if (repo)
			return repo;
	}
	return NULL;
}
