/* The parts of an emitted program. */
#ifndef DIAGTRACE_BENCH_EMIT_PARTS_H
#define DIAGTRACE_BENCH_EMIT_PARTS_H

#include "bench/emit/emit.h"
#include "common/base/memstream.h"

#define DEFAULT_REPEATS 5
#define TAB_WIDTH 8

enum helper {
	HELPER_ALLOCATE,
	HELPER_RANDOM,
	HELPER_NARROW,
	HELPER_CHECKSUM,
	HELPER_READ,
	HELPER_SELECT,
	HELPER_SECONDS,
	HELPER_COUNT,
};

static inline void use_helper(struct emitter *emitter, enum helper helper)
{
	emitter->helpers |= 1U << helper;
}

void print_helpers(FILE *out, unsigned helpers);
void print_heading(FILE *out, const struct emitter *emitter);

/* The title, and the bench line that the program stands for. */
void print_opening(FILE *out, const struct call_draft *draft, const struct job_options *options);

/* A labelled line of the heading. Whatever is written to its stream stays within the comment. */
FILE *start_comment(struct memstream *line, const char *label);
void end_comment(FILE *out, struct memstream *line);
void print_system_comment(FILE *out);

/* Allocates and fills them. */
void emit_operands(struct emitter *emitter);
void emit_given(struct emitter *emitter, const struct operand *operand, const char *name);

/* One for each distinct function among the calls. */
void print_prototypes(FILE *out, struct emitter *emitter);
void emit_scalars(struct emitter *emitter, const struct invocation *invocation);
void emit_updated_scalars(struct emitter *emitter);
void emit_call(struct emitter *emitter, const struct invocation *invocation);

/* Allocates an operand with the size that its library gives where the program runs. */
void emit_sized_allocation(struct emitter *emitter, const struct operand *operand);
void emit_outputs(struct emitter *emitter);

const char *real_literal(double real, bool single_precision);
const char *string_literal(const char *text);

/* Joins items with commas, and starts a new line, indented by `depth`, before column 100. */
struct wrapped_list {
	FILE *out;
	int depth;
	int column;
	size_t count;
};

void list_add(struct wrapped_list *list, const char *item);

static inline const struct invocation *nth_call(const struct replay *replay, size_t index)
{
	return index < replay->earlier_count ? replay->earlier[index] : replay->call;
}

#endif
