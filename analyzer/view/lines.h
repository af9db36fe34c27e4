/* The lines view, and the parts of it that the report shares. */
#ifndef DIAGTRACE_VIEW_LINES_H
#define DIAGTRACE_VIEW_LINES_H

#include "findings/finding.h"
#include "model/lines.h"
#include "view/view.h"

void view_lines(struct view *view, struct inputs *inputs);

struct line_layout {
	int label_width;
	size_t most_functions; /* beneath each line */
	double least_share;    /* of the line's time, for a function after the first to be shown */
	const struct finding_list *findings; /* or NULL; they may show that sizes were misread */
	bool is_untimed;		     /* leaves out the times */
};

/* Wide enough for the labels of these lines, within a limit. */
int width_of_labels(const struct line_totals *const *lines, size_t count);

/* The line's time, place and text, and beneath it a row for each function that it calls. */
void print_line_text(const struct view *view, const struct line_totals *line,
		     struct line_layout layout);

/* Says how to get line numbers, if this line has none. */
void print_hint_on_line_numbers(const struct view *view, const struct line_totals *costliest);

/* Every line, up to a limit that --top and --all override. */
void print_lines_text(const struct view *view, const struct line_table *lines, size_t usual_limit);

/* Prints `"lines":[...]`, for the caller to put in a JSON object. `top` is 0 for every line. */
void print_lines_member(const struct view *view, const struct line_table *lines, size_t top);

#endif
