#include "git-compat-util.h"
#include "trace2/export/export.h"

const struct tr2_format *const tr2_formats[] = {
	&tr2_format_json,
	&tr2_format_folded,
	&tr2_format_chrome,
	&tr2_format_otlp,
	&tr2_format_zipkin,
	&tr2_format_prometheus,
	&tr2_format_fields,
	NULL
};

const struct tr2_format *tr2_format_find(const char *name)
{
	const struct tr2_format *const *format = tr2_formats;

	while (*format && strcmp((*format)->name, name))
		format++;
	return *format;
}

void tr2_export_begin(struct tr2_export *export, const struct tr2_format *format,
		      const struct tr2_export_options *options)
{
	export->format = format;
	export->options = *options;
	export->commands = 0;
	export->state = xcalloc(1, format->state_size);
	strbuf_init(&export->out, 0);
	if (format->begin)
		format->begin(export);
}

void tr2_export_command(struct tr2_export *export, const struct tr2_command *command)
{
	export->format->command(export, command);
	export->commands++;
}

int tr2_export_end(struct tr2_export *export)
{
	int ret = export->format->end ? export->format->end(export) : 0;

	FREE_AND_NULL(export->state);
	return ret;
}
