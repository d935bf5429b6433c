#include "git-compat-util.h"
#include "abspath.h"
#include "dir.h"
#include "gettext.h"
#include "quote.h"
#include "strbuf.h"
#include "trace2/cmd/probe.h"
#include "trace2/export/escape.h"
#include "trace2/tr2_tree_format.h"
#include "trace2/tr2_tree_target.h"

void tr2_probe_say(const char *topic, const char *finding, const char *cure)
{
	struct strbuf text = STRBUF_INIT;

	strbuf_addf(&text, "%s: ", topic);
	tr2_escape_text(&text, finding);
	if (cure) {
		strbuf_addstr(&text, "\n    ");
		tr2_escape_text(&text, cure);
	}
	puts(text.buf);
	strbuf_release(&text);
}

#if !TR2_HAVE_TREE_TARGET

bool tr2_probe_target(const char *value UNUSED, const char *live UNUSED)
{
	tr2_probe_say(_("error"), _("this platform has no tree target"), NULL);
	return false;
}

bool tr2_probe_live(const char *path UNUSED)
{
	return false;
}

#else

#include "compat/nonblock.h"

/* The cure is `command` and then `path`, quoted for the shell. */
static void report(const char *topic, const char *path, const char *finding,
		   const char *command)
{
	char *text = xstrfmt("%s: %s", path, finding);
	struct strbuf cure = STRBUF_INIT;

	if (command) {
		strbuf_addf(&cure, "%s ", command);
		sq_quote_buf_pretty(&cure, path);
	}
	tr2_probe_say(topic, text, command ? cure.buf : NULL);
	strbuf_release(&cure);
	free(text);
}

static bool fail(const char *path, const char *finding, const char *command)
{
	report(_("error"), path, finding, command);
	return false;
}

/* `command` needs root, and takes the user that is to have the path. */
static bool fail_for_user(const char *path, const char *finding,
			  const char *command)
{
	char *line = xstrfmt("sudo %s %" PRIuMAX, command,
			     (uintmax_t)geteuid());

	fail(path, finding, line);
	if (!geteuid())
		report(_("warning"), path,
		       _("that gives it to root; in place of 0, name the user that runs Git"),
		       NULL);
	free(line);
	return false;
}

/* Do not advise to take it from a user for whom it may well be working. */
static bool fail_for_permission(const char *path)
{
	struct stat st;

	if (stat(path, &st))
		return fail(path, strerror(EACCES), "namei -l");
	if (st.st_uid == geteuid())
		return fail(path, strerror(EACCES), "chmod u+rwX");
	if (st.st_uid)
		return fail(path,
			    _("it belongs to another user; run this as the one that runs Git"),
			    "ls -ld");
	return fail_for_user(path, strerror(EACCES), "chown");
}

static bool has_space(const char *path)
{
	struct statvfs fs;

	if (statvfs(path, &fs) || !fs.f_blocks ||
	    (geteuid() ? fs.f_bavail : fs.f_bfree))
		return true;
	return fail(path, _("the file system is full"), "df -h");
}

/* All is well for root, but it is seldom root that runs a server's Git. */
static void warn_if_only_for_root(const char *path, const struct stat *st)
{
	if (!geteuid() && !st->st_uid && !(st->st_mode & (S_IWGRP | S_IWOTH)))
		report(_("warning"), path,
		       _("only root can write to it; run this as the user that runs Git"),
		       NULL);
}

static bool probe_folder(const char *path)
{
	char *discard = xstrfmt("%s/%s", path, TR2_TREE_DISCARD);
	char *trial = xstrfmt("%s/.status-XXXXXX", path);
	int fd = git_mkstemp_mode(trial, 0600);
	bool works = fd >= 0;
	struct stat st;

	if (works) {
		close(fd);
		unlink(trial);
	} else if (errno == ENOENT) {
		fail_for_user(path,
			      _("the folder does not exist, and Git makes none"),
			      "install -d -m 700 -o");
	} else if (errno == EACCES) {
		fail_for_permission(path);
	} else {
		fail(path, strerror(errno), "ls -ld");
	}
	if (works && file_exists(discard))
		works = fail(discard,
			     _("the folder has been full; take its files, and then remove this one"),
			     "rm");
	if (works && !stat(path, &st))
		warn_if_only_for_root(path, &st);
	free(discard);
	free(trial);
	return works && has_space(path);
}

static bool probe_path(const char *path)
{
	int fd = open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY);
	struct stat st;
	char *folder;
	bool works;

	if (fd >= 0) {
		if (!fstat(fd, &st) && S_ISREG(st.st_mode))
			warn_if_only_for_root(path, &st);
		close(fd);
		return !S_ISREG(st.st_mode) || has_space(path);
	}

	switch (errno) {
	case EISDIR:
		return probe_folder(path);
	case ENXIO:
		if (!stat(path, &st) && S_ISSOCK(st.st_mode))
			return fail(path,
				    _("this is a socket, so put 'af_unix:' in front"),
				    NULL);
		return fail(path, _("nobody reads this FIFO"), NULL);
	case EACCES:
		if (file_exists(path))
			return fail_for_permission(path);
		/* fallthrough */
	case ENOENT:
		folder = xmemdupz(path, strrchr(path, '/') - path + 1);
		works = probe_folder(folder);
		free(folder);
		return works;
	default:
		return fail(path, strerror(errno), "ls -ld");
	}
}

