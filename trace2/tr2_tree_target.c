#include "git-compat-util.h"
#include "abspath.h"
#include "trace2/tr2_sysenv.h"
#include "trace2/tr2_tree_target.h"

/* The descriptor that `value` stands for, or -1. */
static int parse_fd(const char *value)
{
	const char *number;
	int fd;

	if (!strcmp(value, "1") || !strcasecmp(value, "true") ||
	    !strcmp(value, "/dev/stderr"))
		return STDERR_FILENO;
	if (isdigit(value[0]) && !value[1])
		return value[0] - '0';
	if (!strcmp(value, "/dev/stdout"))
		return STDOUT_FILENO;
	if ((skip_prefix(value, "/dev/fd/", &number) ||
	     skip_prefix(value, "/proc/self/fd/", &number)) &&
	    !strtol_i(number, 10, &fd))
		return fd;
	return -1;
}

static enum tr2_tree_target_kind parse_socket(const char **path MAYBE_UNUSED)
{
#ifndef NO_UNIX_SOCKETS
	enum tr2_tree_target_kind kind = TR2_TARGET_SOCKET;
	struct sockaddr_un address;

	if (!skip_prefix(*path, "af_unix:", path))
		return TR2_TARGET_UNKNOWN;
	if (skip_prefix(*path, "stream:", path))
		kind = TR2_TARGET_STREAM;
	else if (skip_prefix(*path, "dgram:", path))
		kind = TR2_TARGET_DATAGRAM;
	if (is_absolute_path(*path) && strlen(*path) < sizeof(address.sun_path))
		return kind;
#endif
	return TR2_TARGET_UNKNOWN;
}

struct tr2_tree_target tr2_tree_target_parse(const char *value)
{
	struct tr2_tree_target target = { .fd = -1, .path = value };

	if (tr2_sysenv_is_off(value))
		return target;
	target.fd = parse_fd(value);
	if (target.fd >= 0)
		target.kind = TR2_TARGET_FD;
	else if (is_absolute_path(value))
		target.kind = TR2_TARGET_PATH;
	else
		target.kind = parse_socket(&target.path);
	return target;
}
