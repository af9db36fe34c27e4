/* Tensors and shapes in MIOpen's log. A logged call gets the same values as the catalog's state
 * rules give a traced one. */
#ifndef DIAGTRACE_INPUT_LOG_MIOPEN_SHAPE_H
#define DIAGTRACE_INPUT_LOG_MIOPEN_SHAPE_H

#include "common/call/call_draft.h"
#include "common/client/miopen_driver.h"

#include <ctype.h>

#define MIOPEN_MOST_NUMBERS 12

struct miopen_numbers {
	int64_t items[MIOPEN_MOST_NUMBERS];
	size_t count;
};

struct miopen_tensor {
	struct miopen_numbers lengths;
	struct miopen_numbers strides; /* none if they are not known */
};

static inline bool is_in_name(char c)
{
	return isalnum((uint8_t)c) || c == '_';
}

static inline const char *after_name(const char *text)
{
	while (is_in_name(*text))
		text++;
	return text;
}

/* Reads numbers that are not negative, with any of `separators` between, and gives the rest. */
const char *miopen_read_numbers(const char *text, const char *separators,
				struct miopen_numbers *numbers);

/* These do nothing if the function has no such value. */
void miopen_set(struct call_draft *draft, const char *name, int64_t number);
void miopen_set_layout(struct call_draft *draft, const char *name, const char *letters);

/* Sets PREFIX_d, PREFIX_h and PREFIX_w from three numbers, or from `flat` and two. */
void miopen_set_spatial(struct call_draft *draft, const char *prefix, const int64_t *numbers,
			size_t count, int64_t flat);

/* Sets the number of dimensions and the input's lengths, and its strides if they are known. */
void miopen_set_input(struct call_draft *draft, const struct miopen_tensor *tensor);

/* 0 if it is not known. */
int64_t miopen_get(const struct call_draft *draft, const char *name);

bool miopen_is_transposed(const struct call_draft *draft);
const char *miopen_plain_layout(size_t rank);

/* The axes from the outermost in, as in NHWC. Fails if the strides are not known. */
bool miopen_layout_of(const struct miopen_tensor *tensor, char letters[MIOPEN_AXES + 1]);

/* Gives it the strides of that layout. Fails if the letters are not its axes. */
bool miopen_pack(struct miopen_tensor *tensor, const char *letters);

/* A twin key: it is equal for a call's block and its command, in any release. */
uint64_t miopen_shape_key(const struct miopen_function *function, const struct call_draft *draft);

#endif
