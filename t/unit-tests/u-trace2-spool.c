#include "unit-test.h"
#include "dir.h"
#include "trace2/collect/spool.h"
#include "trace2/read/reader.h"

#define SID    "20260101T000000.000000Z-H00000000-P70000001"
#define RECORD "{\"tree\":1,\"sid\":\"" SID "\",\"t\":[1,0,9],\"exit\":0}"

static struct tr2_spool spool;
static bool can_store;
static int commands;

static void take_command(const struct tr2_command *command, void *data UNUSED)
{
	struct string_list names = STRING_LIST_INIT_DUP;

	commands++;
	tr2_spool_list(&spool, command, &names);
	tr2_spool_judge(&spool, &names,
			can_store ? TR2_SPOOL_REMOVE : TR2_SPOOL_LEAVE);
	string_list_clear(&names, 0);
}

/*
 * Pass over the current folder twice, and return how many commands that gave.
 */
static int collect(bool store)
{
	struct tr2_reader_options options = { .command_fn = take_command };

	spool = (struct tr2_spool){
		.path = ".",
		.reader = tr2_reader_new(&options),
		.patience_ms = 3600 * 1000,
	};
	can_store = store;
	commands = 0;
	cl_must_pass(tr2_spool_open(&spool));
	for (int pass = 0; pass < 2; pass++) {
		while (tr2_spool_step(&spool))
			; /* nothing */
		tr2_reader_flush(spool.reader);
	}
	tr2_spool_close(&spool);
	tr2_reader_free(spool.reader);
	return commands;
}

void test_trace2_spool__file_stays_until_its_command_is_stored(void)
{
	write_file(SID, RECORD);
	cl_assert_equal_i(collect(false), 1);
	cl_assert(file_exists(SID));
	cl_assert_equal_i(collect(true), 1);
	cl_assert(!file_exists(SID));
}

void test_trace2_spool__unfinished_and_foreign_files_are_left_alone(void)
{
	write_file_buf(SID, RECORD, 20);
	write_file("notes", RECORD);
	cl_assert_equal_i(collect(true), 0);
	cl_assert(file_exists(SID));
	cl_assert(file_exists("notes"));
}
