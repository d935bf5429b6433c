#include "git-compat-util.h"
#include "trace2/export/escape.h"
#include "trace2/export/stacks.h"
#include "trace2/view/assets.h"
#include "trace2/view/flamegraph.h"
#include "trace2/view/units.h"

/* In pixels. web/frames.js has the width of a letter too. */
#define WIDTH	     1200
#define MARGIN	     10
#define ROW	     18
#define HEADER	     84
#define FOOTER	     30
#define LETTER_WIDTH 7.3

/* Narrower frames are left out: no zoom would show them. */
#define MIN_SHARE 1e-5

static const struct {
	char name[10];
	short hue;
} kinds[TR2_FRAME_KIND_NR] = {
	[TR2_FRAME_PROCESS] = { "process", 208 },
	[TR2_FRAME_REGION] = { "region", 32 },
	[TR2_FRAME_PROGRAM] = { "program", 56 },
	[TR2_FRAME_THREAD] = { "thread", 130 },
	[TR2_FRAME_HOOK] = { "hook", 268 },
	[TR2_FRAME_NATIVE] = { "function", 4 },
};

struct picture {
	struct strbuf *out;
	const struct tr2_profile *profile;
	double whole, min_share;
	int margin;

	/* Where the root is, and how far from a frame its callees are. */
	int root_y, step_y;
};

static bool is_drawn(const struct picture *picture,
		     const struct tr2_profile_frame *frame)
{
	return !frame->parent || frame->total >= picture->whole * picture->min_share;
}

static void add_tip(struct picture *picture,
		    const struct tr2_profile_frame *frame, double change)
{
	struct strbuf *out = picture->out;

	tr2_escape_xml(out, frame->name);
	strbuf_addf(out, " (");
	tr2_units_add_duration(out, 0, frame->total);
	strbuf_addf(out, ", %.1f%%; self ",
		    100 * frame->total / picture->whole);
	tr2_units_add_duration(out, 0, frame->self);
	if (frame->wall_us) {
		strbuf_addf(out, "; %s x%" PRId64 ", start to end ",
			    kinds[frame->kind].name, frame->count);
		tr2_units_add_duration(out, 0, frame->wall_us);
	}
	if (picture->profile->commands_before)
		strbuf_addf(out,
			    frame->total_before ? "; %+.1f%% per call" :
						  "; new",
			    100 * change);
	strbuf_addf(out, ")");
}

static void add_label(struct strbuf *out, const char *name, double width)
{
	struct strbuf label = STRBUF_INIT;
	int room = (width - 6) / LETTER_WIDTH;

	if (room < 3)
		return;

	/* The category of a region says less than its label. */
	if (strlen(name) > (size_t)room && strchr(name, '/'))
		name = strchr(name, '/') + 1;
	tr2_escape_text(&label, name);
	if (label.len > (size_t)room) {
		for (room -= 2; room && (label.buf[room] & 0xc0) == 0x80;)
			room--;
		strbuf_splice(&label, room, label.len - room, "..", 2);
	}
	tr2_escape_xml(out, label.buf);
	strbuf_release(&label);
}

static void draw(struct picture *picture, const struct tr2_profile_frame *frame,
		 int64_t start, int depth)
{
	int full_width = WIDTH - 2 * picture->margin;
	double scale = full_width / picture->whole, ratio = 2, factor;
	double x = picture->margin + start * scale;
	double width = frame->parent ? frame->total * scale : full_width;
	int y = picture->root_y + depth * picture->step_y;
	int hue = kinds[frame->kind].hue, saturation = frame->parent ? 80 : 0;
	int light = 68 + strhash(frame->name) % 11;
	struct strbuf *out = picture->out;

	if (picture->profile->commands_before) {
		if (frame->total_before && frame->count)
			ratio = (double)frame->total * frame->count_before /
				frame->total_before / frame->count;

		/*
		 * Twice as slow is as strong as twice as fast, and the limit.
		 */
		factor = ratio > 1 ? ratio : 1 / (ratio + 1e-9);
		light = factor < 1.999 ? 124.5 - 32 * factor : 60;
		hue = ratio > 1 ? 4 : 215;
		saturation = 85;
	}

	strbuf_addf(out, "<g class=\"frame %s\" ",
		    frame->parent ? kinds[frame->kind].name : "all");
	strbuf_addf(out,
		    "data-x=\"%" PRId64 "\" data-w=\"%" PRId64
		    "\" data-name=\"",
		    start, tr2_max(frame->total, 1));
	tr2_escape_xml(out, frame->name);
	strbuf_addf(out, "\"><title>");
	add_tip(picture, frame, ratio - 1);
	strbuf_addf(out,
		    "</title><rect x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\" "
		    "fill=\"hsl(%d,%d%%,%d%%)\"/><text x=\"%.2f\" y=\"%d\">",
		    x, y, width, ROW - 1, hue, saturation, light, x + 3,
		    y + 13);
	add_label(out, frame->name, width);
	strbuf_addf(out, "</text></g>\n");

	for (frame = frame->children; frame; frame = frame->next) {
		if (is_drawn(picture, frame))
			draw(picture, frame, start, depth + 1);
		start = tr2_sum(start, frame->total);
	}
}

