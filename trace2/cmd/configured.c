#include "git-compat-util.h"
#include "abspath.h"
#include "dir.h"
#include "gettext.h"
#include "string-list.h"
#include "trace2/cmd/configured.h"
#include "trace2/tr2_sysenv.h"
#include "trace2/tr2_tree_target.h"

struct target_setting {
	const char *key;
	enum tr2_sysenv_variable id;
};

/* The first of these that is on is read. */
static const struct target_setting targets[] = {
	{ "trace2.treeTarget", TR2_SYSENV_TREE },
	{ "trace2.eventTarget", TR2_SYSENV_EVENT },
	{ "trace2.perfTarget", TR2_SYSENV_PERF },
};

static const char *origin_of(const struct target_setting *setting)
{
	const char *variable = tr2_sysenv_display_name(setting->id);
	const char *value = getenv(variable);

	return value && *value ? variable : setting->key;
}

/* The reader takes only gzip, but of the others it says how to unpack them. */
static size_t len_without_compression(const char *name)
{
	static const char *const suffixes[] = { ".gz", ".zst", ".xz", ".bz2", ".lz4" };
	size_t len = strlen(name);

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (strip_suffix_mem(name, &len, suffixes[i]))
			break;
	return len;
}

/* Whether these bytes are a number or a date, like ".1" or "-2026-03-01". */
static bool is_stamp(const char *text, size_t len)
{
	return len >= 2 && strchr(".-_", text[0]) && isdigit(text[1]) &&
	       strspn(text, "0123456789.-_") >= len;
}

/*
 * For the log "trace2.json", these are "trace2.json.1", "trace2.json-20260301"
 * and, by logrotate's "extension", "trace2.1.json"; each may be compressed.
 */
static bool is_rotated(const char *name, const char *log)
{
	const char *extension = strrchr(log, '.');
	size_t len = len_without_compression(name), stem = strlen(log);

	if (len > stem && !strncmp(name, log, stem) && is_stamp(name + stem, len - stem))
		return true;
	if (!extension || !strip_suffix_mem(name, &len, extension))
		return false;
	stem = extension - log;
	return len > stem && !strncmp(name, log, stem) && is_stamp(name + stem, len - stem);
}

static bool is_file(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISREG(st.st_mode);
}

static bool is_empty(const char *path)
{
	struct stat st;

	if (stat(path, &st))
		return errno == ENOENT;
	return S_ISDIR(st.st_mode) ? is_empty_dir(path) : !st.st_size;
}

/* While a file is being compressed, it is there twice, and the copy is not whole. */
static bool is_being_compressed(const char *path)
{
	char *original = xstrndup(path, len_without_compression(path));
	bool ret = strcmp(original, path) && is_file(original);

	free(original);
	return ret;
}

static void add_rotated(struct strvec *paths, const char *target)
{
	const char *log = find_last_dir_sep(target) + 1;
	char *folder = xstrndup(target, log - target);
	struct string_list rotated = STRING_LIST_INIT_DUP;
	DIR *dir = opendir(folder);
	const struct dirent *entry;

	while (dir && (entry = readdir(dir)))
		if (is_rotated(entry->d_name, log))
			string_list_append_nodup(&rotated,
						 xstrfmt("%s%s", folder, entry->d_name));
	string_list_sort(&rotated);
	for (size_t i = 0; i < rotated.nr; i++) {
		const char *path = rotated.items[i].string;

		if (is_file(path) && !is_being_compressed(path))
			strvec_push(paths, path);
	}
	if (dir)
		closedir(dir);
	string_list_clear(&rotated, 0);
	free(folder);
}

/* The live folder, or NULL if there is none that the target does not cover. */
static const char *live_folder(const char *target)
{
	const char *live = tr2_sysenv_get(TR2_SYSENV_TREE_LIVE);

	if (tr2_sysenv_is_off(live) || !is_absolute_path(live) ||
	    dir_inside_of(live, target) >= 0 ||
	    (access(live, F_OK) && is_missing_file_error(errno)))
		return NULL;
	return live;
}

