/* The ways in which a program ends without running its destructors. */
#include "hook/libc/bus_errors.h"
#include "hook/libc/lists.h"
#include "record/lifecycle.h"
#include "record/observer.h"
#include "record/thread.h"
#include "runtime/critical.h"
#include "runtime/run.h"
#include "runtime/signal_mask.h"

#include <stdarg.h>

enum {
	EXIT_AT_ONCE,
	QUICK_EXIT,
	EXECV,
	EXECVP,
	EXECVE,
	EXECVPE,
	EXECL,
	EXECLP,
	EXECLE,
	FEXECVE,
	EXECVEAT,
	END
};

typedef void exit_function(int status);
typedef int exec_function(const char *path, char *const *argv);
typedef int execve_function(const char *path, char *const *argv, char *const *environment);
typedef int fexecve_function(int descriptor, char *const *argv, char *const *environment);
typedef int execveat_function(int folder, const char *path, char *const *argv,
			      char *const *environment, int flags);

/* A child of vfork shares its parent's trace, and its end is not the parent's. */
static bool has_own_trace(void)
{
	return trace_file_exists() && !run_is_vfork_child();
}

/* A forked worker, as of Python's multiprocessing, ends this way when all has gone well. */
static void noted_exit(int which, int status)
{
	observers_notify(PROCESS_LEAVING);
	if (has_own_trace())
		critical_run_if_possible(recorder_exit_at_once, &status);
	((exit_function *)process_hooks[which].original)(status);
}

/* _Exit is an alias of this. */
static void replacement_exit(int status)
{
	noted_exit(EXIT_AT_ONCE, status);
}

static void replacement_quick_exit(int status)
{
	noted_exit(QUICK_EXIT, status);
}

/* An exec ends the calls of other threads as a crash would, and the trace has to tell them apart.
 */
static void note_exec(bool has_begun)
{
	if (has_begun)
		observers_notify(PROCESS_LEAVING);
	else
		bus_errors_note_exec(false);
	if (has_own_trace())
		critical_run_if_possible(recorder_note_exec, &has_begun);
	if (has_begun) {
		bus_errors_note_exec(true);
		signal_mask_close();
		thread_forget_signal_mask();
	}
}

static int exec_failed(int result)
{
	note_exec(false);
	return result;
}

static int noted_exec(int which, const char *path, char *const *argv, char *const *environment)
{
	void *original = process_hooks[which].original;
	note_exec(true);
	return exec_failed(which == EXECV || which == EXECVP
				   ? ((exec_function *)original)(path, argv)
				   : ((execve_function *)original)(path, argv, environment));
}

static int replacement_execv(const char *path, char *const *argv)
{
	return noted_exec(EXECV, path, argv, NULL);
}

static int replacement_execvp(const char *name, char *const *argv)
{
	return noted_exec(EXECVP, name, argv, NULL);
}

static int replacement_execve(const char *path, char *const *argv, char *const *environment)
{
	return noted_exec(EXECVE, path, argv, environment);
}

static int replacement_execvpe(const char *name, char *const *argv, char *const *environment)
{
	return noted_exec(EXECVPE, name, argv, environment);
}

static int replacement_fexecve(int descriptor, char *const *argv, char *const *environment)
{
	fexecve_function *original = process_hooks[FEXECVE].original;
	note_exec(true);
	return exec_failed(original(descriptor, argv, environment));
}

static int replacement_execveat(int folder, const char *path, char *const *argv,
				char *const *environment, int flags)
{
	execveat_function *original = process_hooks[EXECVEAT].original;
	note_exec(true);
	return exec_failed(original(folder, path, argv, environment, flags));
}

/* A list of arguments cannot be passed on, so it becomes a vector, on the stack as in libc. */
static int exec_list(int which, const char *path, char *first, va_list rest)
{
	va_list counted;
	va_copy(counted, rest);
	size_t count = 1;
	while (va_arg(counted, char *))
		count++;
	va_end(counted);

	char *argv[count + 1];
	argv[0] = first;
	for (size_t i = 1; i <= count; i++)
		argv[i] = va_arg(rest, char *);
	return noted_exec(which, path, argv, which == EXECVE ? va_arg(rest, char **) : NULL);
}

#define LIST_FORM(name, vector_form) \
	static int name(const char *path, char *first, ...) \
	{ \
		va_list rest; \
		va_start(rest, first); \
		int result = exec_list(vector_form, path, first, rest); \
		va_end(rest); \
		return result; \
	}

LIST_FORM(replacement_execl, EXECV)
LIST_FORM(replacement_execlp, EXECVP)
LIST_FORM(replacement_execle, EXECVE)

struct libc_hook process_hooks[END + 1] = {
	[EXIT_AT_ONCE] = {.name = "_exit", (void *)replacement_exit},
	[QUICK_EXIT] = {.name = "quick_exit", (void *)replacement_quick_exit},
	[EXECV] = {.name = "execv", (void *)replacement_execv},
	[EXECVP] = {.name = "execvp", (void *)replacement_execvp},
	[EXECVE] = {.name = "execve", (void *)replacement_execve},
	[EXECVPE] = {.name = "execvpe", (void *)replacement_execvpe},
	[EXECL] = {.name = "execl", (void *)replacement_execl},
	[EXECLP] = {.name = "execlp", (void *)replacement_execlp},
	[EXECLE] = {.name = "execle", (void *)replacement_execle},
	[FEXECVE] = {.name = "fexecve", (void *)replacement_fexecve},
	[EXECVEAT] = {.name = "execveat", (void *)replacement_execveat},
};
