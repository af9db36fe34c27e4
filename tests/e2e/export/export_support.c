#include "export_support.h"

#include <stdio.h>
#include <string.h>

void save_hostile_trace(const char *name)
{
	const char *text = HOSTILE_NAME;
	struct builder *trace = new_trace(1);

	snprintf(trace->header.host, sizeof(trace->header.host), "</script><b>");
	define_fact(trace, "run", "argv", FACT_LIST, text, strlen(text) + 1);
	define_fact(trace, "hardware", "cpu", FACT_TEXT, text, strlen(text));
	define_fact(trace, "threading", text, FACT_TEXT, text, strlen(text));
	define_fact(trace, "__proto__", "constructor", FACT_TEXT, text, strlen(text));
	define_module(trace, 2, text);
	define_text(trace, 1, text);
	define_function(trace, FIRST_FREE_FUNCTION, text, 2, FIELDS({text, FIELD_TEXT}));
	start_thread(trace, 1);
	enter(trace, 10, FIRST_FREE_FUNCTION, WORDS(1));
	leaf(trace, 20, 30, DDOT, INTEGERS(3));
	leave(trace, 50);
	enter(trace, 60, FIRST_FREE_FUNCTION, WORDS(1));
	save_trace(trace, name, 0);
}

void save_rank(const char *folder, int rank)
{
	struct builder *trace = new_trace(50);

	trace->header.rank = rank;
	snprintf(trace->header.host, sizeof(trace->header.host), "node%d", rank);
	start_thread(trace, 50);
	leaf(trace, 1000, 2000 + 1000 * (uint64_t)rank, DDOT, INTEGERS(rank + 1));
	save_trace(trace, formatted("%s/trace.r%d.bin", folder, rank), 5000000);
}

void save_overlapping_kernels(void)
{
	struct builder *trace = new_trace(100);

	start_thread(trace, 100);
	enter(trace, 10, DDOT, INTEGERS(1));
	put_record(trace, TRACE_LAUNCH, "\x05");
	leave(trace, 20);
	start_thread(trace, 0);
	trace->chunk.kind = TRACE_CHUNK_DEVICE_WORK;
	trace->chunk.stream = 0;
	/* Correlation, duration, twice the start, device and stream. */
	put_record(trace, TRACE_DEVICE_KERNEL, (char[]){5, 30, 80, 1, 7, 0});
	put_record(trace, TRACE_DEVICE_KERNEL, (char[]){5, 30, 40, 1, 7, 0});
	put_record(trace, TRACE_DEVICE_COPY, (char[]){5, 5, 50, 1, 8, 0});
	save_trace(trace, "trace.bin", 100);
}
