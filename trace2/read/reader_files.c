#include "git-compat-util.h"
#include "dir.h"
#include "gettext.h"
#include "git-zlib.h"
#include "string-list.h"
#include "trace2/read/source.h"

/* Holds any status file whole, and stays in the CPU's cache. */
#define BUFFER_SIZE (2 * TR2_TREE_MAX_STATUS)

#define MAX_FOLDER_DEPTH 32

enum encoding { ENCODING_UNKNOWN,
		ENCODING_UTF8,
		ENCODING_UTF16LE,
		ENCODING_UTF16BE };

struct input {
	struct tr2_source *source;
	enum encoding encoding;
	struct strbuf undecoded, decoded;
	bool gzip, in_member;
	git_zstream zlib;
};

static void fail(struct tr2_reader *reader, const char *name,
		 const char *message)
{
	reader->stitcher.stats.bad_sources++;
	tr2_reader_problem(reader, name, 0, message);
}

/* PowerShell writes UTF-16, with a byte-order mark unless it appends. */
static enum encoding detect_encoding(const char *bytes, size_t len)
{
	if (len >= 2 &&
	    (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "{\0", 2)))
		return ENCODING_UTF16LE;
	if (len >= 2 &&
	    (!memcmp(bytes, "\xfe\xff", 2) || !memcmp(bytes, "\0{", 2)))
		return ENCODING_UTF16BE;
	return ENCODING_UTF8;
}

static uint32_t unit_at(const struct input *input, size_t offset)
{
	const unsigned char *p = (unsigned char *)input->undecoded.buf + offset;

	return input->encoding == ENCODING_UTF16LE ? p[0] | p[1] << 8 :
						     p[1] | p[0] << 8;
}

static void decode(struct input *input, const char *bytes, size_t len)
{
	size_t i;

	if (!input->encoding && len)
		input->encoding = detect_encoding(bytes, len);
	if (input->encoding <= ENCODING_UTF8) {
		tr2_source_feed(input->source, bytes, len);
		return;
	}

	strbuf_add(&input->undecoded, bytes, len);
	strbuf_reset(&input->decoded);
	for (i = 0; i + 2 <= input->undecoded.len; i += 2) {
		uint32_t c = unit_at(input, i);

		if (c >> 10 == 0x36) {
			if (i + 4 > input->undecoded.len)
				break;
			if (unit_at(input, i + 2) >> 10 == 0x37) {
				i += 2;
				c = 0x10000 + ((c & 0x3ff) << 10 |
					       (unit_at(input, i) & 0x3ff));
			}
		}
		tr2_json_add_code_point(&input->decoded, c);
	}
	strbuf_remove(&input->undecoded, 0, i);
	tr2_source_feed(input->source, input->decoded.buf, input->decoded.len);
}

/* "cat a.gz b.gz" is one file with two members. */
static int inflate_bytes(struct input *input, char *bytes, size_t len)
{
	char *out = bytes + BUFFER_SIZE;
	git_zstream *zlib = &input->zlib;
	int status;

	do {
		if (!input->in_member) {
			memset(zlib, 0, sizeof(*zlib));
			git_inflate_init_gzip_only(zlib);
			input->in_member = true;
		}
		zlib->next_in = (unsigned char *)bytes;
		zlib->avail_in = len;
		zlib->next_out = (unsigned char *)out;
		zlib->avail_out = BUFFER_SIZE;
		status = git_inflate(zlib, Z_NO_FLUSH);
		bytes += len - zlib->avail_in;
		len = zlib->avail_in;
		decode(input, out, BUFFER_SIZE - zlib->avail_out);

		if (status == Z_STREAM_END) {
			git_inflate_end(zlib);
			input->in_member = false;
		} else if (status != Z_OK && status != Z_BUF_ERROR) {
			return -1;
		}
	} while (len || (input->in_member && !zlib->avail_out));
	return 0;
}

static bool is_locked(int fd MAYBE_UNUSED)
{
#ifdef F_GETLK
	struct flock lock = { .l_type = F_RDLCK, .l_whence = SEEK_SET };

	return !fcntl(fd, F_GETLK, &lock) && lock.l_type != F_UNLCK;
#else
	return false;
#endif
}

/* Its process rewrites a status file in place: wait for it to hold still. */
static ssize_t reread_status(int fd, char *buffer, ssize_t len)
{
	char *again = buffer + BUFFER_SIZE;

	for (int tries = 0; tries < 20; tries++) {
		ssize_t new_len = xpread(fd, again, BUFFER_SIZE, 0);

		if (new_len <= 0 ||
		    (new_len == len && !memcmp(buffer, again, len)))
			break;
		len = new_len;
		memcpy(buffer, again, len);
	}
	return len;
}

