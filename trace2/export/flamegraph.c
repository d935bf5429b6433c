#include "git-compat-util.h"
#include "trace2/export/export.h"
#include "trace2/export/profile.h"
#include "trace2/export/text.h"

/* In pixels. The script below has the width of a letter too. */
#define WIDTH	     1200
#define MARGIN	     10
#define ROW	     18
#define HEADER	     84
#define FOOTER	     30
#define LETTER_WIDTH 7.3

/* Narrower frames are left out: no zoom would show them. */
#define MIN_SHARE 1e-5

static const char style[] =
	"<style>text{font:12px monospace;fill:#111}"
	"#title{font:bold 16px sans-serif}.note{font:12px sans-serif;fill:#444}"
	".frame,.button{cursor:pointer}.button{fill:#05b;text-anchor:end}"
	".frame rect{stroke:#fff;stroke-width:.5}.frame:hover rect{stroke:#000}"
	".match rect{fill:#e838e8}.below{opacity:.5}.hidden{display:none}</style>\n";

/* Zooming and searching. Traced text is only ever set as textContent. */
static const char script[] =
	"<script><![CDATA[\n"
	"const $=id=>document.getElementById(id),"
	"frames=[...document.querySelectorAll('.frame')].map(g=>({g,"
	"name:g.dataset.name,x:+g.dataset.x,w:+g.dataset.w,"
	"rect:g.children[1],text:g.children[2],y:+g.children[1].getAttribute('y')})),"
	"all=frames[0],left=+all.rect.getAttribute('x'),width=+all.rect.getAttribute('width');\n"
	"let term='';\n"
	"function zoom(to){\n"
	"for(const f of frames){"
	"const below=f.y>to.y,shown=f.x<to.x+to.w&&f.x+f.w>to.x,"
	"x=left+(below?0:(f.x-to.x)*width/to.w),w=below?width:f.w*width/to.w,"
	"room=Math.floor((w-6)/7.3),"
	"name=[...f.name.length>room?f.name.replace(/.*?\\//,''):f.name];\n"
	"f.g.classList.toggle('hidden',!shown);f.g.classList.toggle('below',below);"
	"f.rect.setAttribute('x',x);f.rect.setAttribute('width',w);f.text.setAttribute('x',x+3);\n"
	"f.text.textContent=room<3?'':name.length>room?name.slice(0,room-2).join('')+'..':name.join('')}\n"
	"$('reset').classList.toggle('hidden',to==all)}\n"
	"function search(text){\n"
	"let test,sum=0,end=0;term=text;"
	"try{const re=new RegExp(text,'i');test=n=>re.test(n)}catch{test=n=>n.includes(text)}\n"
	"for(const f of frames){const hit=!!text&&f!=all&&test(f.name);"
	"f.g.classList.toggle('match',hit);if(hit&&f.x>=end){sum+=f.w;end=f.x+f.w}}\n"
	"$('matched').textContent=text?`Matched: ${(100*sum/all.w).toFixed(1)}%`:''}\n"
	"function ask(){search(prompt('Search for (regular expression):',term)??term)}\n"
	"for(const f of frames){f.g.onclick=()=>zoom(f);"
	"f.g.onmouseover=()=>$('details').textContent=f.g.children[0].textContent}\n"
	"$('reset').onclick=()=>zoom(all);$('search').onclick=ask;\n"
	"onkeydown=e=>{if(e.key=='Escape'){zoom(all);search('')}"
	"else if(e.key=='/'||e.key=='f'&&(e.ctrlKey||e.metaKey)){e.preventDefault();ask()}}\n"
	"]]></script>\n";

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
	double whole;
	int bottom;
};

static bool is_drawn(const struct picture *picture, const struct tr2_frame *frame)
{
	return !frame->parent || frame->total >= picture->whole * MIN_SHARE;
}

