#ifndef DIAGTRACE_COUNT_H
#define DIAGTRACE_COUNT_H

#define COUNT(array) (sizeof(array) / sizeof *(array))

#endif
