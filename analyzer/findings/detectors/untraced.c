/* A run that spent most of its time outside the traced calls. Time in MPI is left out of the run,
 * since ranks that wait would otherwise hide what they wait for. */
#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/base/memstream.h"
#include "common/call/call_text.h"
#include "common/format/samples.h"
#include "findings/detector.h"
#include "model/balance.h"
#include "model/communication.h"
#include "model/coverage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Less untraced time than this is not reported, since an interpreter needs nearly as much to start.
 */
#define LEAST_UNTRACED_NS 500000000

static const struct finding_kind mostly_untraced = {
	.id = "mostly-untraced", .severity = SEVERITY_NOTE, .subject = ABOUT_THE_RUN_TIME};

struct process_time {
	uint64_t traced_ns;
	uint64_t mpi_ns; /* part of that */
	uint64_t device_ns;
	bool has_used_a_gpu;
	bool has_unfinished_call;
};

struct process_times {
	struct process_time current;  /* of the process whose calls are being read */
	struct hash_table by_process; /* of those that have ended */
};

static struct process_time *time_of(struct process_times *times, const struct process *process)
{
	return hash_table_obtain(&times->by_process, hash_word(0, (uintptr_t)process),
				 sizeof(struct process_time));
}

/* Threads and devices may work at the same time, so this sum can overstate the traced time. The
 * untraced time that is reported is therefore a lower bound. */
static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	(void)context;
	if (waits_in_background(call))
		return;
	struct process_time *time = &((struct process_times *)state)->current;
	time->mpi_ns += is_outermost_communication(call) ? call->elapsed_ns : 0;
	if (call_level(call) != 1)
		return;
	time->traced_ns += call->elapsed_ns + call->device_ns;
	time->device_ns += call->device_ns;
	time->has_used_a_gpu |= call->function->routine->is_gpu && !call_failed(call);
	time->has_unfinished_call |= call->ending == ENDED_UNFINISHED;
}

static void end_process(void *state, const struct detector_context *context,
			const struct process *process)
{
	(void)context;
	struct process_times *times = state;
	*time_of(times, process) = times->current;
	times->current = (struct process_time){0};
}

/* The traced time is unknown if calls are missing, if GPU work was not timed, or if the process was
 * killed inside a call, which may have been running for hours. */
static bool traced_time_is_known(const struct process *process, const struct process_time *time)
{
	return !process->incomplete && process->missed_calls == 0 && !process_was_paused(process) &&
	       !process_was_filtered(process) &&
	       (!time->has_used_a_gpu || process->has_device_time) &&
	       process->untimed_launches == 0 &&
	       (!time->has_unfinished_call || process->fate == PROCESS_EXITED);
}

/* The host is meant to be elsewhere while a GPU works, and gpu-idle judges the time between. */
static bool relies_on_a_gpu(const struct process *process, const struct process_time *time)
{
	return time->device_ns > process_lifetime_ns(process) / 20;
}

static bool can_be_judged(struct process_times *times, const struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		const struct process_time *time = time_of(times, process);
		if (!traced_time_is_known(process, time) || relies_on_a_gpu(process, time))
			return false;
	}
	return inputs->count > 0 && inputs->log_count == 0 && inputs->unreadable_count == 0;
}

static void print_next_steps(FILE *out, const struct inputs *inputs)
{
	char *libraries = untraced_libraries_text(inputs);
	if (*libraries)
		fprintf(out, "; loaded but not traced: %s", libraries);
	free(libraries);
	const char *patchable = unpatched_library(inputs);
	if (patchable)
		fprintf(out, "; DIAGTRACE_PATCH=1 traces the numerical calls inside %s", patchable);
	fputs(inputs_fact(inputs, SAMPLES_SECTION, NATIVE_SAMPLES)
		      ? "; the report shows what took that time"
		      : "; `diag-analyze run` samples the program, and shows what took that time",
	      out);
}

