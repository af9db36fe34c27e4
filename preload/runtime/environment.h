/* The process's variables. A program may define its own getenv and setenv, as bash does, and those
 * do not work before its main has started. */
#ifndef DIAGTRACE_RUNTIME_ENVIRONMENT_H
#define DIAGTRACE_RUNTIME_ENVIRONMENT_H

/* An empty variable counts as unset. */
const char *environment_get(const char *name);

/* Only for start-up, when no other thread is reading. */
void environment_set(const char *name, const char *value);

#endif
