/* MIOpenDriver commands for functions that the catalog lacks: the recurrent networks, and any
 * operation that we do not know. */
#ifndef DIAGTRACE_INPUT_LOG_MIOPEN_NAMED_H
#define DIAGTRACE_INPUT_LOG_MIOPEN_NAMED_H

#include "common/client/bench_parse.h"
#include "input/log/parse/format.h"

/* Prints the rebuilt command to `out`. `is_logged` says that MIOpen wrote it, and not a person. */
bool miopen_read_named(struct log *log, const struct command_words *words, bool is_logged,
		       FILE *out, struct call_draft *draft, bool *is_recurrent);

#endif
