/* The text that stands for a graph: a function of cudnn-graphs.api, and then NAME=VALUE for each of
 * its values that is known. */
#ifndef DIAGTRACE_FEATURES_CUDNN_DESCRIPTION_H
#define DIAGTRACE_FEATURES_CUDNN_DESCRIPTION_H

#include "common/catalog/catalog.h"

#include <stddef.h>

struct graph_text {
	const struct catalog_function *function;
	size_t length; /* beyond the room if the text was cut */
	char bytes[1024];
};

void graph_text_start(struct graph_text *text, const char *function);

/* An enumerator is written by its name, and a letter as itself. */
void graph_text_add(struct graph_text *text, const char *name, int64_t value);
void graph_text_add_list(struct graph_text *text, const char *name, const int64_t *values,
			 int count);

#endif
