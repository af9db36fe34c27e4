/* Pressing Tab in real shells. */
#include "support/installed.h"

/* What each line has become after a Tab, one on a line. */
static char *after_tab(const char *shell, const char *loading, const char *const *lines)
{
	return run_ok(COMMAND(.argv = joined_lists(
				      LIST(debian_python(), script_path("analyzer", "press_tab.py"),
					   require_command(shell, shell), BUILD_DIR, loading),
				      lines)))
		.out;
}

static void assert_completes(const char *shell, const char *loading)
{
	static const char *const cases[][2] = {
		{"diag-analyze prof", "diag-analyze profile"},
		{"diag-analyze profile --fl", "diag-analyze profile --flat"},
		{"diag-analyze calls --fl", "diag-analyze calls --fl"},
		{"diag-analyze --top 3 sha", "diag-analyze --top 3 shapes"},
		{"diag-analyze export --format fo", "diag-analyze export --format folded"},
		{"diag-analyze export --weight=d", "diag-analyze export --weight=device"},
		{"diag-analyze --select scala", "diag-analyze --select scalapack"},
		{"diag-analyze check my", "diag-analyze check my\\ trace.bin"},
		{"diag-analyze lines --top my", "diag-analyze lines --top my"},
		{"diag-analyze run --pa", "diag-analyze run --patch"},
		{"diag-analyze run --patch -- diag-b", "diag-analyze run --patch -- diag-bench"},
		{"diag-analyze run ./a --pa", "diag-analyze run ./a --pa"},
		{"diag-bench dgesd", "diag-bench dgesdd"},
		{"diag-bench dgesv --nr", "diag-bench dgesv --nrhs"},
		{"diag-bench dgesv --format j", "diag-bench dgesv --format json"},
	};
	write_text("my trace.bin", "");
	const char *typed[COUNT(cases) + 1] = {0};
	const char *expected = "";
	for (size_t i = 0; i < COUNT(cases); i++) {
		typed[i] = cases[i][0];
		expected = formatted("%s%s\n", expected, cases[i][1]);
	}
	cr_assert_str_eq(after_tab(shell, loading, typed), expected);
}

Test(completion, works_in_bash)
{
	assert_completes("bash", "source <(diag-analyze completion bash)");
}

Test(completion, works_in_zsh)
{
	assert_completes("zsh",
			 "autoload compinit; compinit -uD; source <(diag-analyze completion zsh)");
}

Test(completion, works_at_the_first_tab_from_a_folder_of_zsh_functions)
{
	make_folder("functions");
	write_text("functions/_diag-analyze", analyze("completion", "zsh").out);
	cr_assert_str_eq(after_tab("zsh", "fpath+=$PWD/functions; autoload compinit; compinit -uD",
				   LIST("diag-analyze prof", "diag-bench dgesd")),
			 "diag-analyze profile\ndiag-bench dgesdd\n");
}

Test(completion, refuses_another_shell)
{
	assert_refused(analyze("completion", "fish"), "bash or zsh");
}
