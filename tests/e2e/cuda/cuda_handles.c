/* The state of handles. The stand-in's device memory faults, so a read of a scalar in device
 * pointer mode would kill the traced program. */
#include "cuda_support.h"

#include <string.h>

#define OWN_CALLS "DIAGTRACE_LEVELS=1"
#define ON_HOST " pointer_mode=CUBLAS_POINTER_MODE_HOST alpha=1.5 beta=0"
#define ON_DEVICE " pointer_mode=CUBLAS_POINTER_MODE_DEVICE alpha=null beta=null"
#define FRESH " stream=\"0x0\" math_mode=CUBLAS_DEFAULT_MATH" ON_HOST
#define CONFIGURED " stream=\"0x5100\" math_mode=CUBLAS_TF32_TENSOR_OP_MATH" ON_DEVICE
#define UNKNOWN " stream=null math_mode=null pointer_mode=null alpha=null beta=null"
#define CONFIGURE "stream tf32 scalars=device "

Test(cuda_handles, each_has_its_own_state)
{
	assert_calls(trace_cuda_with(OWN_CALLS,
				     "gemm=1 " CONFIGURE "gemm=1 swap gemm=1 swap gemm=1"
				     " scalars=host gemm=1",
				     "3\n6\n3\n6\n3\n"),
		     "cublasDgemm" FRESH, "cublasDgemm" CONFIGURED, "cublasCreate",
		     "cublasDgemm" FRESH, "cublasDgemm" CONFIGURED,
		     "cublasDgemm stream=\"0x5100\"" ON_HOST);
}

Test(cuda_handles, a_refused_setting_changes_nothing)
{
	assert_calls(trace_cuda_with(OWN_CALLS, "set_badly gemm=1 " CONFIGURE "set_badly gemm=1",
				     "3\n6\n"),
		     "cublasDgemm" FRESH, "cublasDgemm" CONFIGURED);
}

static void check_filter(const char *setting)
{
	expect_output(on_standins("steps", "start gemm=1 " CONFIGURE "gemm=1", LIST(setting)),
		      "3\n6\n");
	assert_calls(read_calls("trace.bin"), "cublasDgemm" FRESH, "cublasDgemm" CONFIGURED);
}

Test(cuda_handles, followed_when_not_included)
{
	check_filter("DIAGTRACE_INCLUDE=cublasDgemm");
}

Test(cuda_handles, followed_when_excluded)
{
	check_filter("DIAGTRACE_EXCLUDE=cuda,cusolver,cublasSet*,cublas*Create*");
}

/* cuSOLVER creates and sets its cuBLAS handle inside its own calls. */
Test(cuda_handles, followed_inside_an_excluded_call)
{
	expect_output(on_standins("steps", "start solver_options getrf",
				  LIST("DIAGTRACE_INCLUDE=cublasDgemm")),
		      "2 3 4\n");
	assert_calls(read_calls("trace.bin"), "cublasDgemm alpha=-1 stream=\"0x5100\"",
		     "cublasDgemm" ON_DEVICE);
}

/* The handle that cuSOLVER made at level 2 is left in device mode there, and then lent out. */
Test(cuda_handles, followed_below_the_deepest_level)
{
	assert_calls(trace_cuda_with(OWN_CALLS, "getrf solvers_handle gemm=1", "2 3 4\n6\n"),
		     "cusolverDnDgetrf", "cublasDgemm" ON_DEVICE);
}

Test(cuda_handles, nothing_is_assumed_of_one_created_unseen)
{
	assert_calls(trace_cuda_with(OWN_CALLS, "create_unseen gemm=1 dot", "6\n10\n"),
		     "cublasDgemm" UNKNOWN, "cublasDdot result=null");
}

Test(cuda_handles, a_reused_address_starts_afresh)
{
	assert_calls(trace_cuda_with(OWN_CALLS, CONFIGURE "gemm=1 recreate gemm=1", "6\n3\n"),
		     "cublasDgemm" CONFIGURED, "cublasDestroy", "cublasCreate",
		     "cublasDgemm" FRESH);
}

