#include "git-compat-util.h"
#include "strmap.h"
#include "trace2/analyze/profile.h"
#include "trace2/export/formats.h"
#include "trace2/export/protobuf.h"
#include "trace2/export/spans.h"

/*
 * The message Profile of pprof's profile.proto. The elements of its lists may
 * come in any order, so each string and frame is written when it is first used.
 *
 * By default each command has samples of its own, with labels, and with wall
 * and CPU time. By CPU time alone, the profile is one for Pyroscope and Parca.
 * Pyroscope files anything that has a value "wall" as wall time, takes CPU time
 * for nanoseconds whatever its unit, and refuses what is large. So there the
 * stacks of all commands are merged, and the lightest are lumped together.
 */

enum field {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_TIME_NANOS = 9,
	PROFILE_DURATION_NANOS = 10,
	PROFILE_PERIOD_TYPE = 11,
	PROFILE_PERIOD = 12,
	TYPE_NAME = 1,
	TYPE_UNIT = 2,
	SAMPLE_LOCATION = 1,
	SAMPLE_VALUE = 2,
	SAMPLE_LABEL = 3,
	LABEL_KEY = 1,
	LABEL_TEXT = 2,
	LOCATION_ID = 1,
	LOCATION_LINE = 4,
	LINE_FUNCTION = 1,
	FUNCTION_ID = 1,
	FUNCTION_NAME = 2,
};

/* Beyond this, names are forgotten, and written anew when they come again. */
#define MAX_REMEMBERED_BYTES ((size_t)4 * 1024 * 1024)

/* Pyroscope's defaults: for one profile, and for a burst, which is 2 MiB. */
#define MAX_MERGED_SAMPLES 16000
#define MAX_MERGED_BYTES   2000000

struct encoder {
	struct strbuf *out;
	struct strintmap strings, locations;
	size_t remembered_bytes;
	int nr_strings, nr_locations;
	size_t nr_samples;
};

struct state {
	struct encoder encoder;
	struct tr2_profile merged; /* only by CPU time */

	/* From the start of the first command to the end of the last. */
	int64_t start_us, end_us;
};

/* Stops at the largest value, which no true time comes near. */
static int64_t nanoseconds(int64_t us)
{
	return tr2_min(us, INT64_MAX / 1000) * 1000;
}

/* Releases `message`. */
static void add_message(struct strbuf *out, enum field field,
			struct strbuf *message)
{
	size_t start = out->len;

	strbuf_addbuf(out, message);
	tr2_protobuf_wrap(out, field, start);
	strbuf_release(message);
}

static int string_index(struct encoder *e, const char *text)
{
	int index = strintmap_get(&e->strings, text);

	if (index < 0) {
		index = e->nr_strings++;
		strintmap_set(&e->strings, text, index);
		e->remembered_bytes += strlen(text) +
				       sizeof(struct strmap_entry);
		tr2_protobuf_string(e->out, PROFILE_STRING, text);
	}
	return index;
}

/*
 * A frame is a location and a function with the same id. Parca takes only ids
 * that run 1, 2, 3 and so on.
 */
static int location_id(struct encoder *e, const char *name)
{
	struct strbuf message = STRBUF_INIT, line = STRBUF_INIT;
	int id;

	if (!*name)
		name = "?";
	id = strintmap_get(&e->locations, name);
	if (id > 0)
		return id;
	id = ++e->nr_locations;
	strintmap_set(&e->locations, name, id);
	tr2_protobuf_number(&message, FUNCTION_ID, id);
	tr2_protobuf_number(&message, FUNCTION_NAME, string_index(e, name));
	add_message(e->out, PROFILE_FUNCTION, &message);
	tr2_protobuf_number(&line, LINE_FUNCTION, id);
	tr2_protobuf_number(&message, LOCATION_ID, id);
	add_message(&message, LOCATION_LINE, &line);
	add_message(e->out, PROFILE_LOCATION, &message);
	return id;
}

static void add_label(struct encoder *e, struct strbuf *labels, const char *key,
		      const char *text)
{
	struct strbuf label = STRBUF_INIT;

	if (!text)
		return;
	tr2_protobuf_number(&label, LABEL_KEY, string_index(e, key));
	tr2_protobuf_number(&label, LABEL_TEXT, string_index(e, text));
	add_message(labels, SAMPLE_LABEL, &label);
}

static void add_type(struct encoder *e, enum field field, const char *name,
		     const char *unit)
{
	struct strbuf type = STRBUF_INIT;

	tr2_protobuf_number(&type, TYPE_NAME, string_index(e, name));
	tr2_protobuf_number(&type, TYPE_UNIT, string_index(e, unit));
	add_message(e->out, field, &type);
}

static void add_stack(struct encoder *e, struct strbuf *sample,
		      const struct tr2_profile_frame *frame)
{
	for (; frame->parent; frame = frame->parent)
		tr2_protobuf_number(sample, SAMPLE_LOCATION,
				    location_id(e, frame->name));
}

static void begin_profile(struct encoder *e, struct strbuf *out, bool by_cpu)
{
	const char *unit = by_cpu ? "nanoseconds" : "microseconds";

	memset(e, 0, sizeof(*e));
	e->out = out;
	strintmap_init(&e->strings, -1);
	strintmap_init(&e->locations, -1);
	string_index(e, "");
	if (!by_cpu)
		add_type(e, PROFILE_SAMPLE_TYPE, "wall", unit);
	add_type(e, PROFILE_SAMPLE_TYPE, "cpu", unit);

	/* The values are measured times, so they have no coarser step. */
	add_type(e, PROFILE_PERIOD_TYPE, "cpu", unit);
	tr2_protobuf_number(out, PROFILE_PERIOD, 1);
}

