#include "unit-test.h"
#include "trace2/tree/sink.h"

#ifndef NO_POSIX_GOODIES

static struct strbuf text = STRBUF_INIT;

/* A sink for `fd`, as if a setting had named it. */
static struct tr2_sink sink_for(int fd)
{
	struct tr2_sink sink = {
		.kind = TR2_SINK_OPEN,
		.fd = fd,
		.inherited_fd = fd,
		.timeout_ms = 10,
	};
	struct stat st;

	cl_must_pass(fstat(fd, &st));
	sink.dev = st.st_dev;
	sink.ino = st.st_ino;
	return sink;
}

static int write_record(struct tr2_sink *sink, size_t len)
{
	int ret;

	strbuf_addchars(&text, 'x', len - 1);
	strbuf_addch(&text, '\n');
	ret = tr2_sink_write(sink, "name", text.buf, text.len) ? errno : 0;
	strbuf_release(&text);
	return ret;
}

static void replaced_descriptor(void)
{
	struct tr2_sink sink = sink_for(xopen("trace", O_WRONLY | O_CREAT,
					      0666));
	int pack = xopen("pack", O_WRONLY | O_CREAT, 0666);

	cl_assert_equal_i(write_record(&sink, 100), 0);
	cl_assert_equal_i(lseek(sink.fd, 0, SEEK_END), 100);
	cl_must_pass(dup2(pack, sink.fd));
	cl_assert_equal_i(write_record(&sink, 100), EBADF);
	cl_assert_equal_i(lseek(pack, 0, SEEK_END), 0);
	close(pack);
	tr2_sink_close(&sink);
}

static void full_pipe(void)
{
	struct tr2_sink sink;
	int fds[2];

	cl_must_pass(pipe(fds));
	sink = sink_for(fds[1]);
	cl_assert_equal_i(write_record(&sink, 4 * 1024 * 1024), ETIMEDOUT);
	close(fds[0]);
	tr2_sink_close(&sink);
}

static void long_record(void)
{
	struct tr2_sink sink;
	int fds[2], lines = 0;
	FILE *in;

	cl_must_pass(pipe(fds));
	sink = sink_for(fds[1]);
	cl_assert_equal_i(write_record(&sink, PIPE_BUF + 1), 0);
	tr2_sink_close(&sink);
	in = xfdopen(fds[0], "r");
	while (strbuf_getwholeline(&text, in, '\n') != EOF) {
		cl_assert(text.len <= PIPE_BUF);
		cl_assert(ends_with(text.buf,
				    ++lines == 2 ? "true}\n" : "false}\n"));
	}
	cl_assert_equal_i(lines, 2);
	fclose(in);
	strbuf_release(&text);
}

#else
#define replaced_descriptor cl_skip
#define full_pipe	    cl_skip
#define long_record	    cl_skip
#endif

void test_trace2_sink__descriptor_of_another_file_is_not_written_to(void)
{
	replaced_descriptor();
}

void test_trace2_sink__record_that_is_not_taken_is_dropped(void)
{
	full_pipe();
}

void test_trace2_sink__pipe_gets_lines_that_it_keeps_whole(void)
{
	long_record();
}
