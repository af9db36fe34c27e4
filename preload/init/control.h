/* The functions of diagtrace.h, and the signal that switches recording. */
#ifndef DIAGTRACE_INIT_CONTROL_H
#define DIAGTRACE_INIT_CONTROL_H

/* At start-up, after the settings, in the critical section. */
void control_start(void);

#endif
