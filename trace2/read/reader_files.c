#include "git-compat-util.h"
#include "gettext.h"
#include "git-zlib.h"
#include "trace2/read/json.h"
#include "trace2/read/source.h"

/* Holds any status file whole, and stays in the CPU's cache. */
#define BUFFER_SIZE (2 * TR2_TREE_MAX_STATUS)
#define PEEK_SIZE   32768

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
	const struct packer *packer; /* that made it, which we cannot undo */
};

#define MAGIC(bytes) (bytes), sizeof(bytes) - 1

static const struct packer {
	const char *name, *cure;
	const char *magic;
	size_t len, offset;
} packers[] = {
	{ "zstd", "zstd -dc", MAGIC("\x28\xb5\x2f\xfd") },
	{ "zstd", "zstd -dc", MAGIC("\x50\x2a\x4d\x18") }, /* pzstd */
	{ "xz", "xz -dc", MAGIC("\xfd\x37\x7a\x58\x5a\x00") },
	{ "lzma", "xz -dc", MAGIC("\x5d\x00\x00") },
	{ "bzip2", "bzip2 -dc", MAGIC("1AY&SY"), 4 },
	{ "lz4", "lz4 -dc", MAGIC("\x04\x22\x4d\x18") },
	{ "lzip", "lzip -dc", MAGIC("LZIP\x01") },
	{ "compress", "gzip -dc", MAGIC("\x1f\x9d") },
	{ "gzip", "gzip -dc", MAGIC("\x1f\x8b") }, /* for a second time */
	{ "zip", "unzip -p", MAGIC("PK\x03\x04") },
	{ "7-Zip", "7z x -so", MAGIC("7z\xbc\xaf\x27\x1c") },
	{ "tar", "tar -xOf", MAGIC("ustar\x00"), 257 },
	{ "tar", "tar -xOf", MAGIC("ustar  \x00"), 257 },
};

static const struct packer *detect_packer(const char *bytes, size_t len)
{
	for (size_t i = 0; i < ARRAY_SIZE(packers); i++) {
		const struct packer *packer = &packers[i];

		if (len >= packer->offset + packer->len &&
		    !memcmp(bytes + packer->offset, packer->magic, packer->len))
			return packer;
	}
	return NULL;
}

/* PowerShell writes UTF-16, with a byte-order mark unless it appends. */
static enum encoding detect_encoding(const char *bytes, size_t len)
{
	if (len >= 2 &&
	    (!memcmp(bytes, "\xff\xfe", 2) || (bytes[0] && !bytes[1])))
		return ENCODING_UTF16LE;
	if (len >= 2 &&
	    (!memcmp(bytes, "\xfe\xff", 2) || (!bytes[0] && bytes[1])))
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

