/* Reading the DIAGTRACE_ variables, and warning of those that are wrong. */
#ifndef DIAGTRACE_INIT_VARIABLES_H
#define DIAGTRACE_INIT_VARIABLES_H

/* Once, at start-up, after the observers have been registered. */
void variables_read(void);

#endif
