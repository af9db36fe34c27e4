/* Reading a rocfft-bench command: one that rocFFT logged, one of ours, or one that was typed. */
#ifndef DIAGTRACE_INPUT_LOG_AMD_ROCFFT_COMMAND_H
#define DIAGTRACE_INPUT_LOG_AMD_ROCFFT_COMMAND_H

#include "input/log/amd/rocfft_plan.h"

struct rocfft_command {
	struct rocfft_plan plan;
	struct bench_totals totals;
	bool is_ours;
};

/* `text` starts with the client's name. */
bool rocfft_read_command(const char *text, bool may_be_cut, struct rocfft_command *command);

#endif
