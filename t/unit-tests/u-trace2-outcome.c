#include "unit-test.h"
#include "trace2/read/outcome.h"

static const char *judge(const char *name, enum tr2_end end, int code,
			 const char *message)
{
	struct tr2_error error = { .message = message };
	struct tr2_process process = { .end = end, .code = code };

	process.node.name = name;
	process.node.process = &process;
	process.node.errors = message ? &error : NULL;
	return tr2_outcome_name(tr2_outcome_judge(&process));
}

void test_trace2_outcome__no_is_an_answer(void)
{
	cl_assert_equal_s(judge("config", TR2_END_EXIT, 1, NULL), "negative");
	cl_assert_equal_s(judge("config", TR2_END_EXIT, 1, "bad key"), "error");
	cl_assert_equal_s(judge("config", TR2_END_EXIT, 129, NULL), "error");
	cl_assert_equal_s(judge("config", TR2_END_EXIT, 0, "bad key"), "ok");
}

void test_trace2_outcome__only_a_server_has_clients_that_leave(void)
{
	const char *message = "the remote end hung up unexpectedly";

	cl_assert_equal_s(judge("upload-pack", TR2_END_EXIT, 128, message),
			  "hangup");
	cl_assert_equal_s(judge("fetch", TR2_END_EXIT, 128, message), "error");
}

void test_trace2_outcome__signals(void)
{
	cl_assert_equal_s(judge("log", TR2_END_SIGNAL, 13, NULL), "hangup");
	cl_assert_equal_s(judge("log", TR2_END_SIGNAL, 15, NULL), "cancelled");
	cl_assert_equal_s(judge("log", TR2_END_SIGNAL, 24, NULL), "killed");
	cl_assert_equal_s(judge("log", TR2_END_SIGNAL, 11, NULL), "crashed");
	cl_assert_equal_s(judge("log", TR2_END_DEAD, 0, NULL), "killed");
}

void test_trace2_outcome__list(void)
{
	unsigned int set = 0;

	cl_must_pass(tr2_outcome_parse("ok,killed", &set));
	cl_assert_equal_i(set, 1 << TR2_OUTCOME_OK | 1 << TR2_OUTCOME_KILLED);
	cl_must_fail(tr2_outcome_parse("kill", &set));
	cl_must_fail(tr2_outcome_parse("ok,", &set));
}
