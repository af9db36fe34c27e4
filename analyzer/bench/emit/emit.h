/* A bench line as a C program that needs only the vendor's library. */
#ifndef DIAGTRACE_BENCH_EMIT_H
#define DIAGTRACE_BENCH_EMIT_H

#include "bench/job.h"
#include "bench/replay.h"

/* Loads the job's libraries into this process. Prints nothing if it fails. */
bool emit_job(const struct job *job, FILE *out, struct problem *problem);

struct emitter {
	FILE *out; /* the body of main, which is written before what it turns out to need */
	FILE *declarations;
	const struct replay *replay;
	const struct job_options *options;
	const struct emit_backend *backend;
	unsigned helpers; /* a bit for each enum helper that main uses */
	int depth;	  /* of indentation */
};

/* What a program for a device has beyond one for the host. Any member may be NULL. */
struct emit_backend {
	const char *build_flags;
	void (*set_up)(struct emitter *);  /* once the host's arrays are filled */
	void (*restore)(struct emitter *); /* before each timed call, after the host's arrays are */
	void (*wait)(struct emitter *);	   /* before each reading of the clock */
	void (*fetch)(struct emitter *);   /* brings the outputs into the host's arrays */
	void (*tear_down)(struct emitter *);
	/* What to pass as a `void *` in place of the host's argument, or NULL. */
	const char *(*argument)(struct emitter *, const struct invocation *, unsigned index);
};

/* For a replay that has been planned. */
void emit_program(FILE *out, const struct replay *replay, const struct job_options *options,
		  const struct emit_backend *backend);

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
