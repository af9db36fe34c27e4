/* The functions that DIAGTRACE_FUNCTIONS names are defined with this family, and with no values. */
#ifndef DIAGTRACE_COMMON_FORMAT_NAMED_FUNCTIONS_H
#define DIAGTRACE_COMMON_FORMAT_NAMED_FUNCTIONS_H

#define TRACE_NAMED_FAMILY "named"

#endif
