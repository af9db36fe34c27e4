/* Finding numerical libraries that could not be hooked. */
#ifndef DIAGTRACE_BLIND_SPOTS_H
#define DIAGTRACE_BLIND_SPOTS_H

/* Warns of each, and notes it in the trace. Needs the critical section. */
void blind_spots_report(void);

#endif
