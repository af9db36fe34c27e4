#ifndef DIAGTRACE_COMMON_BASE_COUNT_H
#define DIAGTRACE_COMMON_BASE_COUNT_H

#define COUNT(array) (sizeof(array) / sizeof *(array))

#endif
