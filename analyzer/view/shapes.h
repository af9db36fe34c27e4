/* Totals for each shape, which is a function with one set of sizes and modes. */
#ifndef DIAGTRACE_VIEW_SHAPES_H
#define DIAGTRACE_VIEW_SHAPES_H

#include "view/view.h"

void view_shapes(struct view *view, struct inputs *inputs);

#endif
