/* The command that repeats a call. */
#ifndef DIAGTRACE_COMMON_CLIENT_BENCH_LINE_H
#define DIAGTRACE_COMMON_CLIENT_BENCH_LINE_H

#include "common/call/call.h"

#include <stdio.h>

#define OWN_CLIENT "diag-bench"
#define OWN_OPTION_PREFIX "arg-"

struct bench_command {
	const struct routine *routine;
	const uint64_t *inputs;
	const char *library; /* NULL for the system's */
};

/* What a line's comment says of the calls that it stands for. */
struct bench_totals {
	uint64_t calls;
	uint64_t total_ns; /* 0 if it is not known, as is the next */
	uint64_t device_ns;
	uint32_t level;	 /* 1 for the program's own calls */
	bool may_be_cut; /* a log ended in one of them, so its last number may have lost digits */
	/* Settings that change the work but are neither on the line nor among the unknown inputs.
	 * These are names with commas between, for `unknown=`; or NULL. */
	const char *left_out;
	uint64_t outlier_ns; /* the part of total_ns in a call that was probably pre-empted */
	bool is_partial;     /* more such calls may be among those that were only counted */
};

/* Prints a command, and sets a bit in `missing` for the first word of each input that it left out
 * because its value is unknown. Gives false if the client cannot make this call, and the caller
 * must then discard what was printed. */
typedef bool bench_printer(FILE *out, const struct bench_command *command, uint64_t *missing);

/* Whether diag-bench has an option of this name, given without its dashes. An argument with the
 * same name needs OWN_OPTION_PREFIX. */
bool is_own_option(const char *name);
bool own_option_takes_value(const char *name);

#define BENCH_OPTION_COUNT 13
extern const struct bench_option {
	const char *name;
	const char *value; /* for the shell to complete, or NULL if it takes none */
} bench_options[BENCH_OPTION_COUNT];

/* For diag-bench. */
bench_printer print_own_command;

/* For the vendor's own client if the family has one, else for diag-bench. */
bench_printer print_native_command;

/* The options that follow diag-bench's command for a call whose operands were saved. */
void print_data_options(FILE *out, const struct operand_file *file);

bool family_has_client(const char *family);
bool call_has_bench_line(const struct call *call);

/* Prints the comment that ends a bench line, with the newline. `varying` has a bit for each input
 * that was not the same in all the calls. */
void print_bench_comment(FILE *out, const struct bench_totals *totals,
			 const struct routine *routine, uint64_t missing, uint64_t varying);

#endif
