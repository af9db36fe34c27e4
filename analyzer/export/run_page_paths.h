/* The call paths of a run's page, for its flame graph and its profile. */
#ifndef DIAGTRACE_EXPORT_RUN_PAGE_PATHS_H
#define DIAGTRACE_EXPORT_RUN_PAGE_PATHS_H

#include "common/call/profile_tree.h"
#include "export/page.h"

/* Keeps the costliest paths that fit in `room` bytes. */
void print_page_paths(struct page *page, const char *name, const struct profile_tree *tree,
		      size_t room);

#endif
