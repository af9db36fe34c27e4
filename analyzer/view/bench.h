/* The parts of the bench view that the report shares. `top` is 0 for every line. */
#ifndef DIAGTRACE_VIEW_BENCH_H
#define DIAGTRACE_VIEW_BENCH_H

#include "model/shapes.h"
#include "view/view.h"

static inline size_t bench_line_count(const struct shape_table *table, size_t top)
{
	return top && top < table->count ? top : table->count;
}

void print_bench_text(FILE *out, const struct shape_table *table, size_t top);

/* One member of a JSON object. */
void print_bench_member(FILE *out, const struct shape_table *table, size_t top);

void print_bench_command_cell(FILE *out, const struct shape *shape);

#endif
