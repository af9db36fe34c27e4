/* The checks for hardware must work on the day that someone has a GPU, so they run here on the
 * stand-ins. */
#include "cuda/cuda_support.h"

#include <stdlib.h>

#define SMALL "--order", "24", "--loop-calls", "5", "--rounds", "1"

/* The others need a framework, the real runtime, most of a library, or a steady clock. */
#define PASSING_ON_STANDINS \
	"basics", "graphs/", "libraries/products", "libraries/shared", "replays/c-", \
		"replays/emitted", "timeline"

static const char *built_kit(void)
{
	require_cuda_file("cuda/runtime/libcudart.so.13");
	return build_path("gpu-kit");
}

/* A copy of the kit with one more file of checks, which comes first. */
static const char *kit_with(const char *checks)
{
	run_ok(COMMAND(.argv = LIST("cp", "-R", built_kit(), "kit")));
	write_text(
		"kit/checks/added.py",
		formatted(
			"import os, shlex, subprocess, sys\nfrom harness import *\nORDER = -1\n%s",
			checks));
	return scratch_path("kit");
}

/* `setting` is NAME=value, or null. */
static struct outcome run_kit(const char *kit, const char *setting, const char *const *options)
{
	const char *standins = program_path("cuda");
	const char *const *start =
		LIST("python3", formatted("%s/run.py", kit), "--output", "results", SMALL);

	return run(
		COMMAND(.argv = joined_lists(start, options),
			.env = LIST(formatted("LD_LIBRARY_PATH=%s/runtime:%s", standins, standins),
				    setting)));
}

static const char *results(void)
{
	return read_file("results/results.txt", NULL);
}

static const char *verdict_of(const char *check)
{
	return formatted("%.4s", rest_of_line(unwrapped(results()), formatted("%s ", check)));
}

static void unpack(const char *archive)
{
	run_ok(COMMAND(.argv = LIST("python3", "-m", "zipfile", "-e", archive, "unpacked")));
}

Test(gpu_kit, passes_in_a_root_with_only_glibc_and_python)
{
	const char *kit = built_kit();
	const char *unshare = require_command("unshare", "util-linux");
	struct outcome trial =
		run(COMMAND(.argv = LIST(unshare, "-Urmn", "mount", "-t", "tmpfs", "none", ".")));

	if (trial.status != 0)
		skip_as_expected(KERNEL_LIMIT, "cannot mount in a private namespace: %s",
				 trial.err);

	struct outcome outcome =
		run(COMMAND(.argv = LIST(unshare, "-Urmn",
					 source_path("tests/e2e/gpu_kit/programs/bare_root.sh"),
					 kit, program_path("cuda"), SMALL, "--only",
					 PASSING_ON_STANDINS, "arrays/cupy")));

	cr_assert(outcome.status == 0, "%s%s", outcome.out, outcome.err);
	assert_contains(results(), "the tracer: 10.000 of 10 ms");
	assert_contains(results(), "21 launches seen; CUPTI counts 21 kernels");
	cr_assert_str_eq(verdict_of("arrays/cupy"), "skip");
	assert_contains(rest_of_line(results(), "arrays/cupy"), "cupy in /");
	if (file_exists(formatted("%s/programs/solve", kit)))
		assert_contains(results(), " 0 failed, 1 skipped");

	unpack("results/fixtures.zip");
	assert_contains(analyze("profile", "unpacked/driver-device-time/trace.bin").out, "spin");
}

/* Python needs zlib and libffi too, so the root above cannot show that ours are bundled. */
Test(gpu_kit, commands_take_all_but_glibc_from_the_kit)
{
	const char *kit = built_kit();
	const char *script =
		"ldd bin/* lib/libdiagtrace.so | grep '=>' | grep -v '/bin/../lib/' | "
		"grep -Ev 'lib(c|m|dl|pthread)[.]so'; ldd bin/diag-bench | grep -c libffi";

	assert_lacks(run_ok(COMMAND(.argv = LIST("sh", "-c", script), .folder = kit)).out, "=>");
}

Test(gpu_kit, a_traced_program_gets_none_of_its_libraries)
{
	const char *kit = kit_with(
		"@check(seconds=60)\n"
		"def maps(harness):\n"
		"    code = 'import ctypes, zlib; print(open(\"/proc/self/maps\").read())'\n"
		"    python = [sys.executable, '-c', code]\n"
		"    shell = ['sh', '-c', shlex.join(python)]\n"
		"    runs = [harness.run(command, Mode.TRACED) for command in (python, shell)]\n"
		"    runs.append(harness.execute([ANALYZER, 'run', '--', *python]))\n"
		"    words = {word for run in runs for word in run.output.split()}\n"
		"    return ' '.join(word for word in words if word.startswith(str(KIT))) + '.'\n");

	cr_assert(run_kit(kit, NULL, LIST("--only", "added")).status == 0, "%s", results());
	assert_contains(results(), formatted(" s  %s/lib/libdiagtrace.so.\n", kit));
}

