#include "input/two_sinks.h"

#include "base/cores.h"
#include "base/redaction.h"
#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "input/trace/decoder.h"

#include <pthread.h>
#include <stdlib.h>

#define SMALLEST_SIZE_FOR_TWO_THREADS ((uint64_t)1 << 20)

struct second_reading {
	struct trace *copies; /* since decoding writes to a trace */
	size_t count;
	const struct two_sinks *sinks;
};

static void read_trace(struct trace *trace, call_sink *sink, void *context)
{
	trace->process.pooled_calls = 0;
	for (size_t i = 0; i < trace->thread_count; i++)
		decode_stream(trace, &trace->threads[i], SUM_EQUAL_CALLS, sink, context);
}

static void *read_copies(void *argument)
{
	const struct second_reading *reading = argument;
	for (size_t i = 0; i < reading->count; i++) {
		struct trace *copy = &reading->copies[i];
		copy->stacks = copy->providers = (struct hash_table){0};
		read_trace(copy, reading->sinks->second, reading->sinks->context);
		hash_table_free(&copy->stacks, NULL);
		hash_table_free(&copy->providers, free);
	}
	return NULL;
}

/* Two readings of a growing trace would differ, and redaction is not thread-safe. */
bool traces_read_twice(struct trace *const *traces, size_t count, const struct two_sinks *sinks)
{
	uint64_t size = 0;
	for (size_t i = 0; i < count; i++) {
		if (traces[i]->process.fate == PROCESS_RUNNING)
			return false;
		size += traces[i]->size - traces[i]->start;
	}
	if (size < SMALLEST_SIZE_FOR_TWO_THREADS || is_redacting() || usable_core_count() == 1)
		return false;

	struct second_reading second = {allocate(count * sizeof *second.copies), count, sinks};
	for (size_t i = 0; i < count; i++)
		second.copies[i] = *traces[i];
	pthread_t thread;
	intern_set_threaded(true);
	bool has_started = pthread_create(&thread, NULL, read_copies, &second) == 0;
	if (has_started) {
		for (size_t i = 0; i < count; i++)
			read_trace(traces[i], sinks->first, sinks->context);
		pthread_join(thread, NULL);
	}
	intern_set_threaded(false);
	free(second.copies);
	return has_started;
}
