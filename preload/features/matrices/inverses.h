/* Following an inverse to the products that use it. It is known by its diagonal, since a script's
 * packages copy and transpose it on the way. */
#ifndef DIAGTRACE_FEATURES_MATRICES_INVERSES_H
#define DIAGTRACE_FEATURES_MATRICES_INVERSES_H

#include "features/matrices/uses.h"

/* The array that will hold an inverse when the call returns, or NULL. */
const struct operand *inverse_among(const struct operands *operands, unsigned roles);

void inverses_add(struct use *use, const struct operand *inverse);
bool inverses_exist(void);

/* `is_by_user` is false for a product that a script's package makes. */
void inverses_sample_product(const struct operands *operands, bool is_by_user);

void inverses_after_fork(void);

#endif
