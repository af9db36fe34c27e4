/* The report: the system, the profile, the costliest calls and the findings, from one reading. */
#ifndef DIAGTRACE_VIEW_REPORT_H
#define DIAGTRACE_VIEW_REPORT_H

#include "view/view.h"

void view_report(struct view *view, struct inputs *inputs);

#endif