/* The owner of `path`, or else of the folder that keeps us from seeing it. */
static const char *owner_of(const char *path)
{
	char *visible = xstrdup(path), *slash;
	const struct passwd *owner = NULL;
	struct stat st;

	while (stat(visible, &st) && (slash = find_last_dir_sep(visible)))
		*slash = '\0';
	if (*visible && st.st_uid != geteuid())
		owner = getpwuid(st.st_uid);
	free(visible);
	return owner ? owner->pw_name : NULL;
}

static int refuse_unreadable(struct strbuf *message, const char *path,
			     const char *origin, int err)
{
	const char *owner = err == EACCES ? owner_of(path) : NULL;

	strbuf_addf(message, _("cannot read %s (from %s): %s"), path, origin,
		    strerror(err));
	if (owner)
		strbuf_addf(message, _("; run this as its owner, with 'sudo -u %s -H'"),
			    owner);
	return -1;
}

static int refuse_stream(struct strbuf *message, const char *value,
			 const char *origin)
{
	enum tr2_tree_target_kind kind = tr2_tree_target_parse(value).kind;

	if (kind == TR2_TARGET_UNKNOWN)
		strbuf_addf(message,
			    _("%s is '%s', which is no destination; "
			      "see 'git trace2 status'"),
			    origin, value);
	else if (kind == TR2_TARGET_FD || kind == TR2_TARGET_PATH)
		strbuf_addf(message,
			    _("%s is '%s', which keeps no records; name a trace, "
			      "or pipe one in"),
			    origin, value);
	else
		strbuf_addf(message,
			    _("%s is the socket '%s', which keeps no records; name "
			      "the file that 'git trace2 collect -o' writes"),
			    origin, value);
	return -1;
}

static int find_paths(struct tr2_configured *found, const struct target_setting *setting,
		      bool follow)
{
	const char *target = tr2_sysenv_get(setting->id), *origin = origin_of(setting);
	const char *live = NULL;
	struct strbuf *message = &found->message;
	size_t rotated;
	struct stat st;
	bool exists;

	if (tr2_tree_target_parse(target).kind != TR2_TARGET_PATH)
		return refuse_stream(message, target, origin);
	exists = !stat(target, &st);
	if (exists && !S_ISREG(st.st_mode) && !S_ISDIR(st.st_mode))
		return refuse_stream(message, target, origin);
	if (exists ? access(target, R_OK) : errno != ENOENT)
		return refuse_unreadable(message, target, origin, errno);

	/* After a rotation, there is no log until the next Git has ended. */
	if (!follow && !(exists && S_ISDIR(st.st_mode)))
		add_rotated(&found->paths, target);
	rotated = found->paths.nr;
	if (exists || follow)
		strvec_push(&found->paths, target);
	if (!follow && setting->id == TR2_SYSENV_TREE)
		live = live_folder(target);
	if (!follow && !rotated && is_empty(target) && (!live || is_empty(live))) {
		strbuf_addf(message,
			    _("%s (from %s) has no records yet; 'git trace2 status' "
			      "says whether records can arrive"),
			    target, origin);
		return -1;
	}

	strbuf_addf(message, _("Reading %s (from %s)"), target, origin);
	if (rotated)
		strbuf_addf(message,
			    Q_(", %" PRIuMAX " rotated file", ", %" PRIuMAX " rotated files",
			       rotated),
			    (uintmax_t)rotated);
	if (live) {
		strvec_push(&found->paths, live);
		strbuf_addf(message, _(" and the live folder %s"), live);
	}
	return 0;
}

int tr2_configured_find(struct tr2_configured *found, bool follow)
{
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		if (!tr2_sysenv_is_off(tr2_sysenv_get(targets[i].id)))
			return find_paths(found, &targets[i], follow);
	strbuf_addstr(&found->message,
		      _("name a trace, or pipe one in; trace2.treeTarget is not set "
			"for this user"));
	return -1;
}

void tr2_configured_release(struct tr2_configured *found)
{
	strvec_clear(&found->paths);
	strbuf_release(&found->message);
}
