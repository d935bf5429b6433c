#define USE_THE_REPOSITORY_VARIABLE

#include "git-compat-util.h"
#include "config.h"
#include "repository.h"
#include "trace2/tr2_tree_format.h"
#include "trace2/tr2_tree_target.h"
#include "trace2/tree/lock.h"
#include "trace2/tree/state.h"
#include "trace2/tree/tuning.h"

#if TR2_HAVE_TREE_TARGET

#define SLOW_US	    100000
#define MAX_KEY	    64
#define MAX_DIGITS  12
#define OTHER_VALUE "(set)"

/*
 * A line for each section, with its names, both in the order of the alphabet. A
 * star stands for any ending, and a subsection plays no part. A section that has
 * a secret, as "receive" has the seed of its nonces, must list its names one by
 * one.
 */
static const char keys[] =
	"am threeway\n"
	"apply *\n"
	"bitmappseudomerge *\n"
	"blame ignorerevsfile\n"
	"branch sort\n"
	"checkout threshold* workers\n"
	"commit gpgsign verbose\n"
	"commitgraph *\n"
	"core abbrev alternaterefs* attributesfile autocrlf big* checkstat"
	" commitgraph compression delta* eol excludesfile filesref* fsmonitor"
	" fsync* gitproxy hookspath ignorecase ignorestat loose* multi*"
	" packed* preload* safecrlf sparse* splitindex sshcommand trustctime"
	" untracked* usereplace* warnambig*\n"
	"credential helper\n"
	"diff algorithm auto* cachetextconv colormoved* command context"
	" external ignoresub* indent* orderfile rename* submodule textconv"
	" wordregex xfuncname\n"
	"extensions partialclone refstorage\n"
	"fastimport *\n"
	"feature *\n"
	"fetch all bundleuri fsckobjects negotiation* parallel prune*"
	" recurse* showforced* unpacklimit write*\n"
	"filter clean process smudge\n"
	"format pretty\n"
	"fsck skiplist\n"
	"gc *\n"
	"gpg format program\n"
	"grep ext* patterntype threads\n"
	"hook jobs parallel\n"
	"http lowspeed* max* minsessions postbuffer proxy retryafter"
	" sslbackend version\n"
	"index *\n"
	"lfs concurrent*\n"
	"log decorate diffmerges exclude* follow initial* mailmap showsig*\n"
	"mailmap *\n"
	"maintenance auto* batchsize enabled split* strategy\n"
	"merge conflictstyle dir* driver rename* renormalize stat verifysig*\n"
	"notes displayref\n"
	"pack *\n"
	"protocol version\n"
	"push followtags gpgsign negotiate recurse* usebitmaps\n"
	"rebase backend forkpoint\n"
	"receive autogc fsckobjects hiderefs keepalive maxinput* unpacklimit"
	" updateserver*\n"
	"reftable *\n"
	"remote mirror negotiation* partial* promisor proxy tagopt\n"
	"repack *\n"
	"rerere enabled\n"
	"sparse *\n"
	"splitindex *\n"
	"status ahead* rename* showuntracked* submodule*\n"
	"submodule fetch* ignore recurse\n"
	"tag gpgsign sort\n"
	"tar command\n"
	"transfer bundleuri fsckobjects hiderefs unpacklimit\n"
	"uploadpack *\n";

/*
 * The only values that are given, but for numbers. A token may look like any
 * other word, but it is none of these.
 */
static const char words[] =
	"--no-tags --tags added all always apply auto basic batch blocks"
	" change check combined committed conflict consecutive copies copy"
	" crlf default dense-combined diff diff3 dimmed-zebra dirty error"
	" extended false files first-parent fix fixed fsync full gc geometric"
	" gnutls histogram http/1.1 http/2 if-asked incremental input keep lf"
	" log merge minimal multi myers native never no none noop normal now"
	" nowarn objects off on on-demand only openpgp openssl patience perl"
	" plain reference reftable remerge schannel separate short single"
	" skipping ssh true untracked warn writeout-only x509 yes zdiff3 zebra\n";

static const struct config_set *lent;

/* What was in a configuration when it was taken back from a slow process. */
static char noted_buf[4096];
static struct tr2_text noted;

