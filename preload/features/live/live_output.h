/* Where each layer's text goes, and what stands before its lines. */
#ifndef DIAGTRACE_FEATURES_LIVE_LIVE_OUTPUT_H
#define DIAGTRACE_FEATURES_LIVE_LIVE_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

enum live_output {
	OUTPUT_TRACE,
	OUTPUT_BENCH,
	OUTPUT_PROFILE,
	OUTPUT_COUNT,
};

/* Parsers for the settings. The shared path must come before the other three. */
const char *live_parse_path(const char *value);
const char *live_parse_trace_path(const char *value);
const char *live_parse_bench_path(const char *value);
const char *live_parse_profile_path(const char *value);
const char *live_parse_prefix(const char *value);

/* In the format context. What is printed between the two goes out in one write. */
FILE *live_output_start(void);
bool live_output_send(enum live_output output);

/* In the child of a fork, whose paths may differ. */
void live_outputs_after_fork(void);

#endif
