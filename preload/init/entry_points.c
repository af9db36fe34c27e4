/* The preload's entry points, which the loader calls at start-up, at each dlopen and at exit. */
#include "hook/libc/redirect.h"
#include "hook/named/patterns.h"
#include "hook/scan.h"
#include "init/control.h"
#include "init/observers.h"
#include "init/second_copy.h"
#include "init/spans.h"
#include "init/variables.h"
#include "record/lifecycle.h"
#include "record/observer.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "runtime/standard_error.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

static bool has_started;
static bool is_second_copy;
static void (*programs_gmon_start)(void);

/* Before 2.34, glibc's fork leaves it to the handlers to keep the errno of its failure. */
static void after_fork_in_parent(void)
{
	int cause = errno;
	critical_leave();
	errno = cause;
}

static void after_fork_in_child(void)
{
	recorder_forked();
	spans_after_fork();
	critical_leave();
}

static void object_initialising(uintptr_t caller);

static void gmon_start(void)
{
	object_initialising((uintptr_t)__builtin_return_address(0));
	if (programs_gmon_start)
		programs_gmon_start();
}

/* The _init of nearly every shared object calls this if it exists: after relocation, before the
 * object's constructors, at start-up and inside dlopen. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
EXPORT void __gmon_start__(void) __attribute__((alias("gmon_start")));

/* AddressSanitizer refuses to start unless it is the first library or is told not to mind. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
EXPORT const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}

static uintptr_t replacement_for_gmon_start(uintptr_t address)
{
	return address == (uintptr_t)programs_gmon_start ? (uintptr_t)gmon_start : 0;
}

/* A program built with -pg has its own, which the loader prefers. Ours calls it in turn. */
static void take_over_gmon_start(void)
{
	void (*chosen)(void) = pointer_at(scan_startup_symbol("__gmon_start__"));
	const struct elf_object *owner = scan_startup_object((uintptr_t)chosen);
	if (chosen == gmon_start || !owner)
		return;
	programs_gmon_start = chosen;
	redirect_symbols(owner, replacement_for_gmon_start);
}

static void start(void)
{
	is_second_copy = defer_to_first_copy();
	if (is_second_copy)
		return;
	has_started = true;
	clock_start();
	standard_error_note();
	spans_prepare();
	observers_register_all();
	variables_read();
	spans_join();
	control_start();
	pthread_atfork(critical_enter, after_fork_in_parent, after_fork_in_child);
	scan_new_objects();
	observers_notify(PROCESS_STARTING);
	take_over_gmon_start();
}

static void scan(void *unused)
{
	(void)unused;
	scan_new_objects();
}

/* A library that does not need libc can be initialised before libc is, when there is no environment
 * to read yet. An object from start-up triggers no later scan: its _init runs outside the loader's
 * lock, so another thread may be half-way through a dlopen. */
static void object_initialising(uintptr_t caller)
{
	if (is_second_copy || (!has_started && !environ))
		return;
	critical_enter();
	if (!has_started)
		start();
	else if (!scan_startup_object(caller))
		critical_run(scan, NULL);
	critical_leave();
}

/* Later objects find our __gmon_start__ only in the global scope, which RTLD_LOCAL leaves us out
 * of. This thread is inside dlopen, so it already has the loader's lock. */
static void join_global_scope(void)
{
	int saved_errno = errno;
	if (scan_late_path())
		dlopen(scan_late_path(), RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
	errno = saved_errno;
}

__attribute__((constructor)) static void start_if_nothing_has(void)
{
	object_initialising((uintptr_t)start);
	join_global_scope();
	observers_notify(PROCESS_STARTED);
}

static void finish_process(void *unused)
{
	(void)unused;
	recorder_exit();
	named_patterns_warn_of_unmatched();
	observers_notify(PROCESS_EXITED);
}

/* Recording goes on after this, for the destructors that follow. */
__attribute__((destructor)) static void finish(void)
{
	if (!is_second_copy)
		critical_run(finish_process, NULL);
}
