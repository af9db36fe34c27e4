/* The user's lines in a run's page, each with its functions, their shapes and their bench lines. */
#ifndef DIAGTRACE_EXPORT_RUN_PAGE_LINES_H
#define DIAGTRACE_EXPORT_RUN_PAGE_LINES_H

#include "export/run_page_shapes.h"
#include "model/lines.h"

struct page_lines {
	struct line_table table;
	/* Both lead to each line's struct page_shapes. The first is a cache. */
	struct hash_table by_source;
	struct hash_table by_label;
};

void page_lines_add(struct page_lines *lines, struct call *call);

/* Keeps the costliest lines that fit in `room` bytes, and releases the tables. */
void print_page_lines(struct page *page, struct page_lines *lines, const struct inputs *inputs,
		      enum bench_target target, size_t room);

#endif
