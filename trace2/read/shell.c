#include "git-compat-util.h"
#include "trace2/read/shell.h"

#define BLANKS " \t\n"

static const char *skip_name(const char *p)
{
	while (isalnum(*p) || *p == '_')
		p++;
	return p;
}

/* The end of a word, or NULL if it has a command in it or an open quote. */
static const char *skip_word(const char *p)
{
	char quote = 0;

	for (; *p && (quote || !strchr(BLANKS ";&|", *p)); p++) {
		if (quote == '\'')
			quote = *p == quote ? 0 : quote;
		else if (*p == '`' || (*p == '$' && (p[1] == '(' || p[1] == '{')))
			return NULL;
		else if (*p == '\\' && p[1])
			p++;
		else if (*p == quote)
			quote = 0;
		else if (!quote && (*p == '"' || *p == '\''))
			quote = *p;
	}
	return quote ? NULL : p;
}

static bool is_word(const char *p, const char *word)
{
	return skip_prefix(p, word, &p) && *p == ' ';
}

/* Pass over one thing that is no program. Return `p` if there is none. */
static const char *skip_preamble(const char *p)
{
	const char *end = skip_name(p);

	if (end > p && *end == '=')
		return skip_word(end);
	if (end > p && (skip_prefix(end, "()", &end) || skip_prefix(end, " ()", &end)))
		return end;
	if (is_word(p, "cd"))
		return skip_word(end + strspn(end, BLANKS));
	if (is_word(p, "env") || is_word(p, "exec") || is_word(p, "export"))
		return end[1] == '-' ? p : end;
	return p;
}

const char *tr2_shell_program(const char *line)
{
	const char *p = line;

	for (;;) {
		const char *next;

		p += strspn(p, p == line ? BLANKS "({" : BLANKS "({;&|");
		next = skip_preamble(p);
		if (next == p)
			return *p || p == line ? p : "sh";
		if (!next)
			return "sh";
		p = next;
	}
}