Test(gpu_kit, is_small_and_each_part_is_short)
{
	const char *size = run_ok(COMMAND(.argv = LIST("du", "-sb", built_kit()))).out;
	const char *list = run_kit(built_kit(), NULL, LIST("--list")).out;

	cr_assert_lt(strtol(size, NULL, 10), 30 << 20);
	cr_assert_str_eq(formatted("%.7s", list), "basics/");
	assert_lacks(list, "/invalid");
}

Test(gpu_kit, the_check_of_pytorchs_graphs_passes_on_a_stand_in)
{
	run_ok(COMMAND(.argv = LIST("install", "-D",
				    source_path("tests/e2e/gpu_kit/programs/torch.py"),
				    "site-packages/torch.py")));

	const char *path = formatted("PYTHONPATH=%s", scratch_path("site-packages"));

	cr_assert(run_kit(built_kit(), path, LIST("--only", "graphs_in_frameworks/torch")).status ==
			  0,
		  "%s", results());
	assert_contains(results(), "400 replayed kernels");
}

Test(gpu_kit, a_replay_gets_the_libraries_beside_the_one_that_it_names)
{
	const char *kit = kit_with("from checks.replays import replay\n"
				   "@check(seconds=60)\n"
				   "def path(harness):\n"
				   "    line = 'diag-bench cublasDgemm --m 1 --n 1 --k 1 --lib "
				   "/wheel/libcublas.so.13'\n"
				   "    return (replay(harness, [line], Mode.UNTRACED)[0].folder / "
				   "'command').read_text()\n");

	run_kit(kit, NULL, LIST("--only", "added"));
	assert_contains(results(), "LD_LIBRARY_PATH=/wheel:");
}

Test(gpu_kit, does_not_pass_without_a_gpu)
{
	cr_assert_eq(run_kit(built_kit(), "STANDIN_NO_DEVICE=1", NULL).status, 2);
	assert_contains(results(), "no NVIDIA GPU");
}

Test(gpu_kit, lost_device_time_fails_only_the_checks_of_it)
{
	const char *const *options = LIST("--only", "basics/device", "basics/kernel", "basics/end");

	cr_assert_eq(run_kit(built_kit(), "STANDIN_RECORD_LIMIT=7", options).status, 1);
	cr_assert_str_eq(verdict_of("basics/device-time"), "FAIL");
	cr_assert_str_eq(verdict_of("basics/kernel-names"), "pass");
	assert_contains(results(), "    the tracer: 7.000 of 10 ms\n");
	assert_contains(results(), "    _exit: 7.000 of 10 ms\n");
	assert_contains(results(), "    reset: 7.000 of 10 ms\n");

	unpack("results/failures.zip");
	assert_contains(analyze("profile", "unpacked/basics.device-time/002-spin/trace.bin").out,
			"spin");
}

Test(gpu_kit, a_faulty_check_hides_no_other)
{
	const char *kit = kit_with("@check(seconds=60)\n"
				   "def raises(harness): return {}['missing']\n"
				   "@check(seconds=240)\n"
				   "def dies(harness): os._exit(3)\n");

	write_text("kit/checks/broken.py", "def (");

	const char *const *options = LIST("--only", "added", "broken", "basics/commands");

	cr_assert_eq(run_kit(kit, NULL, options).status, 1);
	assert_contains(results(), "KeyError: 'missing'");
	assert_contains(results(), "ended with status 3");
	assert_contains(results(), "SyntaxError");
	assert_contains(results(), "it could take 306 s");
	assert_contains(results(), "1 passed, 4 failed");
}

/* The program leaves the check's process group and ignores the signals that it can. */
Test(gpu_kit, a_hung_check_is_killed_with_its_programs)
{
	write_text("hang.sh", formatted("trap '' ABRT TERM; echo $$ >%s; exec sleep 100\n",
					scratch_path("pid")));

	const char *kit =
		kit_with(formatted("@check(seconds=2)\n"
				   "def hangs(harness):\n"
				   "    subprocess.run(['sh', '%s'], preexec_fn=os.setpgrp)\n",
				   scratch_path("hang.sh")));

	cr_assert_eq(run_kit(kit, NULL, LIST("--only", "added", "basics/commands")).status, 1);
	assert_contains(results(), "killed after 2 s");
	assert_contains(results(), "still running: sleep 100");
	assert_contains(results(), "1 passed, 1 failed");

	/* It may be a zombie, since nothing here has to reap it. */
	const char *script = "! grep -qs sleep /proc/$(cat pid)/cmdline";

	run_ok(COMMAND(.argv = LIST("sh", "-c", script)));
}

Test(gpu_kit, stops_in_time_and_goes_on_from_there)
{
	const char *kit = kit_with("@check(seconds=30)\n"
				   "def short(harness): return 'one'\n"
				   "@check(seconds=200)\n"
				   "def long(harness): return 'two'\n");

	cr_assert_eq(run_kit(kit, NULL, LIST("--only", "added", "--seconds", "100")).status, 1);
	assert_contains(results(), "Go on with --from added/long\n1 passed, 0 failed");
	cr_assert_eq(run_kit(kit, NULL, LIST("--only", "added", "--from", "added/long")).status, 0);
	cr_assert_eq(count_occurrences(results(), " pass "), 2);
}
