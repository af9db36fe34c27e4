/* Whether a line of Python asks for a matrix product, going by its text. */
#ifndef DIAGTRACE_SOURCE_PRODUCT_LINE_H
#define DIAGTRACE_SOURCE_PRODUCT_LINE_H

#include "common/call/call.h"

struct product_line {
	bool has_product;     /* by @, dot or matmul */
	bool has_einsum;      /* that multiplies matrices, and has no `optimize` */
	bool has_other_calls; /* which may have taken the time */
};

/* `text` has no comment and stars in its strings. `whole_text` is the line as written, or NULL. */
struct product_line product_line_in(const char *text, const char *whole_text);

/* All false if the text is not to be had. */
struct product_line product_line_of(const struct source_line *source);

#endif
