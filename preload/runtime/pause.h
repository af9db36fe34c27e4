/* Whether recording is paused, and the signal that switches it. */
#ifndef DIAGTRACE_RUNTIME_PAUSE_H
#define DIAGTRACE_RUNTIME_PAUSE_H

#include <stdbool.h>

const char *pause_parse_start(const char *value);
const char *pause_parse_signal(const char *value);

/* These three take no lock. The count is odd while recording is paused. */
unsigned pause_switch_count(void);
void pause_switch(void);
bool pause_set(bool paused); /* gives false if that is already the state */

/* An idle process has no trace, and waits for a span to start. */
bool is_idle(void);
void idle_set(bool idle);

/* Makes it as if recording had never been paused. */
void pause_reset(void);

static inline bool is_paused(void)
{
	return (pause_switch_count() & 1) || is_idle();
}

/* These do nothing without DIAGTRACE_SIGNAL, and need the critical section. The second warns, once,
 * if the program has replaced the handler. */
void pause_install_handler(void (*handler)(int));
void pause_check_handler(void);

#endif
