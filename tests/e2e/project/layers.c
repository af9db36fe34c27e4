/* The check of dependencies that `make lint` runs, on a tiny tree with one fault at a time. */
#include "support/harness.h"

#define LAYERS \
	"preload/common\n" \
	"preload/low # a comment\n" \
	"preload/left preload/right\n" \
	"analyzer/view\n"

static void shell(const char *script)
{
	run_ok(COMMAND(.argv = LIST("sh", "-ec", script)));
}

static void add_file(const char *name, const char *text)
{
	shell(formatted("mkdir -p $(dirname %s)", name));
	write_text(name, text);
}

/* Also compiles it, into obj/. */
static void add_source(const char *module, const char *text)
{
	add_file(formatted("%s.c", module), text);
	shell(formatted("m=%s; mkdir -p obj/${m%%/*}; cc -Ipreload -c -o obj/$m.o $m.c", module));
}

/* A sound tree, whose dependencies are made both by includes and by symbols. */
static void make_tree(void)
{
	require_command("python3", "python3");
	add_file("layers.txt", LAYERS);
	add_file("preload/common/base.h", "extern int base;\n");
	add_file("preload/low/low.h", "extern int low;\n");
	add_file("preload/left/left.h", "extern int left;\n");
	add_source("preload/common/base", "int base;\n");
	add_source("preload/low/low", "#include \"common/base.h\"\nint low, *p = &base;\n");
	add_source("preload/left/left", "#include \"low/low.h\"\nint left, *q = &low;\n");
	add_source("analyzer/view/view", "#include \"common/base.h\"\nint *r = &base;\n");
}

/* `faults` is all that the check should print. It must fail exactly when that is not empty. */
static void assert_faults(const char *faults)
{
	struct outcome outcome =
		run(COMMAND(.argv = LIST("python3", "-B", source_path("scripts/lint/layers.py"),
					 "layers.txt", "obj")));

	cr_assert_str_eq(outcome.err, faults, "%sand not:\n%s", outcome.err, faults);
	cr_assert_eq(outcome.status, *faults ? 1 : 0);
}

TestSuite(layers, .init = make_tree);

Test(layers, a_sound_tree_passes)
{
	assert_faults("");
}

Test(layers, an_upward_include_fails_however_it_is_spelled)
{
	const char *const spellings[][2] = {{"\"left/left.h\"", "left/left.h"},
					    {"<left/left.h>", "left/left.h"},
					    {"\"../left/left.h\"", "../left/left.h"}};

	for (size_t i = 0; i < COUNT(spellings); i++) {
		add_file("preload/low/up.h", formatted("#include %s\n", spellings[i][0]));
		assert_faults(formatted("preload/low/up includes %s, but preload/low may not "
					"depend on preload/left\n",
					spellings[i][1]));
	}
}

Test(layers, an_upward_symbol_fails)
{
	add_source("preload/low/up", "extern int left; int *up = &left;\n");
	assert_faults("preload/low/up uses left, but preload/low may not depend on preload/left\n");
}

Test(layers, folders_on_one_line_may_not_use_each_other)
{
	add_file("preload/right/right.h", "#include \"left/left.h\"\n");
	assert_faults("preload/right/right includes left/left.h, but preload/right may not depend "
		      "on preload/left\n");
}

Test(layers, the_analyzer_may_use_only_the_common_part_of_the_preload)
{
	add_file("analyzer/view/peek.h", "#include \"low/low.h\"\n");
	assert_faults("analyzer/view/peek includes low/low.h, but analyzer/view may not depend on "
		      "preload/low\n");
}

Test(layers, a_cycle_within_a_folder_fails)
{
	add_file("preload/low/a.h", "extern int a;\n");
	add_source("preload/low/a", "extern int b; int a, *to_b = &b;\n");
	add_source("preload/low/b", "#include \"low/a.h\"\nint b;\n");
	assert_faults("cycle: preload/low/a uses b; preload/low/b includes low/a.h\n");
}

Test(layers, a_folder_that_is_not_listed_fails)
{
	add_file("preload/new/new.h", "");
	assert_faults("preload/new/new: its folder is not in the list of layers\n");
}

Test(layers, a_folder_may_hold_40_c_files)
{
	shell("mkdir -p tests/full; for i in $(seq 40); do touch tests/full/$i.c; done");
	assert_faults("");
	add_file("tests/full/last.h", "");
	assert_faults("tests/full has 41 C files; the limit is 40\n");
}

Test(layers, the_object_of_a_removed_or_changed_source_is_ignored)
{
	add_source("preload/low/gone", "extern int left; int *gone = &left;\n");
	add_source("preload/low/mended", "extern int left; int *mended = &left;\n");
	shell("mv preload/low/gone.c preload/low/gone.h; echo >preload/low/mended.c;"
	      "touch -d '1 hour ago' obj/preload/low/mended.o");
	assert_faults("");
}

Test(layers, a_tree_that_was_not_built_fails)
{
	shell("rm -r obj");
	assert_faults("obj has no objects\n");
}