static const char *explain_content(const struct tr2_source *source)
{
	switch (source->content) {
	case TR2_CONTENT_PERF_LOG:
		return _("this is a GIT_TRACE2_PERF log, which cannot be read; "
			 "set GIT_TRACE2_EVENT or GIT_TRACE2_TREE instead");
	case TR2_CONTENT_NORMAL_LOG:
		return _("this is a GIT_TRACE2 log, which cannot be read; "
			 "set GIT_TRACE2_EVENT or GIT_TRACE2_TREE instead");
	default:
		return _("this is not a trace; give a file that GIT_TRACE2_EVENT or "
			 "GIT_TRACE2_TREE has written, plain or gzipped");
	}
}

static int read_fd(struct tr2_reader *reader, int fd, const char *name)
{
	const struct tr2_reader_options *options = &reader->stitcher.options;
	struct tr2_source *source = tr2_source_open(reader, name);
	struct input input = { .source = source,
			       .undecoded = STRBUF_INIT,
			       .decoded = STRBUF_INIT };
	const char *problem = NULL;
	char *buffer = reader->buffer;
	ssize_t len = read_in_full(fd, buffer, BUFFER_SIZE);
	bool is_empty = !len;

	input.gzip = len >= 2 && !memcmp(buffer, "\x1f\x8b", 2);
	if (len > 0 && len <= TR2_TREE_MAX_STATUS && is_locked(fd)) {
		source->locked = true;
		len = reread_status(fd, buffer, len);
	}
	while (len > 0) {
		if (!input.gzip)
			decode(&input, buffer, len);
		else if (inflate_bytes(&input, buffer, len) < 0)
			break;
		if (options->progress_fn)
			options->progress_fn(reader->stitcher.stats.bytes,
					     options->data);
		len = len < BUFFER_SIZE ? 0 :
					  read_in_full(fd, buffer, BUFFER_SIZE);
	}
	if (len < 0)
		problem = strerror(errno);
	tr2_source_end_line(source);

	if (input.in_member) {
		git_inflate_end(&input.zlib);
		if (!problem)
			problem = _("the gzip stream is damaged or cut short");
	}
	if (!problem && !is_empty && source->content != TR2_CONTENT_TRACE &&
	    (source->content || !reader->stitcher.by_start))
		problem = explain_content(source);
	if (problem)
		fail(reader, name, problem);
	strbuf_release(&input.undecoded);
	strbuf_release(&input.decoded);
	tr2_source_close(source);
	return len < 0 ? -1 : 0;
}

static int read_path(struct tr2_reader *reader, struct strbuf *path, int depth);

/* Files are named by their sids, so in order of name parents come first. */
static int read_folder(struct tr2_reader *reader, struct strbuf *path,
		       int depth)
{
	struct string_list names = STRING_LIST_INIT_DUP;
	DIR *dir = opendir(path->buf);
	bool by_start = reader->stitcher.by_start;
	struct dirent *entry;
	size_t len;
	int ret = 0;

	if (!dir) {
		fail(reader, path->buf, strerror(errno));
		return -1;
	}
	while ((entry = readdir(dir)))
		if (entry->d_name[0] != '.')
			string_list_append(&names, entry->d_name);
	closedir(dir);
	string_list_sort(&names);

	strbuf_complete(path, '/');
	len = path->len;
	reader->stitcher.by_start = true;
	for (size_t i = 0; i < names.nr; i++) {
		strbuf_setlen(path, len);
		strbuf_addstr(path, names.items[i].string);
		ret |= read_path(reader, path, depth + 1);
	}
	reader->stitcher.by_start = by_start;
	string_list_clear(&names, 0);
	return ret;
}

static int read_path(struct tr2_reader *reader, struct strbuf *path, int depth)
{
	struct stat st;
	int fd = -1, ret;

	if (!(depth ? lstat(path->buf, &st) : stat(path->buf, &st))) {
		if (S_ISDIR(st.st_mode) && depth < MAX_FOLDER_DEPTH)
			return read_folder(reader, path, depth);

		/*
		 * Within a folder, follow no link in a circle and open no pipe.
		 */
		if (depth && !S_ISREG(st.st_mode) &&
		    (stat(path->buf, &st) || !S_ISREG(st.st_mode)))
			return 0;
		fd = open(path->buf, O_RDONLY);
	}
	if (fd < 0) {
		/* Status files and spool files come and go. */
		if (depth && errno == ENOENT)
			return 0;
		fail(reader, path->buf, strerror(errno));
		return -1;
	}
	ret = read_fd(reader, fd, path->buf);
	close(fd);
	return ret;
}

int tr2_reader_read_path(struct tr2_reader *reader, const char *name)
{
	struct strbuf path = STRBUF_INIT;
	int ret;

	if (!reader->buffer)
		reader->buffer = xmalloc(2 * BUFFER_SIZE);
	if (!strcmp(name, "-"))
		return read_fd(reader, 0, _("(standard input)"));
	strbuf_addstr(&path, name);
	ret = read_path(reader, &path, 0);
	strbuf_release(&path);
	return ret;
}
