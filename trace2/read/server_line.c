#include "git-compat-util.h"
#include "trace2/read/address.h"
#include "trace2/read/json.h"
#include "trace2/read/redact.h"
#include "trace2/read/server_line.h"

#define MS     INT64_C(1000)
#define SECOND (1000 * MS)

/* How long Gitaly may take to write the line after the RPC has ended. */
#define MAX_DELAY (60 * SECOND)

/*
 * A client gives up at its deadline a moment before the server would, and the
 * server then logs that as "Canceled".
 */
#define DEADLINE_MARGIN (50 * MS)

/* How deep a log shipper may have put the line into its own JSON. */
#define MAX_NESTING 3

/* clang-format off */
#define FIELDS(ROW) \
	ROW(ID, "correlation_id") \
	ROW(TIME, "time") \
	ROW(MESSAGE, "msg") \
	ROW(ERROR, "error") \
	ROW(COMPONENT, "component") \
	ROW(METHOD, "grpc.method") \
	ROW(FULL_METHOD, "grpc.request.fullMethod") \
	ROW(SERVICE, "grpc.service") \
	ROW(OPERATION, "grpc.meta.method_operation") \
	ROW(CODE, "grpc.code") \
	ROW(START, "grpc.start_time") \
	ROW(DURATION, "grpc.time_ms") \
	ROW(DEADLINE, "grpc.request.deadline") \
	ROW(PROJECT, "grpc.request.glProjectPath") \
	ROW(STORAGE, "grpc.request.repoStorage") \
	ROW(PATH, "grpc.request.repoPath") \
	ROW(POOL_PROJECT, "grpc.request.pool.sourceProjectPath") \
	ROW(POOL_STORAGE, "grpc.request.pool.storage") \
	ROW(POOL_PATH, "grpc.request.pool.relativePath") \
	ROW(USER, "username") \
	ROW(ADDRESS, "remote_ip") \
	ROW(CACHE_HIT, "pack_objects_cache.hit") \
	ROW(TRACE_ID, "trace.traceid") \
	ROW(SPAN_ID, "trace.spanid") \
	ROW(SAMPLED, "trace.sampled") \
	ROW(COMMANDS, "command.count") \
	ROW(CPU, "command.cpu_time_ms") \
	ROW(WALL, "command.real_time_ms") \
	ROW(PID, "pid") \
	ROW(PROGRAM, "path") \
	/* end */

#define AS_ENUM(id, name) FIELD_##id,
#define AS_NAME(id, name) { name, sizeof(name) - 1 },

enum field { FIELD_NONE, FIELDS(AS_ENUM) FIELD_NR };

static const struct {
	const char *text;
	size_t len;
} names[FIELD_NR] = { { "", 0 }, FIELDS(AS_NAME) };
/* clang-format on */

/*
 * A line has about forty keys, most of them too long for tr2_json_words. Their
 * length and last letters tell nearly all of them apart.
 */
static unsigned char slots[512];

static size_t first_slot(const char *key, size_t len)
{
	const unsigned char *end = (const unsigned char *)key + len;

	return (len * 37 + end[-1] * 7 + end[-3]) % ARRAY_SIZE(slots);
}

static size_t next_slot(size_t slot)
{
	return (slot + 1) % ARRAY_SIZE(slots);
}

static void index_names(void)
{
	for (enum field field = FIELD_NONE + 1; field < FIELD_NR; field++) {
		size_t slot = first_slot(names[field].text, names[field].len);

		while (slots[slot] && slots[slot] != field)
			slot = next_slot(slot);
		slots[slot] = field;
	}
}

static enum field field_of(const struct tr2_json_token *key)
{
	if (key->len < 3)
		return FIELD_NONE;
	for (size_t slot = first_slot(key->text, key->len);; slot = next_slot(slot)) {
		enum field field = slots[slot];

		if (!field || (names[field].len == key->len &&
			       !memcmp(names[field].text, key->text, key->len)))
			return field;
	}
}

