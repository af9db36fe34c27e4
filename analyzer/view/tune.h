/* The results of `diag-analyze tune`. */
#ifndef DIAGTRACE_VIEW_TUNE_H
#define DIAGTRACE_VIEW_TUNE_H

#include "model/trials.h"
#include "view/view.h"

void print_trials(const struct view *view, const struct trials *trials);

#endif
