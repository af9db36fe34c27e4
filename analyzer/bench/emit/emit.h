/* A bench line as a C program that needs only the vendor's library. */
#ifndef DIAGTRACE_BENCH_EMIT_EMIT_H
#define DIAGTRACE_BENCH_EMIT_EMIT_H

#include "bench/host/replay.h"
#include "bench/job.h"

/* Loads the job's libraries into this process. Prints nothing if it fails. */
bool emit_job(const struct job *job, FILE *out, struct problem *problem);

struct emitter {
	FILE *out; /* the body of main, which is written before what it turns out to need */
	FILE *declarations;
	const struct replay *replay;
	const struct job_options *options;
	unsigned helpers; /* a bit for each enum helper that main uses */
	int depth;	  /* of indentation */
};

/* A line of main, indented. */
void emit_line(struct emitter *emitter, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Formatted text that lasts. */
const char *emit_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The variable that points to an operand on the host. */
const char *operand_variable(const struct emitter *emitter, const struct operand *operand);

/* The variable that holds a scalar argument. */
const char *scalar_variable(const struct emitter *emitter, const struct invocation *invocation,
			    unsigned index);

const char *c_type(enum catalog_type type);

#endif