void tr2_server_line_init(struct tr2_server_line_parser *parser)
{
	*parser = (struct tr2_server_line_parser){
		.line = xmalloc(sizeof(*parser->line) +
				TR2_SERVER_TEXT_NR * (TR2_TREE_MAX_STRING + 1)),
		.inner = xmalloc(sizeof(*parser->inner)),
		.text = STRBUF_INIT,
		.cut = STRBUF_INIT,
	};
	*parser->inner = (struct tr2_json)TR2_JSON_INIT;
	index_names();
}

void tr2_server_line_release(struct tr2_server_line_parser *parser)
{
	tr2_json_release(parser->inner);
	free(parser->inner);
	free(parser->line);
	strbuf_release(&parser->text);
	strbuf_release(&parser->cut);
}

static bool has_text(const struct tr2_json_token *token)
{
	return token->type == TR2_JSON_STRING && token->len;
}

static bool begins(const struct tr2_json_token *token, const char *prefix)
{
	size_t len = strlen(prefix);

	return token->len >= len && !memcmp(token->text, prefix, len);
}

/* Gitaly writes its truth values as strings, and other tools may mend that. */
static bool says(const struct tr2_json_token *token, const char *word)
{
	return !xstrncmpz(word, token->text, token->len);
}

static int32_t amount(const struct tr2_json_token *token)
{
	if (token->type != TR2_JSON_INTEGER || token->number < 0)
		return 0;
	return tr2_min(token->number, INT32_MAX);
}

static int64_t duration_us(const struct tr2_json_token *ms)
{
	if (ms->type == TR2_JSON_REAL && ms->number >= 0)
		return ms->number / 1000;
	if (ms->type == TR2_JSON_INTEGER && ms->number >= 0)
		return amount(ms) * MS;
	return TR2_UNKNOWN;
}

static int64_t time_of(struct tr2_datetime *last, const struct tr2_json_token *token)
{
	return has_text(token) ? tr2_datetime_parse(last, token->text, token->len) :
				 TR2_UNKNOWN;
}

static bool has_zone(const struct tr2_json_token *time)
{
	for (size_t i = TR2_DATETIME_MIN_LEN; i < time->len; i++)
		if (time->text[i] != '.' && !isdigit(time->text[i]))
			return true;
	return false;
}

/*
 * "time" is in UTC, but "grpc.start_time" is the server's local time, and does
 * not say which. So take the latest start that any time zone allows. An RPC
 * that took 3 s, was logged at 10:00:03.004 and began at "15:30:00.001" thus
 * began at 10:00:00.001. That is right to the millisecond, even if the line was
 * written late.
 */
static int64_t find_start(const struct tr2_json_token *token, int64_t given_us,
			  int64_t logged_us, int64_t took_us)
{
	int64_t latest = logged_us + MS - tr2_max(took_us, 0);
	int64_t delay = latest - given_us;

	if (given_us >= 0 && !has_zone(token))
		delay = (delay % TR2_SERVER_ZONE_STEP + TR2_SERVER_ZONE_STEP) %
			TR2_SERVER_ZONE_STEP;
	if (took_us < 0)
		return given_us >= 0 && delay >= 0 ? latest - delay : TR2_UNKNOWN;

	/* Old versions have only whole seconds there. */
	if (given_us < 0 || delay < 0 || delay > MAX_DELAY ||
	    !memchr(token->text, '.', token->len))
		delay = 3 * MS;
	return tr2_max(latest - delay, 0);
}

