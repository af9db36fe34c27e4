/* The sysinfo view: all that was recorded of a run and its system. */
#ifndef DIAGTRACE_VIEW_SYSTEM_SYSINFO_H
#define DIAGTRACE_VIEW_SYSTEM_SYSINFO_H

#include "view/view.h"

/* Describes this machine if there are no inputs. */
void view_sysinfo(struct view *view, struct inputs *inputs);

#endif
