/* The shapes of a run's page, each with its bench line if it has one. */
#ifndef DIAGTRACE_EXPORT_RUN_PAGE_SHAPES_H
#define DIAGTRACE_EXPORT_RUN_PAGE_SHAPES_H

#include "export/page.h"
#include "view/view.h"

/* Calls that have a bench line are grouped as `bench` groups them, so that a row's totals match
 * those of its line. All other calls go in the second table. */
struct page_shapes {
	struct shape_table with_lines;
	struct shape_table others;
	size_t next_with_line;
	size_t next_other;
};

struct page_shapes page_shapes_of(struct selection *selection);
void page_shapes_add(struct page_shapes *shapes, struct call *call);

/* Sorts the shapes, and gives their number. */
size_t page_shapes_finish(struct page_shapes *shapes);

/* Gives the costliest shape that has not been given yet, and its item; or NULL after the last. */
cJSON *page_shapes_next(struct page_shapes *shapes, enum bench_target target,
			const struct shape **shape);

void page_shapes_release(struct page_shapes *shapes);

/* Keeps the costliest shapes that fit in `room` bytes, and releases the tables. */
void print_page_shapes(struct page *page, struct page_shapes *shapes, enum bench_target target,
		       size_t room);

#endif
