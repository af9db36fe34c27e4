/* Writing an emitted program's main function, for the host or a GPU. */
#ifndef DIAGTRACE_BENCH_EMIT_EMITTER_H
#define DIAGTRACE_BENCH_EMIT_EMITTER_H

#include "bench/emit/helpers.h"
#include "bench/emit/syntax.h"
#include "bench/job/job.h"

/* The body of main is written first, since it decides which helpers must come before it. */
struct emitter {
	FILE *out;	    /* the body of main */
	FILE *declarations; /* arrays that come before main; only --data needs them */
	const struct job_options *options;
	unsigned helpers; /* a bit for each enum helper that main calls */
	int depth;	  /* of indentation */
};

/* Writes an indented line of main. */
void emit_line(struct emitter *emitter, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* `line` has the opening brace. */
void open_block(struct emitter *emitter, const char *line);
void close_block(struct emitter *emitter);

/* Starts a line with `before`, the function's name and a bracket. The caller adds the arguments to
 * the list, and ends the line. */
struct wrapped_list open_call(struct emitter *emitter, const char *before, const char *function);

static inline void use_helper(struct emitter *emitter, enum helper helper)
{
	emitter->helpers |= 1U << helper;
}

static inline bool uses_helper(const struct emitter *emitter, enum helper helper)
{
	return emitter->helpers >> helper & 1;
}

/* Defines REPEATS, the number of times that the program makes its call. */
void print_repeats(FILE *out, const struct job_options *options);

#endif