static void release_encoder(struct encoder *e)
{
	strintmap_clear(&e->strings);
	strintmap_clear(&e->locations);
}

static void add_samples(struct encoder *e, const struct tr2_command *command,
			const struct strbuf *labels, bool by_cpu)
{
	const struct tr2_profile_frame *frame;
	struct tr2_profile profile;
	int depth = 0;

	tr2_profile_init(&profile, by_cpu);
	tr2_profile_add(&profile, command);
	tr2_profile_finish(&profile);
	for (frame = &profile.root; frame;
	     frame = tr2_profile_next(frame, &depth)) {
		struct strbuf sample = STRBUF_INIT;

		if (!frame->self)
			continue;
		add_stack(e, &sample, frame);
		tr2_protobuf_number(&sample, SAMPLE_VALUE,
				    by_cpu ? 0 : frame->self);
		tr2_protobuf_number(&sample, SAMPLE_VALUE,
				    by_cpu ? frame->self : 0);
		strbuf_addbuf(&sample, labels);
		add_message(e->out, PROFILE_SAMPLE, &sample);
	}
	tr2_profile_release(&profile);
}

static void add_labelled(struct encoder *e, const struct tr2_command *command)
{
	struct strbuf labels = STRBUF_INIT;
	char trace_id[TR2_TRACE_ID_HEXSZ + 1];

	if (e->remembered_bytes > MAX_REMEMBERED_BYTES) {
		strintmap_partial_clear(&e->strings);
		strintmap_partial_clear(&e->locations);
		e->remembered_bytes = 0;
	}
	tr2_spans_trace_id(trace_id, command);
	add_label(e, &labels, "repository", command->root->repo);
	add_label(e, &labels, "trace_id", trace_id);
	add_samples(e, command, &labels, false);
	if (command->cpu_us > 0)
		add_samples(e, command, &labels, true);
	strbuf_release(&labels);
}

static bool is_too_large(const struct encoder *e)
{
	return e->nr_samples > MAX_MERGED_SAMPLES ||
	       e->out->len > MAX_MERGED_BYTES;
}

/* The stack is that of `frame`, with `leaf` on top unless that is NULL. */
static void add_cpu_sample(struct encoder *e,
			   const struct tr2_profile_frame *frame,
			   const char *leaf, int64_t us)
{
	struct strbuf sample = STRBUF_INIT;

	if (us <= 0)
		return;
	if (leaf)
		tr2_protobuf_number(&sample, SAMPLE_LOCATION,
				    location_id(e, leaf));
	add_stack(e, &sample, frame);
	tr2_protobuf_number(&sample, SAMPLE_VALUE, nanoseconds(us));
	add_message(e->out, PROFILE_SAMPLE, &sample);
	e->nr_samples++;
}

/* Frames of up to `light_us` become one "(other)" on top of their parent. */
static void add_heavy_frames(struct encoder *e,
			     const struct tr2_profile_frame *parent,
			     int64_t light_us)
{
	int64_t other_us = 0;

	add_cpu_sample(e, parent, NULL, parent->self);
	for (const struct tr2_profile_frame *frame = parent->children;
	     frame && !is_too_large(e); frame = frame->next) {
		if (frame->total > light_us)
			add_heavy_frames(e, frame, light_us);
		else
			other_us = tr2_sum(other_us, frame->total);
	}
	add_cpu_sample(e, parent, "(other)", other_us);
}

/*
 * Start with all frames, and raise the bar by a quarter until the profile fits.
 * It does at the latest when the bar is above all, and one sample is left.
 */
static void add_merged(struct strbuf *out, const struct tr2_profile *merged)
{
	bool fits = false;

	for (int64_t light_us = 0; !fits;
	     light_us = tr2_sum(light_us, light_us / 4 + 1)) {
		struct encoder e;

		strbuf_reset(out);
		begin_profile(&e, out, true);
		add_heavy_frames(&e, &merged->root, light_us);
		fits = !is_too_large(&e);
		release_encoder(&e);
	}
}

/* Parca adds up profiles only if they have a duration, however short. */
static void add_date(struct strbuf *out, const struct state *state)
{
	int64_t duration_us = tr2_max(state->end_us - state->start_us, 1);

	tr2_protobuf_number(out, PROFILE_TIME_NANOS,
			    nanoseconds(state->start_us));
	tr2_protobuf_number(out, PROFILE_DURATION_NANOS,
			    nanoseconds(duration_us));
}

static void begin(struct tr2_export *export)
{
	struct state *state = export->state;

	if (export->options.by_cpu)
		tr2_profile_init(&state->merged, true);
	else
		begin_profile(&state->encoder, &export->out, false);
}

static void add_command(struct tr2_export *export,
			const struct tr2_command *command)
{
	const struct tr2_node *root = &command->root->node;
	struct state *state = export->state;

	if (root->start_us > 0) {
		if (!state->start_us || root->start_us < state->start_us)
			state->start_us = root->start_us;
		state->end_us = tr2_max(state->end_us, root->end_us);
	}
	if (export->options.by_cpu)
		tr2_profile_add(&state->merged, command);
	else
		add_labelled(&state->encoder, command);
}

static int end(struct tr2_export *export)
{
	struct state *state = export->state;
	int ret = 0;

	if (export->options.by_cpu) {
		ret = tr2_profile_finish(&state->merged);
		if (!ret)
			add_merged(&export->out, &state->merged);
		tr2_profile_release(&state->merged);
	} else {
		release_encoder(&state->encoder);
	}
	if (!ret && state->start_us)
		add_date(&export->out, state);
	return ret;
}

const struct tr2_format tr2_format_pprof = {
	.name = "pprof",
	.state_size = sizeof(struct state),
	.begin = begin,
	.command = add_command,
	.end = end,
};
