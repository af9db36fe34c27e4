/* All that the report can show. */
#ifndef DIAGTRACE_VIEW_REPORT_PARTS_H
#define DIAGTRACE_VIEW_REPORT_PARTS_H

#include "findings/findings.h"
#include "model/lines.h"
#include "model/run_time.h"
#include "view/profile.h"

#define CACHE_LINE_SIZE 128

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps two threads apart.
struct report {
	struct run_time time;
	struct line_table lines;
	struct line_table replays; /* only the calls that GPU graphs ran */
	struct findings findings;
	/* Another thread may fill the rest, so it starts a cache line. */
	_Alignas(CACHE_LINE_SIZE) struct shown_profile profile;
	struct selection bench_selection;
	struct shape_table bench;
	struct bench_list commands;
};

static inline void print_heading(const struct view *view, const char *heading)
{
	fprintf(view->out, "\n%s%s%s\n", view->style.heading, heading, view->style.reset);
}

#endif
