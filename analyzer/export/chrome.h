/* A timeline in Chrome's trace event format, written as the calls are read. */
#ifndef DIAGTRACE_EXPORT_CHROME_H
#define DIAGTRACE_EXPORT_CHROME_H

#include "export/chrome_events.h"
#include "view/view.h"

/* Gives false, after saying why, if the inputs do not say when any call was made. */
bool print_chrome_trace(struct view *view, struct inputs *inputs, struct timeline_limits limits);

#endif
