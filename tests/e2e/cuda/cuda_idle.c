/* Why the GPU is idle, through the preload, on a stand-in device that keeps real time. This
 * machine's load may add findings, so tests/e2e/advice has the exact ones. */
#include "cuda_support.h"

#include <string.h>

static void record(const char *kind, const char *setting)
{
	struct command command = on_standins("loops", kind, LIST("STANDIN_CLOCK=1", setting));

	command.traced = true;
	cr_assert_eq(run(command).status, 0);
}

Test(cuda_idle, each_fault_is_named)
{
	static const char *const faults[][2] = {
		{"sleep", "in untraced code before loops.c:"},
		{"launches", "launch-bound"},
		{"wait", "waited for the GPU 50 times"},
		{"pageable", "copied from pageable memory 400 times"},
	};

	for (size_t i = 0; i < COUNT(faults); i++) {
		record(faults[i][0], GPU_TIME);
		assert_contains(analyze("check", "--format", "json", "trace.bin").out,
				faults[i][1]);
	}
}

Test(cuda_idle, pinned_copies_are_copying_and_no_fault)
{
	record("pinned", GPU_TIME);
	assert_json(json_at(analyze_json("report", "trace.bin"), "time.devices"),
		    "[{'busy_ns':50000000,'copy_ns':52428800}]");
	assert_lacks(analyze("check", "trace.bin").out, "gpu-sync");
}

Test(cuda_idle, without_device_time_the_report_gives_the_flag)
{
	record("healthy", NULL);

	const char *report = analyze("report", "trace.bin").out;

	assert_contains(report, "the time to launch its work");
	assert_contains(report, "--gpu-time");
	assert_lacks(report, "GPU idle");
	assert_contains(analyze("export", "--format", "html", "trace.bin").out, "--gpu-time");
}

/* Each product is 2 x 4000 x 5000 x 5000 flops, or a four-thousandth more, in 10 ms. */
Test(cuda_idle, tensor_cores_reads_the_types_and_modes_that_the_preload_records)
{
	static const char *const cases[][2] = {
		{"ex float 4000",
		 "cublasGemmEx 4000x5000x5000 ran at 20.0 TFLOP/s, off the tensor cores"},
		{"graph float 4000", "TF32 is not enabled; such products took 50.0ms"},
		{"lt float 4000", "cublasLtMatmul 4000x5000x5000 ran at 20.0 TFLOP/s, off the"},
		{"ex half 4001", "m=4001 is not a multiple of 8"},
		{"lt half 4001", "m=4001 is not a multiple of 8"},
		{"ex half 4000", NULL},
		{"lt half 4000", NULL},
		{"tf32 float 4000", NULL},
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		struct command command = on_standins("products", cases[i][0],
						     LIST(GPU_TIME, "STANDIN_KERNEL_NS=10000000"));

		command.traced = true;
		cr_assert_eq(run(command).status, 0);

		const char *findings = analyze("check", "trace.bin").out;

		if (cases[i][1])
			assert_contains(findings, cases[i][1]);
		else
			assert_lacks(findings, "tensor-cores");
	}
}
