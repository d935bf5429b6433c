/*
 * Measures what the same commands cost under several programs or settings.
 *
 * The speed of a shared machine drifts within a second. So each command runs
 * under all the variants before the next one starts, in an order that is
 * shuffled each time, and its cost is the kernel's count for that process and
 * its children.
 *
 * A line of <variants> is a name and then what env(1) would take. The program
 * gets no other environment:
 *
 *	traced GIT_TRACE2_EVENT=/tmp/log /usr/bin/git
 *
 * A line of <commands> is a label, a file for the standard input, a number and
 * the arguments. If the number is 0 the command reads the file itself. Otherwise
 * the command is a cat-file, which is sent that many lines at a time, and has to
 * answer them before it gets more:
 *
 *	look-up names 1 cat-file --batch-check
 *
 * A line of the output has the round, the label, the variant, the CPU time in
 * microseconds, the page faults and the peak memory in kB.
 */

#include "test-tool.h"
#include "alias.h"
#include "parse.h"
#include "strbuf.h"
#include "string-list.h"
#include "strvec.h"

#ifdef __linux__

#include <spawn.h>

/* A long conversation moves on to the next variant after so many requests. */
#define REQUESTS_PER_TURN 500

struct variant {
	char *name;
	struct strvec env;
	struct strvec program;

	/* The process that is running, if any. */
	pid_t pid;
	int requests;
	FILE *answers;
};

struct command {
	char *label;
	char *input;
	unsigned long lines_at_a_time;
	struct string_list lines;
	struct strvec args;
	bool answers_have_contents;
};

struct plan {
	struct variant *variants;
	size_t variants_nr, variants_alloc;
	struct command *commands;
	size_t commands_nr, commands_alloc;
};

static void read_lines(const char *path, struct string_list *lines)
{
	struct strbuf line = STRBUF_INIT;
	FILE *file = xfopen(path, "r");

	string_list_init_dup(lines);
	while (strbuf_getline(&line, file) != EOF)
		string_list_append(lines, line.buf);
	strbuf_release(&line);
	fclose(file);
}

static int add_variant(struct plan *plan, const char **words)
{
	struct variant variant = { .env = STRVEC_INIT, .program = STRVEC_INIT };

	variant.name = xstrdup(*words++);
	while (*words && strchr(*words, '='))
		strvec_push(&variant.env, *words++);
	strvec_pushv(&variant.program, words);

	ALLOC_GROW(plan->variants, plan->variants_nr + 1, plan->variants_alloc);
	plan->variants[plan->variants_nr++] = variant;
	return variant.program.nr ? 0 : error("the variant has no program");
}

static int add_command(struct plan *plan, const char **words)
{
	struct command command = { .args = STRVEC_INIT };

	if (!words[1] || !words[2] ||
	    !git_parse_ulong(words[2], &command.lines_at_a_time))
		return error("expected a label, a file and a number");
	if (command.lines_at_a_time > REQUESTS_PER_TURN)
		return error("more than %d lines at a time", REQUESTS_PER_TURN);

	command.label = xstrdup(words[0]);
	command.input = xstrdup(words[1]);
	if (command.lines_at_a_time)
		read_lines(command.input, &command.lines);
	for (words += 3; *words; words++) {
		strvec_push(&command.args, *words);
		if (!strcmp(*words, "--batch"))
			command.answers_have_contents = true;
	}

	ALLOC_GROW(plan->commands, plan->commands_nr + 1, plan->commands_alloc);
	plan->commands[plan->commands_nr++] = command;
	return 0;
}

static void read_plan(struct plan *plan, const char *path,
		      int (*add)(struct plan *plan, const char **words))
{
	struct string_list lines;

	read_lines(path, &lines);
	for (size_t i = 0; i < lines.nr; i++) {
		const char **words;
		int count = split_cmdline(lines.items[i].string, &words);

		if (count < 0)
			die("%s:%d: %s", path, (int)i + 1,
			    split_cmdline_strerror(count));
		if (add(plan, words))
			die("%s:%d: bad line", path, (int)i + 1);
		free(words);
	}
	string_list_clear(&lines, 0);
}

static void release_plan(struct plan *plan)
{
	for (size_t i = 0; i < plan->variants_nr; i++) {
		free(plan->variants[i].name);
		strvec_clear(&plan->variants[i].env);
		strvec_clear(&plan->variants[i].program);
	}
	for (size_t i = 0; i < plan->commands_nr; i++) {
		free(plan->commands[i].label);
		free(plan->commands[i].input);
		string_list_clear(&plan->commands[i].lines, 0);
		strvec_clear(&plan->commands[i].args);
	}
	free(plan->variants);
	free(plan->commands);
}

/*
 * Not by start_command(): a child of fork() is charged for tearing down its
 * copy of us, which would make all variants look more alike than they are.
 */