static void parse_times(struct tr2_server_line_parser *parser,
			const struct tr2_json_token **value)
{
	struct tr2_server_line *line = parser->line;
	int64_t given = time_of(&parser->last_start, value[FIELD_START]);
	int64_t took = duration_us(value[FIELD_DURATION]), deadline;

	line->start_us = find_start(value[FIELD_START], given, line->logged_us, took);

	/* Times are cut to the millisecond, or by some tools to the second. */
	line->logged_us += value[FIELD_TIME]->text[TR2_DATETIME_MIN_LEN] == '.' ?
				   MS :
				   SECOND;
	if (!has_text(value[FIELD_CODE]))
		return;
	line->end_us = took < 0 ? line->logged_us : line->start_us + took + MS;
	line->dismissed = says(value[FIELD_CODE], "OK");
	line->client_left = says(value[FIELD_CODE], "Canceled");
	if (!line->client_left)
		return;

	/* These two are in the same time zone. */
	deadline = time_of(&parser->last_deadline, value[FIELD_DEADLINE]);
	line->dismissed = deadline < 0 || given < 0 || took < 0 ||
			  given + took + DEADLINE_MARGIN < deadline;
}

/* "/gitaly.CommitService/FindCommit" becomes "FindCommit". */
static struct tr2_json_token last_component(struct tr2_json_token path)
{
	size_t start = path.len;

	while (start && path.text[start - 1] != '/')
		start--;
	path.text += start;
	path.len -= start;
	return path;
}

static struct tr2_json_token without_port(const struct tr2_json_token *token)
{
	struct tr2_json_token address = *token;
	size_t len = address.len;

	if (has_text(token)) {
		tr2_address_trim(&address.text, &len);
		address.len = len;
	}
	return address;
}

static const struct tr2_json_token *either(const struct tr2_json_token *first,
					   const struct tr2_json_token *second)
{
	return has_text(first) ? first : second;
}

static void copy_texts(struct tr2_server_line_parser *parser,
		       const struct tr2_json_token *method,
		       const struct tr2_json_token **value)
{
	struct tr2_json_token address = without_port(value[FIELD_ADDRESS]);
	const struct tr2_json_token *texts[TR2_SERVER_TEXT_NR] = {
		[TR2_SERVER_METHOD] = method,
		[TR2_SERVER_PROJECT] = either(value[FIELD_PROJECT], value[FIELD_POOL_PROJECT]),
		[TR2_SERVER_USER] = value[FIELD_USER],
		[TR2_SERVER_ADDRESS] = &address,
		[TR2_SERVER_STORAGE] = either(value[FIELD_STORAGE], value[FIELD_POOL_STORAGE]),
		[TR2_SERVER_PATH] = either(value[FIELD_PATH], value[FIELD_POOL_PATH]),
		[TR2_SERVER_POOL_PATH] = value[FIELD_POOL_PATH],
		[TR2_SERVER_TRACE_ID] = value[FIELD_TRACE_ID],
		[TR2_SERVER_SPAN_ID] = value[FIELD_SPAN_ID],
	};
	struct tr2_server_line *line = parser->line;
	char *out = line->texts;

	for (size_t i = 0; i < TR2_SERVER_TEXT_NR; i++) {
		const char *text = texts[i]->text;
		size_t len = has_text(texts[i]) ? texts[i]->len : 0;

		/* Half of a secret would not be recognized later. */
		if (len > TR2_TREE_MAX_STRING) {
			tr2_redact_text(&parser->cut, texts[i], true);
			text = parser->cut.buf;
			len = parser->cut.len;
		}
		line->offsets[i] = out - line->texts;
		memcpy(out, text, len);
		out += len;
		*out++ = '\0';
	}
	parser->size = out - (char *)line;
}

static bool mentions(const struct tr2_json_token *token, const char *words)
{
	return memmem(token->text, token->len, words, strlen(words));
}

/*
 * Some RPCs only log that Git has failed, and then end with "OK". If it was
 * Gitaly that killed it, the error goes on with "context canceled".
 */
static bool tells_of_harm(const struct tr2_json_token **value)
{
	const struct tr2_json_token *error = value[FIELD_ERROR];

	return says(value[FIELD_MESSAGE], "load shedder cancelled RPC") ||
	       mentions(error, "deadline exceeded") ||
	       (!has_text(value[FIELD_CODE]) && mentions(error, "signal: killed") &&
		!mentions(error, "context canceled"));
}