/* Find `name` among the sorted words from `list` to the end of that line. */
static bool is_listed(const char *list, const char *name)
{
	for (; *list <= tolower(*name); list++) {
		const char *rest = name;

		for (; *rest && *list > ' ' && *list == tolower(*rest); rest++)
			list++;
		if (*list == '*' || (*list <= ' ' && !*rest))
			return true;
		while (*list > ' ')
			list++;
		if (*list == '\n')
			break;
	}
	return false;
}

static const char *names_in_section(const char *section, size_t len)
{
	for (const char *line = keys; *line && *line <= *section;
	     line = strchr(line, '\n') + 1)
		if (*line == *section && !strncmp(line, section, len) &&
		    line[len] == ' ')
			return line + len + 1;
	return NULL;
}

static bool is_number(const char *value)
{
	size_t digits;

	value += *value == '-';
	digits = strspn(value, "0123456789");
	value += digits;
	return digits && digits <= MAX_DIGITS &&
	       (!*value || (strchr("kmgKMG", *value) && !value[1]));
}

static const char *value_to_show(const char *value)
{
	if (!value)
		return "true";
	if (!*value)
		return "false";
	return is_number(value) || is_listed(words, value) ? value : OTHER_VALUE;
}

/* `key` is in the form in which Git keeps it, with a section in lower case. */
static void add_setting(const char *key, const char *value)
{
	const char *dot = strchr(key, '.'), *name = strrchr(key, '.'), *names;
	size_t section_len, mark = noted.len;
	char buf[MAX_KEY];
	struct tr2_text shown = TR2_TEXT_INIT(buf);

	if (!dot)
		return;
	section_len = dot - key;
	names = names_in_section(key, section_len);
	if (!names || !is_listed(names, name + 1))
		return;

	tr2_text_add(&shown, key, section_len);
	if (name != dot)
		tr2_text_add_raw(&shown, ".*");
	tr2_text_add(&shown, name, strlen(name) + 1);
	if (shown.overflow)
		return;

	tr2_text_put_string(&noted, NULL, buf);
	if (noted.overflow ||
	    memmem(noted.buf, mark, noted.buf + mark + (mark > 1),
		   noted.len - mark - (mark > 1))) {
		/* A later value has taken the place of this one. */
		noted.len = mark;
	} else {
		tr2_text_add_raw(&noted, ":");
		tr2_text_add_string(&noted, NULL, value_to_show(value));
	}
	tr2_text_keep_if_room(&noted, mark);
}

static void note_settings(const struct config_set *set)
{
	noted.buf = noted_buf;
	noted.size = sizeof(noted_buf);
	tr2_text_reset(&noted);
	tr2_text_add_raw(&noted, "{");
	for (size_t i = set->list.nr; i--;) {
		const struct configset_list_item *item = &set->list.items[i];

		add_setting(item->e->key,
			    item->e->value_list.items[item->value_index].string);
	}
	tr2_text_close_unless_empty(&noted, 0, '}');
}

void tr2_tuning_lend(const struct repository *repo)
{
	if (tr2_self.record.unix_origin && repo == the_repository)
		__atomic_store_n(&lent, repo->config, __ATOMIC_RELEASE);
}

void tr2_tuning_take_back(const struct config_set *set)
{
	bool locked;

	if (set != __atomic_load_n(&lent, __ATOMIC_ACQUIRE))
		return;

	/* "git clone" and "git push -u" write configuration as their last step. */
	locked = tr2_lock_acquire();
	if (locked && tr2_self_elapsed() >= SLOW_US)
		note_settings(set);
	__atomic_store_n(&lent, NULL, __ATOMIC_RELAXED);
	if (locked)
		tr2_lock_release();
}

void tr2_tuning_write(struct tr2_text *out, bool failed)
{
	const struct config_set *set = __atomic_load_n(&lent, __ATOMIC_ACQUIRE);
	size_t mark = out->len;

	if (out->overflow || (!failed && tr2_self.record.end < SLOW_US))
		return;
	if (set)
		note_settings(set);
	if (!noted.len)
		return;
	tr2_text_put_key(out, TR2_TREE_KEY_SETTINGS);
	tr2_text_add(out, noted.buf, noted.len);
	tr2_text_keep_if_room(out, mark);
}

#else

void tr2_tuning_lend(const struct repository *repo UNUSED)
{
}

void tr2_tuning_take_back(const struct config_set *set UNUSED)
{
}

#endif /* TR2_HAVE_TREE_TARGET */