static void start(struct variant *variant, const struct command *command)
{
	struct strvec argv = STRVEC_INIT;
	posix_spawn_file_actions_t actions;
	int in[2] = { -1, -1 }, out[2];

	if (!command->lines_at_a_time)
		in[0] = xopen(command->input, O_RDONLY | O_CLOEXEC);
	else if (pipe2(in, O_CLOEXEC))
		die_errno("cannot make a pipe");
	if (pipe2(out, O_CLOEXEC))
		die_errno("cannot make a pipe");

	strvec_pushv(&argv, variant->program.v);
	strvec_pushv(&argv, command->args.v);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, in[0], 0);
	posix_spawn_file_actions_adddup2(&actions, out[1], 1);
	errno = posix_spawnp(&variant->pid, argv.v[0], &actions, NULL,
			     (char *const *)argv.v,
			     (char *const *)variant->env.v);
	if (errno)
		die_errno("cannot run '%s'", argv.v[0]);
	posix_spawn_file_actions_destroy(&actions);
	strvec_clear(&argv);

	close(in[0]);
	close(out[1]);
	variant->requests = in[1];
	variant->answers = xfdopen(out[0], "r");
}

/* Read and drop up to so many bytes, and return how many there were. */
static size_t skip_bytes(FILE *file, size_t wanted)
{
	static char buffer[65536];
	size_t skipped = 0;

	while (skipped < wanted && !feof(file) && !ferror(file)) {
		size_t left = wanted - skipped;

		skipped += fread(buffer, 1,
				 left < sizeof(buffer) ? left : sizeof(buffer),
				 file);
	}
	return skipped;
}

static void read_answer(FILE *answers, const struct command *command)
{
	char header[1024];
	const char *size;

	if (!fgets(header, sizeof(header), answers) ||
	    !(size = strrchr(header, ' ')) || !isdigit(size[1]))
		die("%s: a request found no object", command->label);
	if (command->answers_have_contents) {
		size_t with_newline = strtoul(size, NULL, 10) + 1;

		if (skip_bytes(answers, with_newline) != with_newline)
			die("%s: an answer was cut short", command->label);
	}
}

static void converse(const struct variant *variant,
		     const struct command *command, size_t next, size_t end)
{
	struct strbuf requests = STRBUF_INIT;

	while (next < end) {
		size_t count = 0;

		strbuf_reset(&requests);
		for (; next < end && count < command->lines_at_a_time; count++)
			strbuf_addf(&requests, "%s\n",
				    command->lines.items[next++].string);
		if (write_in_full(variant->requests, requests.buf, requests.len) < 0)
			die_errno("%s: cannot send a request", command->label);
		while (count--)
			read_answer(variant->answers, command);
	}
	strbuf_release(&requests);
}

static uintmax_t microseconds(const struct timeval *time)
{
	return (uintmax_t)time->tv_sec * 1000000 + time->tv_usec;
}

static void finish(const struct variant *variant, const struct command *command,
		   unsigned long round)
{
	struct rusage usage;
	int status;

	if (variant->requests >= 0)
		close(variant->requests);
	skip_bytes(variant->answers, SIZE_MAX);
	fclose(variant->answers);

	if (wait4(variant->pid, &status, 0, &usage) < 0)
		die_errno("cannot wait for '%s'", variant->program.v[0]);
	if (status)
		die("%s failed under %s", command->label, variant->name);
	printf("%lu %s %s %" PRIuMAX " %ld %ld\n", round, command->label,
	       variant->name,
	       microseconds(&usage.ru_utime) + microseconds(&usage.ru_stime),
	       usage.ru_minflt + usage.ru_majflt, usage.ru_maxrss);
}

/* In a fixed order, a variant would always find the caches as one other left them. */
static void shuffle_variants(struct plan *plan)
{
	for (size_t left = plan->variants_nr; left > 1; left--) {
		size_t chosen = git_rand(CSPRNG_BYTES_INSECURE) % left;

		if (chosen != left - 1)
			SWAP(plan->variants[chosen], plan->variants[left - 1]);
	}
}

static void run_under_all_variants(struct plan *plan,
				   const struct command *command,
				   unsigned long round)
{
	size_t next = 0;

	do {
		size_t end = next + REQUESTS_PER_TURN;

		if (end > command->lines.nr)
			end = command->lines.nr;
		shuffle_variants(plan);
		for (size_t i = 0; i < plan->variants_nr; i++) {
			struct variant *variant = &plan->variants[i];

			if (!next)
				start(variant, command);
			converse(variant, command, next, end);
			if (end == command->lines.nr)
				finish(variant, command, round);
		}
		next = end;
	} while (next < command->lines.nr);
}

int cmd__paired_runs(int argc, const char **argv)
{
	struct plan plan = { 0 };
	unsigned long rounds;

	if (argc != 4 || !git_parse_ulong(argv[1], &rounds))
		usage("test-tool paired-runs <rounds> <variants> <commands>");
	read_plan(&plan, argv[2], add_variant);
	read_plan(&plan, argv[3], add_command);

	for (unsigned long round = 0; round < rounds; round++)
		for (size_t i = 0; i < plan.commands_nr; i++)
			run_under_all_variants(&plan, &plan.commands[i], round);

	release_plan(&plan);
	return 0;
}

#else

int cmd__paired_runs(int argc UNUSED, const char **argv UNUSED)
{
	die("paired-runs needs Linux");
}

#endif
