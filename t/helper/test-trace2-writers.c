#include "test-tool.h"
#include "strbuf.h"
#include "string-list.h"
#include "unix-socket.h"

/*
 * test-tool trace2-writers <socket> <writers> <rounds> <trace>
 *
 * Each writer sends the records of <trace> <rounds> times, under new sids, and
 * as the tree target does: each over a connection of its own.
 */

#if defined(NO_UNIX_SOCKETS) || defined(NO_POSIX_GOODIES)

int cmd__trace2_writers(int argc UNUSED, const char **argv UNUSED)
{
	die("this needs Unix sockets and fork()");
}

#else

static void write_records(const char *path, const struct string_list *records,
			  int writer, int round)
{
	static const char key[] = "\"sid\":\"";
	struct strbuf line = STRBUF_INIT;

	for (size_t i = 0; i < records->nr; i++) {
		const char *record = records->items[i].string,
			   *sid = strstr(record, key);
		int fd;

		if (!sid)
			continue;
		sid += strlen(key);
		strbuf_reset(&line);
		strbuf_add(&line, record, sid - record);
		strbuf_addf(&line, "request-%d-%d/", writer, round);
		strbuf_addstr(&line, sid);
		strbuf_addch(&line, '\n');
		fd = unix_stream_connect(path, 1);
		if (fd < 0 || write_in_full(fd, line.buf, line.len) < 0)
			die_errno("unable to write to '%s'", path);
		close(fd);
	}
	strbuf_release(&line);
}

int cmd__trace2_writers(int argc, const char **argv)
{
	struct string_list records = STRING_LIST_INIT_NODUP;
	struct strbuf trace = STRBUF_INIT;
	int writers, rounds, status, ret = 0;

	if (argc != 5 || strtol_i(argv[2], 10, &writers) ||
	    strtol_i(argv[3], 10, &rounds))
		usage("test-tool trace2-writers <socket> <writers> <rounds> <trace>");
	if (strbuf_read_file(&trace, argv[4], 0) < 0)
		die_errno("unable to read '%s'", argv[4]);
	string_list_split_in_place(&records, trace.buf, "\n", -1);

	for (int writer = 0; writer < writers; writer++) {
		pid_t pid = fork();

		if (pid < 0)
			die_errno("unable to fork");
		if (pid)
			continue;
		for (int round = 0; round < rounds; round++)
			write_records(argv[1], &records, writer, round);
		_exit(0);
	}
	while (waitpid(-1, &status, 0) > 0)
		ret |= !!status;

	string_list_clear(&records, 0);
	strbuf_release(&trace);
	return ret;
}

#endif
