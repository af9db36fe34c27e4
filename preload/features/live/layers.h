/* Printing each call, its bench line, and the profile so far. */
#ifndef DIAGTRACE_FEATURES_LIVE_LAYERS_H
#define DIAGTRACE_FEATURES_LIVE_LAYERS_H

#include "record/thread.h"

/* Bits of enum diagtrace_layer. */
extern unsigned live_layers __attribute__((visibility("hidden")));

/* This feature's index in each array of observer slots. */
extern unsigned live_slot __attribute__((visibility("hidden")));

/* Both are about the thread's innermost frame, and need the thread to be busy. */
void live_entered(struct thread *self);
void live_ending(struct thread *self, uint64_t now, bool returned);

bool live_has_profile(void);

/* An empty profile prints nothing. */
bool live_write_profile(bool and_clear);

/* In the child of a fork. */
void live_after_fork(void);

#endif
