/* rocBLAS and rocSOLVER, on stand-ins whose device memory faults when the host touches it. */
#include <signal.h>
#include <string.h>

#include "support/subjects.h"

#define PROGRAM "rocm-6/calls"
#define REGISTERED "registered getf2_pivot, warp 64\n"
#define GEMM_OUTPUT "ext launch 96 1, flags 97\n"
#define GETRF_OUTPUT "launch 1 2 3, 4 5 6, 512\next launch 89 1, flags 91\n"

#define START "hipMalloc size=4096", "rocblas_create_handle"
#define ON_HOST " pointer_mode=rocblas_pointer_mode_host"
#define ON_DEVICE " pointer_mode=rocblas_pointer_mode_device"
#define GEMM_KERNEL "  hipExtModuleLaunchKernel kernel=Cijk_DB"

static cJSON *trace(const char *words, const char *output)
{
	return trace_steps(PROGRAM, words, formatted(REGISTERED "%s", output));
}

Test(rocm_standins, device_memory_faults)
{
	cr_assert_eq(run(COMMAND(.argv = steps(PROGRAM, "touch-device"))).status, -SIGSEGV);
}

Test(rocm_standins, arguments_and_the_state_of_the_handle)
{
	assert_calls(trace("create=0 gemm=96 stream atomics=0 axpy dot",
			   GEMM_OUTPUT "zaxpy -3\ndot 3.5\n"),
		     START,
		     "rocblas_dgemm @librocblas.so.4 transa=N transb=T m=96 n=80 k=64 alpha=1.5 "
		     "lda=96 ldb=81 beta=-2 ldc=97 stream=\"0x0\" atomics_mode=null "
		     ".result=rocblas_status_success" ON_HOST,
		     GEMM_KERNEL " globalworksizex=96 localworksizey=8 flags=97",
		     "rocblas_zaxpy .symbol=rocblas_zaxpy_64 n=5000000000 alpha=[2,-0.5] incy=-3 "
		     "stream=\"0x5700\" atomics_mode=rocblas_atomics_not_allowed",
		     "rocblas_ddot n=7 result=3.5");
}

Test(rocm_standins, scalars_are_read_only_in_host_pointer_mode)
{
	assert_calls(trace("create=0 mode=1 gemm=96 dot mode=0 dot unseen gemm=96 dot",
			   GEMM_OUTPUT "dot 0\ndot 3.5\n" GEMM_OUTPUT "dot 0\n"),
		     START, "rocblas_dgemm m=96 alpha=null beta=null" ON_DEVICE, GEMM_KERNEL,
		     "rocblas_ddot result=null" ON_DEVICE, "rocblas_ddot result=3.5" ON_HOST,
		     "rocblas_dgemm alpha=null pointer_mode=null stream=null", GEMM_KERNEL,
		     "rocblas_ddot result=null pointer_mode=null");
}

Test(rocm_standins, each_handle_has_its_own_state_until_it_is_destroyed)
{
	cJSON *calls =
		trace("create=0 mode=1 atomics=1 create=1 dot use=0 dot destroy create=0 dot",
		      "dot 3.5\ndot 0\ndot 3.5\n");

	assert_calls(calls, START, "rocblas_create_handle", "rocblas_ddot" ON_HOST,
		     "rocblas_ddot atomics_mode=rocblas_atomics_allowed" ON_DEVICE,
		     "rocblas_destroy_handle", "rocblas_create_handle",
		     "rocblas_ddot atomics_mode=null" ON_HOST);
	cr_assert_str_neq(json_string(calls, "3.handle"), json_string(calls, "4.handle"));
}

Test(rocm_standins, ex_scalars_have_the_compute_type)
{
	assert_calls(trace("create=0 formats", "gemm_ex 4\ngemm_ex 4\ngemm_ex 4\ngemm_ex 4\n"),
		     START, "rocblas_gemm_ex alpha=1.5 beta=-2 ldd=8 solution_index=9 flags=4",
		     "rocblas_gemm_ex alpha=0.25 beta=3 compute_type=rocblas_datatype_f32_r",
		     "rocblas_gemm_ex alpha=-7 beta=1", "rocblas_gemm_ex alpha=[1,2] beta=[3,-4]");
}

Test(rocm_standins, failure_keeps_its_status)
{
	assert_calls(trace("create=0 gemm=-1", "status 4\n"), START,
		     "rocblas_dgemm m=-1 .result=rocblas_status_invalid_size");
}

