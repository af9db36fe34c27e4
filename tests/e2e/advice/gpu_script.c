#include "gpu_script.h"

#include <string.h>
#include <sys/param.h>

#define LINES 40
#define MOST_WORK 100000
#define TORCH_MODULE 2

struct script *script_new(const char *compute_capability)
{
	static struct built_work work[MOST_WORK];
	static struct script script;
	struct builder *trace = new_trace(100);

	script = (struct script){trace, START_UP_NS, .kernel = USUAL_KERNEL, .work = work};
	define_text_fact(trace, "program", "interpreter", "Python");
	define_text_fact(trace, "cuda", "devices.0.compute_capability", compute_capability);
	define_module(trace, TORCH_MODULE, "/venv/site-packages/torch/lib/libtorch_cuda.so");
	define_text(trace, USUAL_KERNEL, "usual");
	define_text(trace, OTHER_KERNEL, "other");
	define_text(trace, TENSOR_KERNEL, "cutlass_80_tensorop_s1688gemm_128x128_32x3_nn_align4");
	define_text(trace, PLAIN_KERNEL, "ampere_sgemm_128x64_nn");
	define_function(trace, LAUNCH, "cuLaunchKernel", SAMPLE_LIBRARY,
			FIELDS({"kernel", FIELD_TEXT}));
	define_function(trace, WAIT, "cuStreamSynchronize", SAMPLE_LIBRARY, FIELDS({NULL, 0}));
	define_function(trace, COPY, "cuMemcpyAsync", SAMPLE_LIBRARY, FIELDS({NULL, 0}));
	define_source_file(trace, 1, SOURCE_PYTHON, "/work/train.py", 0, 0);
	for (unsigned line = 1; line <= LINES; line++)
		define_source(trace, line, 1, line, "<module>");
	trace->site_module = TORCH_MODULE;
	return &script;
}

void script_start(struct script *script)
{
	start_thread(script->trace, 100);
}

static uint64_t all_done(const struct script *script)
{
	uint64_t end = script->now;

	for (size_t i = 0; i < COUNT(script->free_at); i++)
		end = MAX(end, script->free_at[i]);
	return end;
}

static void go_to(struct script *script, unsigned line)
{
	if (script->trace->source != line)
		use_source(script->trace, line);
}

static void enter_launch(struct script *script, uint64_t time, const struct built_work *work)
{
	bool is_kernel = work->kind == TRACE_DEVICE_KERNEL;

	enter(script->trace, time, is_kernel ? LAUNCH : COPY, WORDS(script->kernel));
	put_numbers(script->trace, is_kernel ? TRACE_LAUNCH : TRACE_POSSIBLE_LAUNCH,
		    NUMBERS(work->correlation));
}

static void submit(struct script *script, unsigned line, struct built_work work)
{
	work.correlation = ++script->launches;
	if (!work.backward_launch) {
		go_to(script, line);
		enter_launch(script, script->now, &work);
	}
	script->now += LAUNCH_NS;
	work.start = MAX(script->now, script->free_at[script->stream]);
	work.device = script->device;
	work.stream = script->stream;
	script->free_at[script->stream] = work.start + work.ns;
	if (work.pageable)
		script->now = work.start + work.ns;
	if (!work.backward_launch)
		leave(script->trace, script->now);
	cr_assert_lt(script->work_count, MOST_WORK);
	if (!script->is_untimed)
		script->work[script->work_count++] = work;
}

void launch_backward(struct script *script, uint64_t kernel_ns)
{
	submit(script, 0,
	       (struct built_work){TRACE_DEVICE_KERNEL, .ns = kernel_ns,
				   .backward_launch = script->now});
}

void launch(struct script *script, unsigned line, uint64_t kernel_ns)
{
	submit(script, line, (struct built_work){TRACE_DEVICE_KERNEL, .ns = kernel_ns});
}

void copy_at(struct script *script, unsigned line, uint64_t ns, enum trace_pageable pageable)
{
	submit(script, line,
	       (struct built_work){TRACE_DEVICE_COPY, .ns = ns, .pageable = pageable});
}

void wait_at(struct script *script, unsigned line)
{
	uint64_t start = script->now;

	go_to(script, line);
	script->now = all_done(script);
	leaf(script->trace, start, script->now, WAIT, WORDS(0));
}

static void write_backward_thread(struct script *script)
{
	use_source(script->trace, 0);
	for (size_t i = 0; i < script->work_count; i++) {
		const struct built_work *work = &script->work[i];

		if (!work->backward_launch)
			continue;
		if (script->trace->streams == 1)
			start_thread(script->trace, 101);
		enter_launch(script, work->backward_launch, work);
		leave(script->trace, work->backward_launch + LAUNCH_NS);
	}
}

/* The records are written last first, since CUPTI promises no order. */
void script_save(struct script *script)
{
	write_backward_thread(script);
	for (size_t i = 0; i < script->work_count; i++) {
		const struct built_work *work = &script->work[script->work_count - 1 - i];
		int64_t start = (int64_t)work->start;

		start += script->skew_ns + start * script->drift_per_million / 1000000;
		if (i % 100 == 0)
			start_chunk(script->trace, TRACE_CHUNK_DEVICE_WORK, (uint32_t)(i / 100));
		put_numbers(script->trace, (uint8_t)work->kind,
			    NUMBERS(work->correlation, work->ns, INTEGERS(start).each[0],
				    work->device, work->stream, 0, 0, work->pageable));
	}
	save_trace(script->trace, "trace.bin", all_done(script));
}

const cJSON *script_findings(void)
{
	return json_at(analyze_json("check", "trace.bin"), "findings");
}

const char *script_report(void)
{
	const char *report = output_of("report", "trace.bin");
	size_t lines = 0;

	for (const char *line = report; *line; line += strcspn(line, "\n") + 1, lines++)
		cr_assert(strcspn(line, "\n") <= 100 || strncmp(line, "diag-bench", 10) == 0, "%s",
			  report);
	cr_assert_leq(lines, 45, "%s", report);
	return report;
}
