#include "git-compat-util.h"
#include "trace2/export/escape.h"
#include "trace2/export/formats.h"
#include "trace2/export/stacks.h"

static void add_frame_name(struct strbuf *stack, const char *name)
{
	size_t start = stack->len, i;

	tr2_escape_text(stack, *name ? name : "?");
	for (i = start; i < stack->len; i++)
		if (stack->buf[i] == ';')
			stack->buf[i] = ':';

	/* Tools would take a number at the end for a second value. */
	while (i > start &&
	       (isdigit(stack->buf[i - 1]) || stack->buf[i - 1] == '.'))
		i--;
	if (i > start && stack->buf[i - 1] == ' ')
		stack->buf[i - 1] = '_';
}

static void render(struct strbuf *out, const struct tr2_profile *profile)
{
	struct strbuf stack = STRBUF_INIT;
	const struct tr2_profile_frame *frame = &profile->root;
	int depth = 0, in_stack = 0;

	while ((frame = tr2_profile_next(frame, &depth))) {
		while (in_stack >= depth)
			in_stack -= stack.buf[--stack.len] == ';';
		strbuf_add(&stack, ";", 1);
		add_frame_name(&stack, frame->name);
		in_stack++;
		if (frame->self)
			strbuf_addf(out, "%s %" PRId64 "\n", stack.buf + 1,
				    frame->self);
	}
	strbuf_release(&stack);
}

const struct tr2_format tr2_format_folded = {
	.name = "folded",
	.state_size = sizeof(struct tr2_profile),
	.begin = tr2_stacks_begin,
	.command = tr2_stacks_command,
	.end = tr2_stacks_end,
	.render = render,
};
