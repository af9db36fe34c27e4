/* DIAGTRACE_LAYER: calls, bench lines and the profile as text, while the program runs. */
#ifndef DIAGTRACE_LIVE_H
#define DIAGTRACE_LIVE_H

#include "record/thread.h"

/* Bits of enum diagtrace_layer. While any is set, every plan must be special. */
extern unsigned live_layers __attribute__((visibility("hidden")));

static inline bool live_is_on(void)
{
	return __atomic_load_n(&live_layers, __ATOMIC_RELAXED) != 0;
}

const char *live_parse_layers(const char *value);

/* Both are about the thread's innermost frame, and need the thread to be busy. */
void live_entered(struct thread *self);
void live_ending(struct thread *self, uint64_t now, bool returned);

bool live_has_profile(void);

/* An empty profile prints nothing. */
bool live_write_profile(bool and_clear);

/* In the child of a fork. */
void live_forget(void);

#endif