static void add_tip(struct picture *picture, const struct tr2_frame *frame, double change)
{
	struct strbuf *out = picture->out;

	tr2_add_xml(out, frame->name);
	strbuf_addf(out, " (");
	tr2_add_duration(out, 0, frame->total);
	strbuf_addf(out, ", %.1f%%; self ", 100 * frame->total / picture->whole);
	tr2_add_duration(out, 0, frame->self);
	if (frame->wall_us) {
		strbuf_addf(out, "; %s x%" PRId64 ", start to end ", kinds[frame->kind].name,
			    frame->count);
		tr2_add_duration(out, 0, frame->wall_us);
	}
	if (picture->profile->commands_before)
		strbuf_addf(out, frame->total_before ? "; %+.1f%% per call" : "; new",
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
	tr2_add_printable(&label, name);
	if (label.len > (size_t)room) {
		for (room -= 2; room && (label.buf[room] & 0xc0) == 0x80;)
			room--;
		strbuf_splice(&label, room, label.len - room, "..", 2);
	}
	tr2_add_xml(out, label.buf);
	strbuf_release(&label);
}

static void draw(struct picture *picture, const struct tr2_frame *frame,
		 int64_t start, int depth)
{
	double scale = (WIDTH - 2 * MARGIN) / picture->whole, ratio = 2, factor;
	double x = MARGIN + start * scale;
	double width = frame->parent ? frame->total * scale : WIDTH - 2 * MARGIN;
	int y = picture->bottom - depth * ROW;
	int hue = kinds[frame->kind].hue, saturation = frame->parent ? 80 : 0;
	int light = 68 + strhash(frame->name) % 11;
	struct strbuf *out = picture->out;

	if (picture->profile->commands_before) {
		if (frame->total_before && frame->count)
			ratio = (double)frame->total * frame->count_before /
				frame->total_before / frame->count;

		/* Twice as slow is as strong as twice as fast, and the limit. */
		factor = ratio > 1 ? ratio : 1 / (ratio + 1e-9);
		light = factor < 1.999 ? 124.5 - 32 * factor : 60;
		hue = ratio > 1 ? 4 : 215;
		saturation = 85;
	}

	strbuf_addf(out, "<g class=\"frame %s\" ", frame->parent ? kinds[frame->kind].name : "all");
	strbuf_addf(out, "data-x=\"%" PRId64 "\" data-w=\"%" PRId64 "\" data-name=\"",
		    start, tr2_max(frame->total, 1));
	tr2_add_xml(out, frame->name);
	strbuf_addf(out, "\"><title>");
	add_tip(picture, frame, ratio - 1);
	strbuf_addf(out, "</title><rect x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\" "
			 "fill=\"hsl(%d,%d%%,%d%%)\"/><text x=\"%.2f\" y=\"%d\">",
		    x, y, width, ROW - 1, hue, saturation, light, x + 3, y + 13);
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
		caption = profile->by_cpu ?
				  "Width is CPU time, added up over all threads and processes." :
				  "Width is wall time. Time spent waiting for a child counts only in the "
				  "child. Children and threads that run at once stand side by side, so "
				  "their parent is wider than it took.";
	strbuf_addf(out, "<text id=\"title\" x=\"%d\" y=\"24\">Git: %" PRIu64 " command%s by %s "
			 "time</text>\n<text class=\"note\" x=\"%d\" y=\"44\">",
		    MARGIN, profile->commands, profile->commands == 1 ? "" : "s",
		    profile->by_cpu ? "CPU" : "wall", MARGIN);
	tr2_add_xml(out, caption);
	strbuf_addf(out, "</text>\n");

	if (profile->commands_before) {
		strbuf_addf(out, "<text class=\"note\" x=\"%d\" y=\"66\">Widths are those of "
				 "after. Red is slower per call than before, or new; blue is "
				 "faster.</text>\n",
			    MARGIN);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!(used_kinds & 1 << i))
			continue;
		strbuf_addf(out, "<circle cx=\"%d\" cy=\"62\" r=\"6\" fill=\"hsl(%d,80%%,72%%)\"/>"
				 "<text class=\"note\" x=\"%d\" y=\"66\">%s</text>\n",
			    x + 6, kinds[i].hue, x + 16, kinds[i].name);
		x += 80;
	}
}

void tr2_profile_write_svg(struct tr2_profile *profile, struct strbuf *out)
{
	struct picture picture = { out, profile, 0, HEADER };
	const struct tr2_frame *frame = &profile->root;
	unsigned used_kinds = 0;
	int depth = 0, height;

	tr2_profile_finish(profile);
	picture.whole = tr2_max(profile->root.total, 1);
	while ((frame = tr2_frame_next(frame, &depth))) {
		if (!is_drawn(&picture, frame))
			continue;
		picture.bottom = tr2_max(picture.bottom, HEADER + depth * ROW);
		used_kinds |= 1 << frame->kind;
	}
	height = picture.bottom + ROW + FOOTER;

	strbuf_addf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
			 "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
			 "viewBox=\"0 0 %d %d\">\n%s"
			 "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		    WIDTH, height, WIDTH, height, style);
	add_header(out, profile, used_kinds);
	draw(&picture, &profile->root, 0, 0);
	strbuf_addf(out, "<text id=\"search\" class=\"button\" x=\"%d\" y=\"24\">Search</text>\n"
			 "<text id=\"reset\" class=\"button hidden\" x=\"%d\" y=\"24\">"
			 "Reset zoom</text>\n"
			 "<text id=\"matched\" text-anchor=\"end\" x=\"%d\" y=\"66\"/>\n"
			 "<text id=\"details\" x=\"%d\" y=\"%d\"/>\n%s</svg>\n",
		    WIDTH - MARGIN, WIDTH - 80, WIDTH - MARGIN, MARGIN, height - 10, script);
}

static int flamegraph_end(struct tr2_export *export)
{
	return tr2_profile_end(export, tr2_profile_write_svg);
}

const struct tr2_format tr2_format_flamegraph = {
	.name = "flamegraph",
	.state_size = sizeof(struct tr2_profile),
	.begin = tr2_profile_begin,
	.command = tr2_profile_command,
	.end = flamegraph_end,
};
