/* Healthy programs get no findings. Real ones run on one thread, and threaded ones are judged from
 * recorded traces, so that this machine's load cannot change the result. */
#include "sampling/sampling_support.h"

#include <fcntl.h>
#include <unistd.h>

/* `mostly-untraced` only says where the time went, and an interpreter's start-up may earn it. */
static void assert_no_findings(const char *input)
{
	const cJSON *each;

	cJSON_ArrayForEach(each, json_at(analyze_json("report", input), "findings"))
		cr_assert_str_eq(json_string(each, "kind"), "mostly-untraced", "%s",
				 cJSON_Print(each));
}

static void assert_healthy(const char *const *command, const char *function)
{
	run_ok(COMMAND(.argv = command, .env = openblas_backend().env, .timeout_s = 180));
	assert_contains(output_of("profile", "."), function);
	assert_no_findings(".");
}

Test(healthy, numpy_and_scipy)
{
	assert_healthy(LIST(RUN, debian_python(), script_path("advice", "healthy.py")), "dgesv");
}

Test(healthy, r)
{
	const char *script = "n <- 300; a <- matrix(sin(1:n^2), n) + n * diag(n); x <- rep(1, n);"
			     "for (i in 1:600) { x <- a %*% x; x <- x / sqrt(sum(x^2)) };"
			     "for (i in 1:20) { a[7, 200] <- i; solve(a, x) };"
			     "v <- diag(solve(a)); e <- eigen(crossprod(a))";

	assert_healthy(LIST(RUN, RSCRIPT, "-e", script), "dgesv");
}

Test(healthy, octave)
{
	const char *script = "n = 300; a = rand(n) + n * eye(n); x = ones(n, 1);"
			     "for i = 1:1500, x = a * x; x /= norm(x); end;"
			     "for i = 1:20, a(7, 200) = i; a \\ x; end; v = diag(inv(a));";

	assert_healthy(LIST(RUN, OCTAVE, "--eval", script), "dgetrf");
}

/* As Julia starts, its forwarder gives OpenBLAS an impossible size to learn its integers' width. */
Test(healthy, julia)
{
	assert_healthy(LIST(RUN, require_cached("julia/bin/julia", "extra"), "--startup-file=no",
			    "-e", "rand(200, 200) * rand(200, 200)"),
		       "isamax");
}

Test(healthy, fortran)
{
	write_text("solve.f90", "program solve\n"
				"  integer, parameter :: n = 300\n"
				"  real(8), save :: a(n, n), x(n) = 1\n"
				"  integer :: pivots(n), info, i, j\n"
				"  do i = 1, 10\n"
				"    call random_number(a)\n"
				"    call dgetrf(n, n, a, n, pivots, info)\n"
				"    do j = 1, 20\n"
				"      call random_number(x)\n"
				"      call dgetrs('N', n, 1, a, n, pivots, x, n, info)\n"
				"    end do\n"
				"  end do\n"
				"end\n");
	run_ok(COMMAND(.argv = LIST(require_command("gfortran", "gfortran"), "-g", "-o", "solve",
				    "solve.f90", OPENBLAS_FILE)));
	assert_healthy(LIST(RUN, "./solve"), "dgetrs");
}

/* All were recorded on two idle cores with OpenBLAS: NumPy's large products and factorizations on
 * two threads; a pool of two workers on one thread each; and two MPI ranks with a core each. */
Test(healthy, recorded_threads_workers_and_ranks)
{
	for (const char *const *name = LIST("threads", "workers", "ranks"); *name; name++) {
		const char *folder = source_path(formatted("tests/fixtures/v3/healthy/%s", *name));

		assert_contains(output_of("profile", folder), "dgemm");
		assert_no_findings(folder);
	}
}

Test(healthy, the_recorded_threads_get_advice_once_they_wait_for_cores)
{
	struct trace_header header;

	run_ok(COMMAND(.argv = LIST("cp",
				    source_path("tests/fixtures/v3/healthy/threads/trace.bin"),
				    ".")));
	int file = open(scratch_path("trace.bin"), O_RDWR | O_CLOEXEC);

	cr_assert_eq(pread(file, &header, sizeof header, 0), sizeof header);
	header.cpu_wait_ns = header.cpu_ns /= 2;
	cr_assert_eq(pwrite(file, &header, sizeof header, 0), sizeof header);
	close(file);
	assert_contains(output_of("check"), "[thread-contention]");
}
