/* Totals for each shape, which is a function with one set of sizes and modes. */
#ifndef DIAGTRACE_VIEW_SHAPES_H
#define DIAGTRACE_VIEW_SHAPES_H

#include "base/json.h"
#include "view/view.h"

void view_shapes(struct view *view, struct inputs *inputs);

/* As the view gives it. */
cJSON *shape_json(const struct shape *shape);

#endif
