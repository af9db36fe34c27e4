/* A call in no vendor's terms, which is what every translation goes through. Options are LAPACK's
 * letters, data types have CUDA's names, and an argument's name has no underscores. */
#ifndef DIAGTRACE_MODEL_TRANSLATE_OPERATION_H
#define DIAGTRACE_MODEL_TRANSLATE_OPERATION_H

#include "common/base/count.h"
#include "common/call/call_draft.h"

#define OPERATION_NAME_SIZE 64

struct argument {
	const char *name;
	struct value value;
	bool varies;
};

enum batching {
	BATCH_NONE,
	BATCH_POINTERS,
	BATCH_STRIDED,
};

struct operation {
	/* The first letter of the BLAS name, so i for idamax; 0 if arguments give the types. */
	char precision;
	const char *stem; /* the rest of that name */
	enum batching batching;
	struct argument arguments[CATALOG_MAX_ARGS];
	size_t count;
};

/* `words` has a space between each two. */
bool is_among(const char *word, const char *words);

bool is_complex_operation(const struct operation *operation);

/* NULL if it has none. */
struct argument *find_argument(struct operation *operation, const char *name);

/* Unknown if it has none. */
struct value argument_value(struct operation *operation, const char *name);

/* 0 if it is not known, or is no letter. */
char argument_letter(struct operation *operation, const char *name);

void set_argument(struct operation *operation, const char *name, struct value value);
void drop_argument(struct operation *operation, const char *name);

/* Unknown if either is. */
struct value larger_value(struct value a, struct value b);
struct value smaller_value(struct value a, struct value b);

static inline struct value letter_value(char letter)
{
	return (struct value){VALUE_LETTER, .integer = letter};
}

static inline struct value unknown_value(void)
{
	return (struct value){.kind = VALUE_UNKNOWN};
}

#endif
