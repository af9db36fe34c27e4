/* Every call in order of entry, with its arguments. */
#ifndef DIAGTRACE_VIEW_CALLS_H
#define DIAGTRACE_VIEW_CALLS_H

#include "view/view.h"

void view_calls(struct view *view, struct inputs *inputs);

#endif
