/* Objects are usually hooked before any of their code has run. When dlopen loads us, that is not so
 * for the ones that are already there. */
#ifndef DIAGTRACE_HOOK_RUNNING_CODE_H
#define DIAGTRACE_HOOK_RUNNING_CODE_H

#include <stdbool.h>

/* True during the scan of those objects. */
extern bool is_hooking_running_code;

/* Says whether another thread could be executing the objects that are being hooked. */
bool other_threads_may_run_code(void);

#endif