/* Return 0, or why not. */
static int try_to_connect(const char *path MAYBE_UNUSED, int type MAYBE_UNUSED)
{
#ifndef NO_UNIX_SOCKETS
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, type, 0), err = 0;

	strlcpy(address.sun_path, path, sizeof(address.sun_path));
	if (fd < 0 || enable_pipe_nonblock(fd) ||
	    connect(fd, (struct sockaddr *)&address, sizeof(address)))
		err = errno;
	if (fd >= 0)
		close(fd);
	return err;
#else
	return ENOSYS;
#endif
}

static bool fail_for_collector(const struct tr2_tree_target *target,
			       const char *live)
{
	struct strbuf command = STRBUF_INIT;

	strbuf_addstr(&command, "git trace2 collect -o kept.trace");
	if (live) {
		strbuf_addstr(&command, " --live ");
		sq_quote_buf_pretty(&command, live);
	}
	strbuf_addstr(&command, target->kind == TR2_TARGET_DATAGRAM ?
					" --datagram-socket" :
					" --socket");
	fail(target->path, _("nobody listens there; start the collector"),
	     command.buf);
	strbuf_release(&command);
	return false;
}

static bool probe_socket(const struct tr2_tree_target *target, const char *live)
{
	const char *path = target->path;
	int err = EPROTOTYPE;

	if (target->kind != TR2_TARGET_DATAGRAM)
		err = try_to_connect(path, SOCK_STREAM);
	if (target->kind != TR2_TARGET_STREAM && err == EPROTOTYPE)
		err = try_to_connect(path, SOCK_DGRAM);

	switch (err) {
	case 0:
		return true;
	case ENOENT:
	case ECONNREFUSED:
		return fail_for_collector(target, live);
	case EAGAIN:
		return fail(path,
			    _("the collector takes no connections; restart it"),
			    NULL);
	case EACCES:
		return fail(path,
			    _("permission denied; run the collector as this user, or give it a --socket-mode"),
			    "namei -l");
	case EPROTOTYPE:
		return fail(path,
			    _("the socket is of the other type; leave out 'stream:' or 'dgram:'"),
			    NULL);
	default:
		return fail(path, strerror(err), NULL);
	}
}

bool tr2_probe_target(const char *value, const char *live)
{
	struct tr2_tree_target target = tr2_tree_target_parse(value);
	int flags;

	switch (target.kind) {
	case TR2_TARGET_OFF:
		return false;
	case TR2_TARGET_UNKNOWN:
		return fail(value,
			    _("this is no destination; give an absolute path, or 'af_unix:' and one"),
			    NULL);
	case TR2_TARGET_FD:
		flags = fcntl(target.fd, F_GETFL);
		return (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY) ||
		       fail(value, _("that descriptor is not open for writing"),
			    NULL);
	case TR2_TARGET_PATH:
		return probe_path(target.path);
	default:
		return probe_socket(&target, live);
	}
}

/* A running process holds a lock on its file. A collector waits 5 minutes. */
static bool is_left_over(const char *path)
{
	struct flock lock = { .l_type = F_RDLCK, .l_whence = SEEK_SET };
	int fd = open_nofollow(path, O_RDONLY | O_NONBLOCK);
	struct stat st;
	bool left;

	if (fd < 0)
		return false;
	left = !fstat(fd, &st) && S_ISREG(st.st_mode) &&
	       time(NULL) - st.st_mtime > 10 * 60 &&
	       !fcntl(fd, F_GETLK, &lock) && lock.l_type == F_UNLCK;
	close(fd);
	return left;
}

/* Under a server that cancels with SIGKILL, these soon fill the folder. */
static void warn_of_left_over_files(const char *folder)
{
	struct strbuf text = STRBUF_INIT;
	DIR *dir = opendir(folder);
	struct dirent *entry;
	int count = 0;

	if (!dir)
		return;
	while ((entry = readdir_skip_dot_and_dotdot(dir))) {
		strbuf_reset(&text);
		strbuf_addf(&text, "%s/%s", folder, entry->d_name);
		count += is_left_over(text.buf);
	}
	closedir(dir);

	strbuf_reset(&text);
	strbuf_addf(&text,
		    Q_("%d file of a dead process is left, and no collector takes it",
		       "%d files of dead processes are left, and no collector takes them",
		       count),
		    count);
	if (count)
		report(_("warning"), folder, text.buf,
		       "git trace2 collect --once -o kept.trace --live");
	strbuf_release(&text);
}

bool tr2_probe_live(const char *path)
{
	struct stat st;

	if (!is_absolute_path(path))
		return fail(path, _("the live folder must be an absolute path"),
			    NULL);
	if (!probe_folder(path))
		return false;
	if (!stat(path, &st) && (st.st_mode & S_IROTH) &&
	    (st.st_mode & S_IXOTH))
		report(_("warning"), path,
		       _("every user can read the command lines in it"),
		       "chmod o=");
	warn_of_left_over_files(path);
	return true;
}

#endif /* TR2_HAVE_TREE_TARGET */
