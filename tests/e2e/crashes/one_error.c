/* One death gives one error, however many threads or ranks were in calls. */
#include "crashes/only_error.h"

Test(one_error, for_many_threads_in_calls)
{
	run(COMMAND(.argv = steps("small-stacks", "waiters=5 bad-dot"), .traced = true));
	assert_json(only_error("unfinished-call"), "{'name':'ddot','count':1}");
	const char *text = analyze("check").out;

	cr_assert_eq(count_occurrences(text, "note: another thread was in dasum"), 1, "%s", text);
	assert_contains(text, "(and 4 more like it)");
}

static void run_ranks(const char *words)
{
	const char *launcher =
		formatted("for rank in 0 1 2; do RANK=$rank WORLD_SIZE=3 \"$0\" %s; done", words);

	run(COMMAND(.argv = LIST("sh", "-c", launcher, program_path("small-stacks")),
		    .traced = true));
}

Test(one_error, for_ranks_that_die_alike)
{
	run_ranks("waiters=1 bad-dot");
	assert_json(only_error("unfinished-call"), "{'name':'ddot','count':3,'rank':0}");
}

Test(one_error, for_ranks_that_overflow_alike)
{
	run_ranks("thread=128 dot=200");
	assert_json(only_error("stack-overflow"), "{'name':'ddot','count':3}");
}
