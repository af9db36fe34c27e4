/* The table of features. */
#ifndef DIAGTRACE_INIT_OBSERVERS_H
#define DIAGTRACE_INIT_OBSERVERS_H

void observers_register_all(void);

#endif
