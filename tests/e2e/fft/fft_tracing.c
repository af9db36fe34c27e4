/* FFTW and MKL under the tracer. The expected strides are worked out from FFTW's manual. */
#include "support/analyzer.h"
#include "support/installed.h"

static cJSON *trace_plans(const char *program, const char *choice, const char *variable)
{
	run_both(COMMAND(.argv = LIST(program_path(program), choice),
			 .env = LIST("MKL_NUM_THREADS=1", variable)));
	return read_calls("trace.bin");
}

static void assert_common_plans(const cJSON *calls)
{
	assert_calls(
		calls, "fftw_plan_dft_1d n=[64] howmany=1 kind=c2c",
		"fftw_execute n=[64] howmany=1 kind=c2c sign=forward inplace=0", "fftw_plan_dft_3d",
		"fftw_execute n=[4,6,8] sign=backward inplace=1 layout=contiguous",
		"fftw_plan_dft_r2c_2d",
		"fftw_execute n=[6,10] kind=r2c inplace=1 layout=contiguous",
		"fftw_plan_many_dft_c2r",
		"fftw_execute n=[16] howmany=5 kind=c2r layout=contiguous", "fftw_plan_many_dft",
		"fftw_execute n=[4,6] howmany=3 layout=4:16:18x6:2:3*3:100:1", "fftwf_plan_dft",
		"fftwf_execute_dft n=[8,4] precision=single inplace=1");
	assert_count(calls, "fftw_execute precision=double flags=FFTW_ESTIMATE layout=contiguous",
		     4);
}

static void assert_fortran_plans(const cJSON *calls, size_t count)
{
	cr_assert_eq(count_calls(calls, "*"), count);
	assert_count(calls, "dfftw_plan_dft_3d n0=4 n=[8,6,4]", 1);
	assert_count(calls, "dfftw_execute_dft n=[8,6,4] sign=forward layout=contiguous", 50);
	assert_count(calls, "sfftw_execute n=[3,8] howmany=2 kind=r2c layout=3:10:5x8:1:1*2:30:15",
		     1);
	assert_count(calls, "dfftw_execute n=[8] howmany=3 sign=backward layout=8:3:1*3:1:8", 1);
	assert_count(calls, "fftw_execute_dft n=[6,4]", 1);
}

Test(fft_tracing, an_execution_has_its_plans_shape)
{
	assert_common_plans(trace_plans("fft-plans", "common", NULL));
	assert_calls(trace_plans("fft-plans", "rare", NULL), "fftw_plan_r2r_2d",
		     "fftw_execute n=[5,7] kind=r2r r2r=REDFT10,DHT nthreads=0",
		     "fftw_plan_guru64_dft n=[8] howmany=6",
		     "fftw_execute n=[8] howmany=6 layout=8:1:6*2:8:1x3:16:2",
		     "fftw_plan_guru_split_dft_r2c",
		     "fftw_execute n=[12] kind=r2c layout=split:12:-1:1", "fftw_plan_dft",
		     "fftw_execute n=[1] howmany=1", "fftw_plan_dft_1d",
		     "fftw_execute n=[32] nthreads=2");
	assert_count(read_calls("trace.bin"), "fftw_execute flags=FFTW_ESTIMATE|FFTW_UNALIGNED", 1);
}

Test(fft_tracing, fortran_calls_count_once_and_list_dimensions_as_c_does)
{
	const cJSON *calls = trace_plans("fft-fortran", NULL, NULL);
	assert_fortran_plans(calls, 59);
	assert_count(calls, "dfftw_execute_r2r n=[7,5] r2r=RODFT00,REDFT10", 1);
}

Test(fft_tracing, plans_are_followed_though_their_planners_are_filtered_out)
{
	assert_count(trace_plans("fft-fortran", NULL, "DIAGTRACE_EXCLUDE=*plan*"),
		     "dfftw_execute_dft n=[8,6,4] layout=contiguous", 50);
}

Test(fft_tracing, one_site_tells_plans_apart_even_at_one_address)
{
	for (const char *const *mode = LIST("trace", "summary"); *mode; mode++) {
		run_ok(COMMAND(.argv = LIST(program_path("fft-plans"), "turns"), .traced = true,
			       .env = LIST(formatted("DIAGTRACE_MODE=%s", *mode))));
		const cJSON *shape;
		int seen = 0;
		cJSON_ArrayForEach(shape, json_at(analyze_json("shapes", "trace.bin"), "shapes")) {
			if (strcmp(json_string(shape, "name"), "fftw_execute_dft") != 0)
				continue;
			double n = json_number(shape, "args.n.0");
			assert_number(shape, "calls", n == 8 ? 110 : 101 * n);
			seen++;
		}
		cr_assert_eq(seen, 12);
		assert_lacks(analyze("check", "trace.bin").out, "handle-churn");
	}
}

Test(fft_tracing, views_have_words_operations_and_a_handle_for_each_plan)
{
	trace_plans("fft-fortran", NULL, NULL);
	const char *report = output_of("report", "--all", "trace.bin");
	assert_contains(report, "FFTs, 59 calls");
	assert_lacks(report, "also loaded FFTW");
	assert_contains(output_of("lines", "trace.bin"), "c2c FFT 8x6x4");
	const char *handles = output_of("profile", "--by", "handle", "trace.bin");
	cr_assert_eq(count_occurrences(handles, "handle 0x"), 5, "%s", handles);
	assert_lacks(handles, "no handle");

	/* 5 N log2(N), for N = 192. */
	const cJSON *shape = only_named(json_at(analyze_json("shapes", "trace.bin"), "shapes"),
					"dfftw_execute_dft");
	cr_assert_float_eq(json_number(shape, "gflops") * json_number(shape, "total_ns") / 50,
			   7281.56, 0.1);
}

Test(fft_tracing, a_null_plan_is_an_error_unless_only_wisdom_was_asked_for)
{
	trace_plans("fft-plans", "impossible", NULL);
	assert_contains(analyze("check", "trace.bin").out,
			"fftw_plan_dft_c2r_2d failed and returned NULL");
	trace_plans("fft-plans", "no-wisdom", NULL);
	assert_lacks(analyze("check", "trace.bin").out, "failed");
}

Test(fft_tracing, mkls_wrappers_count_once)
{
	const char *mkl = formatted("LD_PRELOAD=%s", MKL_FILE("libmkl_rt.so"));
	assert_common_plans(trace_plans("fft-plans", "common", mkl));
	assert_fortran_plans(trace_plans("fft-fortran", "without-r2r", mkl), 57);
}

Test(fft_tracing, a_dfti_descriptor_gives_its_settings)
{
	assert_calls(trace_plans("fft-descriptors", MKL_FILE("libmkl_rt.so"), NULL),
		     "DftiCommitDescriptor n=[8,12]",
		     "DftiComputeForward n=[8,12] kind=c2c precision=double inplace=1",
		     "DftiComputeBackward n=[8,12] sign=backward layout=contiguous",
		     "DftiCommitDescriptor",
		     "DftiComputeForward n=[16] howmany=3 kind=r2c layout=contiguous",
		     "DftiCommitDescriptor",
		     "DftiComputeBackward kind=c2r precision=single layout=16:1:1*3:10:16",
		     "dfti_commit_descriptor_external",
		     "dfti_compute_forward_z n=[6,4] layout=contiguous");
}
