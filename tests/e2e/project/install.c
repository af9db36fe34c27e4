/* A release, from its tarball to its removal, away from the checkout. */
#include "common/base/version.h"
#include "support/installed.h"

#define RELEASE "diagtrace-" DIAGTRACE_VERSION

/* The make that runs the tests would pass on its own O= and job server. */
#define make_in(place, ...) \
	run_ok(COMMAND(.argv = LIST("make", "-j2", __VA_ARGS__), .folder = (place), \
		       .timeout_s = 600, \
		       .env = LIST("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "O", "PREFIX", "DESTDIR")))

static const char *files_in(const char *folder)
{
	return run_ok(COMMAND(.argv = LIST("sh", "-c", "find . ! -type d | sort"), .folder = folder,
			      .env = LIST("LC_ALL=C")))
		.out;
}

static void check_staged_install(void)
{
	const char *destdir = formatted("DESTDIR=%s", scratch_path("staging area"));

	make_in(RELEASE, "install", "PREFIX=/opt/diag", destdir);
	cr_assert_str_eq(files_in("staging area/opt/diag"), files_in("prefix"));

	const char *search = formatted("PKG_CONFIG_PATH=%s",
				       scratch_path("staging area/opt/diag/lib/pkgconfig"));
	const char *pkg_config = require_command("pkg-config", "pkg-config");
	struct outcome preload =
		run_ok(COMMAND(.argv = LIST(pkg_config, "--variable=preload", "diagtrace"),
			       .env = LIST(search)));

	cr_assert_str_eq(preload.out, "/opt/diag/lib/libdiagtrace.so\n");
	assert_lacks(run_ok(COMMAND(.argv = LIST(pkg_config, "--libs", "diagtrace"),
				    .env = LIST(search)))
			     .out,
		     "-l");
	run_ok(COMMAND(.argv = LIST(pkg_config, "--exact-version", DIAGTRACE_VERSION, "diagtrace"),
		       .env = LIST(search)));

	make_in(RELEASE, "uninstall", "PREFIX=/opt/diag", destdir);
	cr_assert_str_empty(files_in("staging area"));
}

static void check_main_job(struct backend backend)
{
	struct outcome untraced = run_ok(COMMAND(.argv = LIST("./gp"), .env = backend.env));
	struct outcome traced =
		run_ok(COMMAND(.argv = LIST("prefix/bin/diag-analyze", "run", "--", "./gp"),
			       .env = backend.env));

	assert_contains(traced.out, untraced.out);
	assert_contains(traced.out, "dpotrf");
	assert_contains(traced.out, "diag-bench dposv --uplo L --n 800 --nrhs 1");

	/* The example fits five length scales, fits the best again, and predicts. */
	const cJSON *calls = read_own_calls("trace.bin");

	assert_count(calls, "dposv @lapack/liblapack.so.3 uplo=L n=800 nrhs=1 info=0", 6);
	assert_count(calls, "dgemv @blas/libblas.so.3 m=2000 n=800 beta=-1", 1);

	struct outcome replayed =
		run_ok(COMMAND(.argv = LIST("prefix/bin/diag-bench", "-f", "-", "--iters", "1"),
			       .input = traced.out));

	assert_contains(replayed.out, "dposv uplo=L n=800 nrhs=1 lda=800 ldb=800 -> info=0");
	assert_contains(replayed.out, "Projected total");
}

static void check_python_package(void)
{
	const char *script = "PYTHONPATH=$(echo prefix/lib/python3*/site-packages) "
			     "python3 -m diagtrace script.py";

	write_text("script.py", "print('it ran')\n");
	assert_contains(run_ok(COMMAND(.argv = LIST("sh", "-c", script))).out, "it ran");
}

Test(install, a_tarball_builds_installs_runs_and_uninstalls)
{
	leave_out_of_quick_tier();

	struct backend backend = reference_backend();
	const char *prefix = formatted("PREFIX=%s", scratch_path("prefix"));

	make_in(SOURCE_DIR, "dist", formatted("O=%s", scratch_folder()));
	run_ok(COMMAND(.argv = LIST("tar", "xf", RELEASE ".tar.gz")));
	make_in(RELEASE, "install", "example", prefix);

	for (const char *const *name =
		     LIST("bin/diag-analyze", "bin/diag-bench", "share/man/man1/diag-bench.1",
			  "lib/libdiagtrace.so", "share/man/man1/diag-analyze.1",
			  "share/man/man5/diagtrace-format.5", "share/man/man7/libdiagtrace.7");
	     *name; name++)
		cr_expect(file_exists(formatted("prefix/%s", *name)), "%s is not installed", *name);
	check_staged_install();

	/* With the build gone, the analyzer can only find the installed preload. */
	run_ok(COMMAND(.argv = LIST("cp", RELEASE "/build/gp", ".")));
	make_in(RELEASE, "clean");
	check_main_job(backend);
	check_python_package();

	make_in(RELEASE, "uninstall", prefix);
	cr_assert_str_empty(files_in("prefix"));
}
