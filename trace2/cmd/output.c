#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/cmd/configured.h"
#include "trace2/cmd/input.h"
#include "trace2/cmd/output.h"
#include "write-or-die.h"

/* The file is created late, so that a failure leaves an old one alone. */
static void drain(struct tr2_output *output, struct strbuf *text)
{
	if (output->path && strcmp(output->path, "-"))
		output->fd = xopen(output->path, O_WRONLY | O_CREAT | O_TRUNC,
				   0666);
	output->path = NULL;
	write_or_die(output->fd, text->buf, text->len);
	strbuf_reset(text);
}

void tr2_output_finish(struct tr2_output *output, struct strbuf *text,
		       bool wanted)
{
	if (wanted)
		drain(output, text);
	if (output->fd > 2 && close(output->fd))
		die_errno(_("could not write the output"));
	strbuf_release(text);
}

void tr2_output_refuse_to_overwrite(const struct tr2_output *output, int nr,
				    const char **inputs)
{
	struct tr2_configured configured = TR2_CONFIGURED_INIT;
	const char *path = output->path;
	struct stat out, in;

	if (!path || stat(path, &out) || !S_ISREG(out.st_mode) || !out.st_ino)
		return;
	if (tr2_input_is_configured(nr) && !tr2_configured_find(&configured, false)) {
		nr = configured.paths.nr;
		inputs = configured.paths.v;
	}
	for (int i = 0; i < nr; i++)
		if (!stat(inputs[i], &in) && in.st_dev == out.st_dev &&
		    in.st_ino == out.st_ino)
			die(_("'%s' is both an input and the output"), path);
	tr2_configured_release(&configured);
}

static void add_command(const struct tr2_command *command, void *data)
{
	struct tr2_output *output = data;
	bool uses_clues = output->export.format->uses_clues;
	struct tr2_clues clues;

	if (uses_clues)
		tr2_clues_evaluate(&clues, command, &output->history);
	tr2_export_command(&output->export, command, uses_clues ? &clues : NULL);
	if (output->unbuffered || output->export.out.len >= 32 * 1024)
		drain(output, &output->export.out);
}

void tr2_output_begin(struct tr2_output *output,
		      const struct tr2_format *format, struct tr2_input *input)
{
	if (input->show_progress < 0 &&
	    (input->follow || (!output->path && isatty(output->fd))))
		input->show_progress = 0;
	output->unbuffered = input->follow;
	input->fn = add_command;
	input->data = output;
	tr2_export_begin(&output->export, format, &output->options);
}

int tr2_output_export(const struct tr2_format *format, struct tr2_input *input,
		      struct tr2_output *output, int nr, const char **paths)
{
	int ret, failed;

	tr2_output_refuse_to_overwrite(output, nr, paths);
	tr2_output_begin(output, format, input);
	ret = tr2_input_read(input, nr, paths);
	tr2_clues_history_release(&output->history);
	failed = tr2_export_end(&output->export) < 0;
	tr2_output_finish(output, &output->export.out,
			  !failed && (!ret || input->commands));
	tr2_input_release(input);
	return ret || failed;
}
