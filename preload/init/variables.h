/* Reading the DIAGTRACE_ variables, and warning of those that are wrong. */
#ifndef DIAGTRACE_INIT_VARIABLES_H
#define DIAGTRACE_INIT_VARIABLES_H

/* Once, at start-up, after the observers have been registered. */
void variables_read(void);

/* The first reads the variables that may differ between spans. The second puts them into effect, in
 * the critical section. */
struct span_variables;
void variables_for_span(struct span_variables *variables);
void variables_apply(const struct span_variables *variables);

#endif