Test(cuda_handles, host_mode_ends_with_the_handle)
{
	cJSON *calls = trace_cuda_with(OWN_CALLS, "gemm=1 destroy create_unseen gemm=1", "3\n6\n");

	assert_calls(calls, "cublasDgemm" FRESH, "cublasDestroy", "cublasDgemm" UNKNOWN);
	assert_string(calls, "2.handle", json_string(calls, "0.handle"));
}

Test(cuda_handles, a_solver_has_state_too)
{
	assert_calls(trace_cuda_with(OWN_CALLS, "getrf solver_options getrf", "2 3 4\n2 3 4\n"),
		     "cusolverDnDgetrf stream=\"0x0\" math_mode=CUSOLVER_DEFAULT_MATH"
		     " deterministic_mode=CUSOLVER_DETERMINISTIC_RESULTS",
		     "cusolverDnDgetrf stream=\"0x5100\""
		     " math_mode=CUSOLVER_FP32_EMULATED_BF16X9_MATH"
		     " deterministic_mode=CUSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS");
}

Test(cuda_handles, a_launch_takes_its_callers)
{
	cJSON *calls = trace_cuda("gemm=1 function=plain launch", "3\n");

	assert_calls(calls, "cublasDgemm",
		     formatted("  cuLaunchKernel .handle=\"%s\"", json_string(calls, "0.handle")),
		     "cuLaunchKernel .handle=null");
}

/* The nodes of one function that lie directly beneath a handle. */
static cJSON *nodes_by_handle(const char *name)
{
	const cJSON *groups =
		json_at(analyze_json("profile", "--by", "handle", "trace.bin"), "profile");
	cJSON *nodes = cJSON_CreateArray();
	const cJSON *group;
	cJSON *node;

	cJSON_ArrayForEach(group, groups) {
		cr_assert(cJSON_IsTrue(json_at(group, "group")));
		cJSON_ArrayForEach(node, json_at(group, "children"))
			if (strcmp(json_string(node, "name"), name) == 0)
				cJSON_AddItemReferenceToArray(nodes, node);
	}
	return nodes;
}

Test(cuda_handles, the_profile_has_a_tree_for_each)
{
	trace_cuda("gemm=1 swap gemm=1 gemm=1 swap recreate gemm=1 gemm=1 gemm=1 gemm=1 getrf",
		   "3\n3\n3\n3\n3\n3\n3\n2 3 4\n");

	const cJSON *products = nodes_by_handle("cublasDgemm");
	const cJSON *getrf = only_named(nodes_by_handle("cusolverDnDgetrf"), "cusolverDnDgetrf");
	const cJSON *node;
	int counts_seen = 0;

	cJSON_ArrayForEach(node, products) {
		counts_seen |= (int)json_number(node, "calls");
		assert_number(node, "children.0.calls", json_number(node, "calls"));
	}
	cr_assert(cJSON_GetArraySize(products) == 3 && counts_seen == (1 | 2 | 4), "%s",
		  cJSON_Print(products));
	assert_number(only_named(json_at(getrf, "children"), "cublasDgemm"), "children.0.calls", 2);
}

Test(cuda_handles, two_threads_on_one)
{
	cJSON *calls = trace_cuda_with(GPU_TIME, "stream threads=2000", "");

	for (int k = 1; k <= 2; k++) {
		const cJSON *products = select_calls(calls, formatted("cublasDgemm k=%d", k));
		const char *where =
			formatted(".tid=%.0f .handle=\"%s\" .device_ns=2000",
				  json_number(products, "0.tid"), json_string(calls, "0.handle"));

		assert_count(products,
			     formatted("* .depth=0 stream=\"0x5100\"" ON_HOST " %s", where), 2000);
		assert_count(calls, formatted(BLAS_LAUNCH " .depth=1 %s", where), 2000);
	}
	assert_count(calls, "*", 8000);

	const cJSON *node = only_named(nodes_by_handle("cublasDgemm"), "cublasDgemm");

	assert_number(node, "calls", 4000);
	assert_number(node, "children.0.calls", 4000);
	assert_number(node, "device_ns", 4000 * 2000);
}
