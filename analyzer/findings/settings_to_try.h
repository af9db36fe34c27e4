/* The settings that a run's trace gives a reason to try. */
#ifndef DIAGTRACE_FINDINGS_SETTINGS_TO_TRY_H
#define DIAGTRACE_FINDINGS_SETTINGS_TO_TRY_H

#include "input/inputs.h"
#include "model/trials.h"

/* With the command as given. Each costs several runs of the user's program. */
#define MOST_TRIALS 6

/* Reads the inputs, and adds a trial for each setting. */
void add_settings_to_try(struct trials *trials, struct inputs *inputs);

#endif