static void add_header(struct strbuf *out, const struct tr2_profile *profile,
		       unsigned used_kinds)
{
	const char *caption = profile->caption;
	int x = MARGIN;

	if (!caption)
		caption =
			profile->by_cpu ?
				"Width is CPU time, added up over all threads and processes." :
				"Width is wall time. Time spent waiting for a child counts only in the "
				"child. Children and threads that run at once stand side by side, so "
				"their parent is wider than it took.";
	strbuf_addf(out,
		    "<text id=\"title\" x=\"%d\" y=\"24\">Git: %" PRIu64
		    " command%s by %s "
		    "time</text>\n<text class=\"note\" x=\"%d\" y=\"44\">",
		    MARGIN, profile->commands,
		    profile->commands == 1 ? "" : "s",
		    profile->by_cpu ? "CPU" : "wall", MARGIN);
	tr2_escape_xml(out, caption);
	strbuf_addf(out, "</text>\n");

	if (profile->commands_before) {
		strbuf_addf(out,
			    "<text class=\"note\" x=\"%d\" y=\"66\">Widths are those of "
			    "after. Red is slower per call than before, or new; blue is "
			    "faster.</text>\n",
			    MARGIN);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!(used_kinds & 1 << i))
			continue;
		strbuf_addf(out,
			    "<circle cx=\"%d\" cy=\"62\" r=\"6\" fill=\"hsl(%d,80%%,72%%)\"/>"
			    "<text class=\"note\" x=\"%d\" y=\"66\">%s</text>\n",
			    x + 6, kinds[i].hue, x + 16, kinds[i].name);
		x += 80;
	}
}

/* Return the depth of the deepest frame that is drawn. */
static int survey(const struct picture *picture, unsigned *used_kinds)
{
	const struct tr2_profile_frame *frame = &picture->profile->root;
	int depth = 0, deepest = 0;

	*used_kinds = 0;
	while ((frame = tr2_profile_next(frame, &depth))) {
		if (!is_drawn(picture, frame))
			continue;
		deepest = tr2_max(deepest, depth);
		*used_kinds |= 1 << frame->kind;
	}
	return deepest;
}

void tr2_flamegraph_embed(struct strbuf *out, const struct tr2_profile *profile,
			  double min_share)
{
	struct picture picture = {
		.out = out,
		.profile = profile,
		.whole = tr2_max(profile->root.total, 1),
		.min_share = min_share,
		.step_y = ROW,
	};
	unsigned used_kinds;

	strbuf_addf(out, "<svg viewBox=\"0 0 %d %d\">\n", WIDTH,
		    (survey(&picture, &used_kinds) + 1) * ROW);
	draw(&picture, &profile->root, 0, 0);
	strbuf_addstr(out, "</svg>\n");
}

static void render(struct strbuf *out, const struct tr2_profile *profile)
{
	struct picture picture = {
		.out = out,
		.profile = profile,
		.whole = tr2_max(profile->root.total, 1),
		.min_share = MIN_SHARE,
		.margin = MARGIN,
		.step_y = -ROW,
	};
	unsigned used_kinds;
	int height;

	picture.root_y = HEADER + survey(&picture, &used_kinds) * ROW;
	height = picture.root_y + ROW + FOOTER;

	strbuf_addf(out,
		    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
		    "viewBox=\"0 0 %d %d\">\n<style><![CDATA[\n",
		    WIDTH, height, WIDTH, height);
	tr2_assets_add(out, TR2_ASSET_FLAMEGRAPH_STYLE);
	strbuf_addstr(out, "]]></style>\n<rect width=\"100%\" height=\"100%\" "
			   "fill=\"#fff\"/>\n");
	add_header(out, profile, used_kinds);
	draw(&picture, &profile->root, 0, 0);
	strbuf_addf(out,
		    "<text id=\"search\" class=\"button\" x=\"%d\" y=\"24\">Search</text>\n"
		    "<text id=\"reset\" class=\"button hidden\" x=\"%d\" y=\"24\">"
		    "Reset zoom</text>\n"
		    "<text id=\"matched\" text-anchor=\"end\" x=\"%d\" y=\"66\"/>\n"
		    "<text id=\"details\" x=\"%d\" y=\"%d\"/>\n"
		    "<script><![CDATA[\n",
		    WIDTH - MARGIN, WIDTH - 80, WIDTH - MARGIN, MARGIN,
		    height - 10);
	tr2_assets_add(out, TR2_ASSET_FLAMEGRAPH_SCRIPT);
	strbuf_addstr(out, "]]></script>\n</svg>\n");
}

const struct tr2_format tr2_format_flamegraph = {
	.name = "flamegraph",
	.state_size = sizeof(struct tr2_profile),
	.begin = tr2_stacks_begin,
	.command = tr2_stacks_command,
	.end = tr2_stacks_end,
	.render = render,
};
