#include "builtin.h"
#include "gettext.h"
#include "strvec.h"
#include "trace2.h"

/*
 * The reader is a program of its own, so that the Git which serves requests
 * does not carry it. Become that program rather than wait for it, as a dashed
 * command would, so that a signal for this pid reaches it.
 */
int cmd_trace2(int argc UNUSED, const char **argv, const char *prefix UNUSED,
	       struct repository *repo UNUSED)
{
	static const char program[] = "git-trace2--read";
	struct strvec args = STRVEC_INIT;
	int exec_id;

	strvec_push(&args, "git-trace2");
	strvec_pushv(&args, argv + 1);
	exec_id = trace2_exec(program, args.v);
	execvp(program, (char *const *)args.v);
	error_errno(_("cannot run %s"), program);
	trace2_exec_result(exec_id, -1);
	strvec_clear(&args);
	return 1;
}
