/* The larger lists of a run's page. Each keeps the costliest items that fit in `room` bytes. */
#ifndef DIAGTRACE_EXPORT_RUN_PAGE_PARTS_H
#define DIAGTRACE_EXPORT_RUN_PAGE_PARTS_H

#include "export/page.h"
#include "view/view.h"

/* Each call is in one of the tables, so that a row's totals are those of its bench line. */
struct page_shapes {
	struct shape_table with_lines;
	struct shape_table others;
};

struct page_shapes page_shapes_of(struct selection *selection);
void page_shapes_add(struct page_shapes *shapes, struct call *call);

/* Finishes and releases the tables. */
void print_page_shapes(struct page *page, struct page_shapes *shapes, enum bench_target target,
		       size_t room);

void print_page_paths(struct page *page, const struct profile_tree *tree, size_t room);

#endif
