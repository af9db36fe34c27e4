/* The views: each reads the inputs once and prints one command's results. */
#ifndef DIAGTRACE_VIEW_H
#define DIAGTRACE_VIEW_H

#include "common/text_style.h"
#include "input/inputs.h"
#include "model/profile.h"

#include <inttypes.h>
#include <stdio.h>

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV,
};

struct view {
	FILE *out;
	enum format format;
	struct text_style style;
	struct selection selection;
	enum grouping grouping;
	size_t top; /* 0 for the view's own choice */
	bool flat;
	bool unfolded;
};

void view_report(struct view *view, struct inputs *inputs);
void view_profile(struct view *view, struct inputs *inputs);
void view_shapes(struct view *view, struct inputs *inputs);
void view_calls(struct view *view, struct inputs *inputs);
void view_bench(struct view *view, struct inputs *inputs);

/* Describes this machine if there are no inputs. */
void view_sysinfo(struct view *view, struct inputs *inputs);

/* Collects what is printed to `stream`, for a place that takes a string. */
struct capture {
	FILE *stream;
	char *text;
	size_t length;
};

FILE *capture_start(struct capture *capture);

/* The caller frees the text. */
char *capture_finish(struct capture *capture);

/* Prints the text as a CSV cell, and frees it. */
void capture_to_csv_cell(struct capture *capture, FILE *out);

/* Ends a CSV row with its last cell, which is empty if no device time was measured. */
static inline void end_row_with_device_time(FILE *out, uint64_t device_ns)
{
	fprintf(out, ",%.0" PRIu64 "\n", device_ns);
}

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