Test(rocm_standins, solver_nests_what_it_calls_under_its_handle)
{
	cJSON *calls = trace("create=0 stream mode=1 getrf dot", GETRF_OUTPUT "dot 0\n");
	const char *handle = formatted(" .handle=\"%s\"", json_string(calls, "2.handle"));

	assert_calls(calls, START, "rocsolver_dgetrf m=90 n=70 lda=91 stream=\"0x5700\"",
		     formatted("  rocblas_ddot result=null" ON_DEVICE "%s", handle),
		     formatted("  hipLaunchKernel kernel=getf2_pivot griddimx=1 griddimy=2 "
			       "griddimz=3 blockdimx=4 blockdimy=5 blockdimz=6 sharedmembytes=512 "
			       "stream=\"0x5700\"%s",
			       handle),
		     "  rocblas_dgemm m=89 alpha=-1 beta=1" ON_HOST,
		     formatted("  " GEMM_KERNEL "%s", handle),
		     "rocblas_ddot result=null" ON_DEVICE);
}

Test(rocm_standins, pointer_mode_is_followed_through_calls_that_are_not_recorded)
{
	expect_output(COMMAND(.argv = steps(PROGRAM, "create=0 getrf mode=1 dot"),
			      .env = LIST("DIAGTRACE_INCLUDE=rocblas_ddot")),
		      REGISTERED GETRF_OUTPUT "dot 0\n");
	assert_calls(read_calls("trace.bin"), "rocblas_ddot n=90 result=null" ON_DEVICE,
		     "rocblas_ddot n=7 result=null" ON_DEVICE);
}

Test(rocm_standins, calls_that_measure_workspace_are_queries)
{
	cJSON *calls = trace("create=0 ask-size getrf gemm=96 take-size gemm=96",
			     "status 9\nstatus 9\n" GEMM_OUTPUT);

	assert_calls(calls, START, "rocsolver_dgetrf .query=true",
		     "rocblas_dgemm alpha=null .query=true .result=rocblas_status_size_increased",
		     "rocblas_dgemm alpha=1.5", GEMM_KERNEL);
	cr_assert_eq(count_calls(calls, "* .query=true"), 2);
}

Test(rocm_standins, kernel_takes_the_latest_name_of_its_address)
{
	assert_calls(trace("module-kernel=first module-kernel=second",
			   "ext launch 1024 1, flags 1\next launch 1024 1, flags 1\n"),
		     "hipMalloc", "hipExtModuleLaunchKernel kernel=first sharedmembytes=64",
		     "hipExtModuleLaunchKernel kernel=second");
}

#define TRMM \
	"rocblas_dtrmm_strided_batched .symbol=rocblas_dtrmm_strided_batched side=R uplo=L " \
	"transa=T diag=U m=10 n=20 alpha=0.5 lda=21 stride_a=500 ldb=11 stride_b=600 " \
	"batch_count=3"

Test(rocm_standins, trmm_since_rocm_6)
{
	assert_calls(trace("create=0 trmm", "trmm 3\n"), START, TRMM " ldc=12 stride_c=700");
}

static void assert_trmm_in_place(const char *program)
{
	cJSON *calls = trace_steps(program, "create=0 trmm", REGISTERED "trmm 3\n");

	assert_calls(calls, START, TRMM);
	cr_assert_null(json_find(calls, "2.args.ldc"));
}

Test(rocm_standins, older_trmm_by_soname)
{
	assert_trmm_in_place("rocm-5.7/calls");
}

Test(rocm_standins, older_trmm_in_a_renamed_library)
{
	assert_trmm_in_place("rocm-5-wheel/calls");
}

Test(rocm_standins, variadic_export_is_left_alone_even_when_asked_for)
{
	expect_output(COMMAND(.argv = steps(PROGRAM, "create=0 variadic"),
			      .env = LIST("DIAGTRACE_INCLUDE=rocblas_*")),
		      REGISTERED "workspace 136\nstatus 9\n");
	assert_calls(read_calls("trace.bin"), "rocblas_create_handle");
}

Test(rocm_standins, library_tells_its_version)
{
	trace("create=0", "");
	const char *system = run_analyzer_for_json(LIST("sysinfo", "trace.bin"));

	cr_assert(strstr(system, "\"4.4.0.80e5394d\""), "%s", system);
}
