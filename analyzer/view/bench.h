/* The bench view, and the parts of it that the report shares. `top` is 0 for every line. */
#ifndef DIAGTRACE_VIEW_BENCH_H
#define DIAGTRACE_VIEW_BENCH_H

#include "view/view.h"

void view_bench(struct view *view, struct inputs *inputs);

static inline size_t bench_line_count(const struct bench_list *list, size_t top)
{
	return top && top < list->count ? top : list->count;
}

void print_bench_text(FILE *out, const struct bench_list *list, size_t top);

/* The members of a JSON object, without its braces. */
void print_bench_members(const struct view *view, const struct bench_list *list);

/* The command, turned into a comment if no client can run it. The caller frees it. */
char *bench_line_text(const struct bench_entry *entry);

#endif
