/* A running process that is to be recorded, and the reasons why one cannot be. */
#ifndef DIAGTRACE_ATTACH_TARGET_H
#define DIAGTRACE_ATTACH_TARGET_H

#include <stdbool.h>
#include <sys/types.h>

struct target {
	pid_t pid;
	pid_t own_pid; /* as it knows itself, which differs in a container */
	char name[16];
	int folder; /* its folder in /proc, which we keep locked against a second attach */
};

/* Makes the checks that need no ptrace. Gives false after saying why. */
bool target_open(struct target *target, pid_t pid);
void target_close(struct target *target);

/* False too if its pid has gone to another process. */
bool target_is_alive(const struct target *target);

/* Whether an absolute path names the same file for the target as for us. */
bool target_sees(const struct target *target, const char *path);

/* Says why ptrace gave this error, and what to do about it. */
void explain_refusal(const struct target *target, int error);

/* Says "cannot attach to NAME (PID): " and the reason. Always gives false. */
bool refuse(const struct target *target, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
