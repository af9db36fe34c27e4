/* What the preload records of real libraries' threads. Only counts are checked here, since times
 * depend on the machine's load; thread_contention.c has the rules. */
#include "support/analyzer.h"
#include "support/installed.h"

#include <sched.h>

static int usable_cores(void)
{
	cpu_set_t cores;

	cr_assert_eq(sched_getaffinity(0, sizeof cores, &cores), 0);
	return CPU_COUNT(&cores);
}

/* OpenBLAS threads dtrtrs at any size, and dtrsm only if it is large. Busy cores can make a
 * threaded call take milliseconds, so `repeat` stops after a time. */
static void trace_script(const char *library, const char *body, const char *const *env)
{
	if (usable_cores() < 2)
		skip_as_expected(OTHER_PROCESSOR,
				 "a BLAS uses no more threads than there are cores");
	const char *script = formatted(
		"import os, time\n"
		"from ctypes import *\n"
		"blas = CDLL('%s')\n"
		"a, b, one = (c_double * 2**18)(), (c_double * 2**18)(), byref(c_double(1))\n"
		"for i in range(24): a[25 * i] = 1\n"
		"n, big, info = byref(c_int(24)), byref(c_int(512)), byref(c_int())\n"
		"def trtrs(): blas.dtrtrs_(b'U', b'N', b'N', n, n, a, n, b, n, info)\n"
		"def trsm(): blas.dtrsm_(b'L', b'U', b'N', b'N', n, n, one, a, n, b, n)\n"
		"def gemm(): blas.dgemm_(b'N', b'N', big, big, big, one, a, big, a, big, one, b, "
		"big)\n"
		"def repeat(call):\n"
		"    end = time.time() + 0.3\n"
		"    while time.time() < end:\n"
		"        for _ in range(150): call()\n"
		"%s",
		library, body);

	run_ok(COMMAND(.argv = LIST(require_command("python3", "python3"), "-c", script),
		       .env = env, .traced = true));
}

Test(thread_use, tiny_calls_are_blamed_only_if_they_were_threaded)
{
	trace_script(OPENBLAS_FILE, "repeat(trtrs)", LIST("OPENBLAS_NUM_THREADS=2"));
	assert_contains(analyze("check", "trace.bin").out, "such as dtrtrs, ran on 2 threads");
	assert_contains(analyze("check", "trace.bin").out, "Set OPENBLAS_NUM_THREADS=1.");
	trace_script(OPENBLAS_FILE, "gemm(); repeat(trsm)", LIST("OPENBLAS_NUM_THREADS=2"));
	assert_lacks(analyze("check", "trace.bin").out, "threaded-tiny-calls");
}

/* OMP_WAIT_POLICY=ACTIVE keeps a worker awake while the program sleeps. */
#define SPINNING_MKL \
	LIST("MKL_THREADING_LAYER=INTEL", "MKL_DYNAMIC=FALSE", "OMP_NUM_THREADS=2", \
	     "OMP_WAIT_POLICY=ACTIVE")

Test(thread_use, openmps_workers_are_not_called_idle_if_the_program_uses_them)
{
	const char *idle = "gemm(); time.sleep(0.4 + 2 * (time.time() - start))\n";

	trace_script(MKL_FILE("libmkl_rt.so"), formatted("start = time.time(); %s", idle),
		     SPINNING_MKL);
	assert_contains(analyze("check", "trace.bin").out, "[spinning-threads]");
	trace_script(MKL_FILE("libmkl_rt.so"),
		     formatted("start = time.time(); gemm()\n"
			       "CDLL('%s').GOMP_parallel(CDLL(None).getpid, None, 2, 0); %s",
			       MKL_FILE("libiomp5.so"), idle),
		     SPINNING_MKL);
	assert_lacks(analyze("check", "trace.bin").out, "[spinning-threads]");
}

Test(thread_use, mkl_gives_its_count_once_it_has_used_its_threads)
{
	trace_script(MKL_FILE("libmkl_rt.so"), "blas.MKL_Set_Num_Threads(3); gemm(); gemm()",
		     LIST("MKL_THREADING_LAYER=INTEL", "MKL_DYNAMIC=FALSE", "MKL_NUM_THREADS=1",
			  "OMP_WAIT_POLICY=PASSIVE"));
	const cJSON *system = analyze_json("sysinfo", "trace.bin");

	assert_json(json_at(system, "libraries.0"), "{'threads':3}");
	assert_json(json_at(system, "run.processes.0"), "{'threads':3}");
}

Test(thread_use, openmp_binding_its_first_thread_takes_no_cores_from_the_process)
{
	trace_script(OPENBLAS_FILE, "CDLL('libgomp.so.1'); gemm()",
		     LIST("OMP_PROC_BIND=true", "OPENBLAS_NUM_THREADS=2"));
	assert_number(analyze_json("sysinfo", "trace.bin"), "run.processes.0.cores",
		      usable_cores());
}
