/* A call as its user would say it, such as "SVD 6000x300". */
#ifndef DIAGTRACE_MODEL_PLAIN_WORDS_H
#define DIAGTRACE_MODEL_PLAIN_WORDS_H

#include "model/shapes.h"

/* A function that the catalog has no words for gets its arguments instead. The caller frees it. */
char *shape_in_plain_words(const struct shape *shape);

/* For a script's call: whether it is one that the script's author would not know of, as NumPy makes
 * when it is imported, or to copy a matrix. */
bool shape_is_trivial(const struct shape *shape);

#endif