static bool parse_fields(struct tr2_server_line_parser *parser,
			 const struct tr2_json_token **value)
{
	struct tr2_json_token method =
		last_component(*either(value[FIELD_METHOD], value[FIELD_FULL_METHOD]));
	struct tr2_server_line *line = parser->line;

	/* Praefect logs the RPCs that it passes on in the same form. */
	if (!has_text(&method) || begins(value[FIELD_COMPONENT], "praefect"))
		return false;

	memset(line, 0, sizeof(*line));
	line->logged_us = time_of(&parser->last_logged, value[FIELD_TIME]);
	if (line->logged_us < 0)
		return false;

	/*
	 * Git's hooks call back into Gitaly, within the RPC that the user asked
	 * for. Only the one for pack-objects has something to add to that.
	 */
	line->is_pack_hook = begins(&method, "PackObjectsHook");
	if (!line->is_pack_hook &&
	    (says(value[FIELD_SERVICE], "gitaly.HookService") ||
	     begins(value[FIELD_FULL_METHOD], "/gitaly.HookService/")))
		return false;

	parse_times(parser, value);
	line->commands = amount(value[FIELD_COMMANDS]);
	line->cpu_ms = amount(value[FIELD_CPU]);
	line->wall_ms = amount(value[FIELD_WALL]);

	/* On all other lines, the pid is Gitaly's own. */
	if (has_text(value[FIELD_PROGRAM]) && !line->end_us)
		line->pid = amount(value[FIELD_PID]);
	if (says(value[FIELD_CACHE_HIT], "true"))
		line->cache = TR2_CACHE_HIT;
	else if (says(value[FIELD_CACHE_HIT], "false"))
		line->cache = TR2_CACHE_MISS;
	line->harmed = tells_of_harm(value);
	line->changes = says(value[FIELD_OPERATION], "mutator") ||
			says(value[FIELD_OPERATION], "maintenance");
	line->unsampled = says(value[FIELD_SAMPLED], "false");
	line->begins_housekeeping = says(value[FIELD_MESSAGE], "beginning scheduled housekeeping");
	line->ends_housekeeping = says(value[FIELD_MESSAGE], "ended scheduled housekeeping");
	copy_texts(parser, &method, value);

	parser->correlation_id = value[FIELD_ID];
	if (line->end_us)
		parser->server_pid = amount(value[FIELD_PID]);
	return true;
}

static bool parse_object(struct tr2_server_line_parser *parser,
			 const struct tr2_json_token *object, int nesting,
			 bool in_string);

/* Docker and journald have the line as a string, others as an object. */
static bool parse_wrapped(struct tr2_server_line_parser *parser,
			  const struct tr2_json_token *value, int nesting,
			  bool in_string)
{
	if (!in_string && has_text(value) && *value->text == '{') {
		strbuf_reset(&parser->text);
		strbuf_add(&parser->text, value->text, value->len);
		value = tr2_json_parse(parser->inner, parser->text.buf,
				       parser->text.len);
		in_string = true;
	}
	return value && value->type == TR2_JSON_OBJECT &&
	       parse_object(parser, value, nesting, in_string);
}

static bool parse_object(struct tr2_server_line_parser *parser,
			 const struct tr2_json_token *object, int nesting,
			 bool in_string)
{
	const struct tr2_json_token *value[FIELD_NR], *key;

	for (size_t i = 0; i < FIELD_NR; i++)
		value[i] = &tr2_json_missing;
	tr2_json_for_each_key(key, object)
		value[field_of(key)] = key + 1;
	if (has_text(value[FIELD_ID]))
		return parse_fields(parser, value);

	/* A message of Gitaly's own may quote anybody, and wraps nothing. */
	if (nesting == MAX_NESTING || has_text(value[FIELD_MESSAGE]))
		return false;
	tr2_json_for_each_key(key, object)
		if (parse_wrapped(parser, key + 1, nesting + 1, in_string))
			return true;
	return false;
}

bool tr2_server_line_parse(struct tr2_server_line_parser *parser,
			   const struct tr2_json_token *object)
{
	return parse_object(parser, object, 0, false);
}
