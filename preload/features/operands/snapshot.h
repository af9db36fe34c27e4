/* A copy of a call's input operands. */
#ifndef DIAGTRACE_FEATURES_OPERANDS_SNAPSHOT_H
#define DIAGTRACE_FEATURES_OPERANDS_SNAPSHOT_H

#include "arch/machine.h"
#include "common/call/operand_file.h"
#include "common/format/trace_format.h"
#include "record/arg_spec.h"

enum snapshot_state {
	SNAPSHOT_TAKEN,
	SNAPSHOT_PAST_CAP,
	SNAPSHOT_UNSIZED,
	SNAPSHOT_NO_RESOURCES,
};

/* Each thread keeps one and reuses it, since it is too large for the program's stack. */
struct snapshot {
	const struct saved_call *held_for; /* it is written only if this call fails */
	const struct arg_spec *spec;
	uint64_t number; /* of the call, among its function's */
	enum snapshot_state state;
	double numbers[CATALOG_MAX_ARGS];
	uint64_t inputs[TRACE_MAX_WORDS];
	uint64_t counts[CATALOG_MAX_ARGS];
	uint8_t alignments[CATALOG_MAX_ARGS];
	char *bytes; /* the input arrays, one after another */
	size_t size;
	size_t capacity;
	/* For a call nested in the one that is held. */
	struct snapshot *inner;
	/* The text id of the file's name, and the library's thread count, until they are
	 * recorded. */
	uint32_t file_text;
	uint32_t threads;
};

static inline bool snapshot_knows(const struct snapshot *snapshot,
				  const struct catalog_field *field)
{
	return !(snapshot->inputs[snapshot->spec->input_words - 1] >> field->word & 1);
}

static inline struct npy_type element_type(const struct arg_spec *spec,
					   const struct catalog_arg *arg)
{
	enum catalog_type integer = spec->integer_bits == 64 ? CATALOG_I64 : CATALOG_I32;
	return npy_type_of(arg->type == CATALOG_INT ? integer : arg->type);
}

static inline bool is_input_array(const struct catalog_arg *arg)
{
	return arg->passing == CATALOG_ARRAY && (arg->direction & CATALOG_IN);
}

#endif