static bool is_mostly_untraced(uint64_t traced_ns, uint64_t whole_ns)
{
	return traced_ns < whole_ns / 2;
}

/* Rounded down, so that a run with any traced call does not read 100%. */
static double untraced_percent(uint64_t traced_ns, uint64_t whole_ns)
{
	return floor(100 * (double)(whole_ns - traced_ns) / (double)whole_ns);
}

/* Prints the message and gives the untraced time, or gives 0 if there is nothing to report. The
 * traced time of many processes can add up to more than the wall time, though each spent little
 * in traced calls. So the second test compares each process with its own lifetime. */
static uint64_t describe(FILE *out, struct process_times *times, const struct inputs *inputs)
{
	uint64_t traced_ns = 0;
	uint64_t lifetimes_ns = 0;
	uint64_t least_mpi_ns = UINT64_MAX;
	bool has_mpi = false;
	bool holds_of_each = true;
	for (size_t i = 0; i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		const struct process_time *time = time_of(times, process);
		uint64_t mpi_ns =
			MIN(time->mpi_ns, MIN(time->traced_ns, process_lifetime_ns(process)));
		uint64_t own_ns = time->traced_ns - mpi_ns;
		uint64_t lifetime_ns = process_lifetime_ns(process) - mpi_ns;
		least_mpi_ns = MIN(least_mpi_ns, mpi_ns);
		has_mpi |= mpi_ns > 0;
		traced_ns += own_ns;
		lifetimes_ns += lifetime_ns;
		holds_of_each &= is_mostly_untraced(own_ns, lifetime_ns);
	}
	uint64_t wall_ns = longest_host_wall_ns(inputs);
	wall_ns -= MIN(least_mpi_ns, wall_ns);
	/* The inputs may have been recorded hours apart, and that gap is not part of the run. */
	uint64_t lived_ns = lifetimes_ns < wall_ns ? lifetimes_ns : wall_ns;
	if (is_mostly_untraced(traced_ns, lived_ns) && lived_ns - traced_ns >= LEAST_UNTRACED_NS) {
		fprintf(out, "at least %s of the %s run%s (%.0f%%) went outside the traced calls",
			duration_text(lived_ns - traced_ns).text, duration_text(lived_ns).text,
			has_mpi ? " apart from MPI" : "", untraced_percent(traced_ns, lived_ns));
		return lived_ns - traced_ns;
	}
	if (inputs->count < 2 || !holds_of_each ||
	    (lifetimes_ns - traced_ns) / inputs->count < LEAST_UNTRACED_NS)
		return 0;
	fprintf(out,
		"each of the %zu processes spent most of its time%s outside the traced calls, at "
		"least %s of their %s in all (%.0f%%)",
		inputs->count, has_mpi ? " apart from MPI" : "",
		duration_text(lifetimes_ns - traced_ns).text, duration_text(lifetimes_ns).text,
		untraced_percent(traced_ns, lifetimes_ns));
	return (lifetimes_ns - traced_ns) / inputs->count;
}

static void finish(void *state, const struct detector_context *context)
{
	struct process_times *times = state;
	const struct inputs *inputs = context->inputs;
	if (can_be_judged(times, inputs)) {
		struct memstream message;
		FILE *out = memstream_open(&message);
		uint64_t untraced_ns = describe(out, times, inputs);
		print_next_steps(out, inputs);
		char *text = memstream_close(&message);
		if (untraced_ns > 0)
			finding_add(context->list, &mostly_untraced, NULL, text)->cost_ns =
				untraced_ns;
		else
			free(text);
	}
	hash_table_free(&times->by_process, free);
}

const struct detector untraced_detector = {
	.kinds = {&mostly_untraced},
	.state_size = sizeof(struct process_times),
	.call_classes = PROGRAMS_CALLS | COMMUNICATING_CALLS,
	.add_call = add_call,
	.end_process = end_process,
	.finish = finish,
};