	if (!input->encoding && len) {
		input->packer = detect_packer(bytes, len);
		input->encoding = detect_encoding(bytes, len);
	}
	if (input->packer)
		return;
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

#define LIVE_MEMBER "\"" TR2_TREE_KEY_LIVE "\":1"

/* Between two rewrites of a status, its brackets and quotes stay in place. */
static bool has_same_layout(const char *a, const char *b, size_t len)
{
	for (size_t i = 0; i < len; i++)
		if (a[i] != b[i] &&
		    (strchr("[]{}\"", a[i]) || strchr("[]{}\"", b[i])))
			return false;
	return true;
}

/*
 * Its process changes a status file in place: wait for it to hold still. The
 * counts in that of a busy process never do, so then settle for a copy that no
 * rewrite has torn.
 */
static ssize_t reread_status(int fd, char *buffer, ssize_t len)
{
	char *again = buffer + BUFFER_SIZE;

	for (int tries = 0; tries < 30; tries++) {
		ssize_t new_len = xpread(fd, again, BUFFER_SIZE, 0);

		if (new_len <= 0 ||
		    (new_len == len &&
		     (tries < 10 ? !memcmp(buffer, again, len) :
				   has_same_layout(buffer, again, len))))
			break;
		len = new_len;
		memcpy(buffer, again, len);
	}
	return len;
}

/* The kernel copies a write page by page, and no page is smaller than this. */
#define WHOLE_PREFIX 4096

/* The offset of the last comma between two members of the outermost object. */
static size_t last_member_end(const char *text, size_t len)
{
	bool in_string = false;
	size_t end = 0;
	int depth = 0;

	for (size_t i = 0; i < len; i++) {
		if (in_string && text[i] == '\\')
			i++;
		else if (text[i] == '"')
			in_string = !in_string;
		else if (in_string)
			continue;
		else if (text[i] == '[' || text[i] == '{')
			depth++;
		else if (text[i] == ']' || text[i] == '}')
			depth--;
		else if (text[i] == ',' && depth == 1)
			end = i;
	}
	return end;
}

/*
 * SIGKILL can stop the rewrite of a long status after any page, and leave the
 * rest of the old one behind that. Keep the members in the first page, which
 * tell what the process was and where. Return the new length.
 */
static size_t mend_torn_status(char *text, size_t len)
{
	struct tr2_json json = TR2_JSON_INIT;
	const struct tr2_json_token *record;
	size_t end;

	if (len <= WHOLE_PREFIX || !starts_with(text, TR2_TREE_MAGIC) ||
	    !memmem(text, WHOLE_PREFIX, LIVE_MEMBER, strlen(LIVE_MEMBER)) ||
	    memchr(text, '\n', len - 1))
		return len;

	text[len] = '\0';
	record = tr2_json_parse(&json, text, len);
	end = record ? record->len : 0;
	tr2_json_release(&json);
	if (end && end + strspn(text + end, " \n") == len)
		return len;

	end = last_member_end(text, WHOLE_PREFIX);
	memcpy(text + end, "}\n", 2);
	return end + 2;
}

/* For a source with no trace in it. Return what is wrong with it, or NULL. */
static const char *take_other_content(struct tr2_source *source)
{
	const struct tr2_reader_options *options =
		&source->reader->stitcher.options;

	if (!source->plain_log.variable) {
		if (!source->content && source->reader->in_folder)
			return NULL;
		return _("this is not a trace; give a file that GIT_TRACE2_EVENT, "
			 "GIT_TRACE2_PERF or GIT_TRACE2_TREE has written, plain or gzipped");
	}
	if (!options->plain_log_fn)
		return _("this is a GIT_TRACE log, which makes no tree; "
			 "'git trace2 explain' says what it has");
	tr2_plain_log_finish(&source->plain_log);
	options->plain_log_fn(source->name, &source->plain_log, options->data);
	return NULL;
}

/* A process that ends well removes its file, and only then unlocks it. */
static bool has_just_ended(int fd, const char *text, size_t len)
{
	struct stat st;

	return starts_with(text, TR2_TREE_MAGIC) &&
	       memmem(text, len, LIVE_MEMBER, strlen(LIVE_MEMBER)) &&
	       !fstat(fd, &st) && S_ISREG(st.st_mode) && !st.st_nlink;
}

static char *buffer_of(struct tr2_reader *reader)
{
	if (!reader->buffer)
		reader->buffer = xcalloc(2, BUFFER_SIZE);
	return reader->buffer;
}

int64_t tr2_reader_peek_time(struct tr2_reader *reader, int fd)
{
	static const char example[] = "20190408T191610.507018Z";
	char *text = buffer_of(reader), time[sizeof(example)] = "";
	ssize_t len = read_in_full(fd, text, PEEK_SIZE);
	size_t time_len = strlen(example);
	int64_t latest = 0;

	if (len >= 2 && !memcmp(text, "\x1f\x8b", 2)) {
		git_zstream zlib = { 0 };

		git_inflate_init_gzip_only(&zlib);
		zlib.next_in = (unsigned char *)text;
		zlib.avail_in = len;
		text += BUFFER_SIZE;
		zlib.next_out = (unsigned char *)text;
		zlib.avail_out = PEEK_SIZE;
		git_inflate(&zlib, Z_NO_FLUSH);
		len = PEEK_SIZE - zlib.avail_out;
		git_inflate_end(&zlib);
	}

	/* The first may be a command that ran for days, so take several. */
	for (ssize_t i = time_len; i < len; i++) {
		if (text[i] != '-' || text[i - 1] != 'Z')
			continue;
		memcpy(time, text + i - time_len, time_len);
		latest = tr2_max(latest, tr2_sid_start(time));
	}
	return latest;
}

int tr2_reader_read_fd(struct tr2_reader *reader, int fd, const char *name)
{
	const struct tr2_reader_options *options = &reader->stitcher.options;
	struct tr2_source *source = tr2_source_open(reader, name);
	struct input input = { .source = source,
			       .undecoded = STRBUF_INIT,
			       .decoded = STRBUF_INIT };
	const char *problem = NULL;
	char *buffer = buffer_of(reader);
	ssize_t len = read_in_full(fd, buffer, BUFFER_SIZE);
	bool is_empty = !len;
	char *cure = NULL;

	if (!options->object_fn)
		tr2_source_allow_perf_log(source);
	input.gzip = len >= 2 && !memcmp(buffer, "\x1f\x8b", 2);
	if (len > 0 && len <= TR2_TREE_MAX_STATUS && is_locked(fd)) {
		source->locked = true;
		len = reread_status(fd, buffer, len);
	} else if (len > 0 && len <= TR2_TREE_MAX_STATUS && fd &&
		   has_just_ended(fd, buffer, len)) {
		is_empty = true;
		len = 0;
	} else if (len > 0 && len <= TR2_TREE_MAX_STATUS) {
		len = mend_torn_status(buffer, len);
	}
	while (len > 0 && !input.packer) {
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
	else if (input.packer)
		problem = cure = xstrfmt(
			_("this is compressed or packed with %s, which cannot be read; "
			  "pipe it in from '%s <file>'"),
			input.packer->name, input.packer->cure);
	tr2_source_finish(source);

	if (input.in_member) {
		git_inflate_end(&input.zlib);
		if (!problem)
			problem = _("the gzip stream is damaged or cut short");
	}
	if (!problem && !is_empty && !options->object_fn &&
	    source->content != TR2_CONTENT_TRACE)
		problem = take_other_content(source);
	if (problem)
		tr2_reader_fail(reader, name, problem);
	free(cure);
	strbuf_release(&input.undecoded);
	strbuf_release(&input.decoded);
	tr2_source_close(source);
	return len < 0 ? -1 : 0;
}
