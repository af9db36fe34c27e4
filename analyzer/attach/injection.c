#include "attach/injection.h"

#include "attach/remote_call.h"
#include "attach/safe_point.h"
#include "base/message.h"
#include "common/base/allocate.h"
#include "common/format/span.h"
#include "sampling/process_tree.h"

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SONAME "libdiagtrace.so"
#define SHORTEST_SEARCH_S 3
#define LONGEST_SEARCH_S 30
#define FEWEST_ROUNDS 500
#define TIMED_WAITS_SPARED_NS 300000000
#define LONGEST_CALLS_S 30
#define NS_PER_S 1000000000ULL

/* What glibc's internal dlopen needs in its flags to act like the public one. */
#define RTLD_AS_DLOPEN 0x80000000U

struct injection {
	const struct target *target;
	const struct recording *recording; /* or NULL, to stop */
	const char *folder;		   /* the nearest to the trace that exists */
	struct objects objects;
	struct remote remote;
	uint64_t dlopen, dlopen_flags, dlsym, dlerror, access;
	uint64_t dlopen_code; /* its first bytes */

	bool is_done;
	bool was_displaced;
	bool spares_timed_waits;
	char *problem;	    /* or NULL if it worked */
	const char *hazard; /* the last reason why a thread could not be used */
	int refusal;	    /* ptrace's error, or 0 */
};

/* Before glibc 2.34, a program has the public functions only if it links libdl. */
static bool find_functions(struct injection *injection)
{
	const struct objects *objects = &injection->objects;
	uint64_t public = c_library_function(objects, "dlopen");
	injection->dlopen = public ? public : c_library_function(objects, "__libc_dlopen_mode");
	injection->dlopen_flags = RTLD_NOW | (public ? 0 : RTLD_AS_DLOPEN);
	injection->dlsym = c_library_function(objects, public ? "dlsym" : "__libc_dlsym");
	injection->dlerror = c_library_function(objects, "dlerror");
	injection->access = c_library_function(objects, "access");
	injection->remote.errno_location = c_library_function(objects, "__errno_location");
	injection->remote.stub = find_padding(objects, call_stub_size());
	return read_memory_of(objects->pid, &injection->dlopen_code, injection->dlopen,
			      sizeof injection->dlopen_code) &&
	       injection->dlsym && injection->access && injection->remote.errno_location &&
	       injection->remote.stub;
}

static uint64_t open_library(struct injection *injection, const char *name, unsigned flags)
{
	struct remote *remote = &injection->remote;
	return remote_call(remote, injection->dlopen, remote_text(remote, name),
			   injection->dlopen_flags | flags);
}

static uint64_t loaded_tracer(struct injection *injection)
{
	return objects_include(&injection->objects, OBJECT_TRACER)
		       ? open_library(injection, SONAME, RTLD_NOLOAD)
		       : 0;
}

static uint64_t function_in(struct injection *injection, uint64_t library, const char *name)
{
	struct remote *remote = &injection->remote;
	return remote_call(remote, injection->dlsym, library, remote_text(remote, name));
}

/* Asking also clears the error, which the program would otherwise take for its own. */
static char *loader_error(struct injection *injection)
{
	char text[512] = "";
	uint64_t address =
		injection->dlerror ? remote_call(&injection->remote, injection->dlerror, 0, 0) : 0;
	for (size_t i = 0; address && i < sizeof text - 1; i++)
		if (!read_memory_of(injection->target->pid, &text[i], address + i, 1) || !text[i])
			break;
	return format_text("%s", *text ? text : "dlopen failed");
}

static uint64_t load_idle_tracer(struct injection *injection)
{
	const char *path = injection->recording->library;
	const char *slash = strrchr(path, '/');
	char *marked =
		format_text("%.*s" IDLE_PATH_MARK "%s", (int)(slash - path), path, slash + 1);
	uint64_t library = open_library(injection, marked, RTLD_GLOBAL);
	free(marked);
	return library;
}

static char *start(struct injection *injection)
{
	struct remote *remote = &injection->remote;
	const struct recording *recording = injection->recording;
	if ((int)remote_call(remote, injection->access, remote_text(remote, injection->folder),
			     W_OK | X_OK) != 0)
		return format_text(
			"it may not write in %s; set DIAGTRACE_OUTPUT to a folder where it may",
			injection->folder);
	uint64_t library = loaded_tracer(injection);
	library = library ? library : load_idle_tracer(injection);
	uint64_t function = library ? function_in(injection, library, "diagtrace_start_for") : 0;
	if (!function) {
		char *error = loader_error(injection);
		char *problem = library ? format_text("it already has an older " SONAME
						      "; read the trace that it is writing")
					: format_text("it could not load the tracer: %s", error);
		free(error);
		return problem;
	}
	int error = (int)remote_call(remote, function, remote_text(remote, recording->trace),
				     recording->most_seconds);
	injection->is_done = error != EDEADLK;
	if (error == EBUSY)
		return format_text(
			"it is already recording, for a block of its own or for an attach "
			"that was killed and whose time is not yet up");
	if (error == ENOTSUP)
		return format_text("it is already being traced, into a summary; give that file to "
				   "diag-analyze");
	return error && injection->is_done
		       ? format_text("it could not start %s: %s", recording->trace, strerror(error))
		       : NULL;
}

static void stop(struct injection *injection)
{
	uint64_t library = loaded_tracer(injection);
	uint64_t function = library ? function_in(injection, library, "diagtrace_stop_timed") : 0;
	int error = function ? (int)remote_call(&injection->remote, function, 0, 0) : 0;
	injection->is_done = error != EDEADLK;
	injection->was_displaced = error == ECANCELED;
}

/* The process may have called exec since its objects were listed. Their addresses would be stale.
 */
static bool has_same_program(const struct injection *injection)
{
	uint64_t word;
	return read_memory_of(injection->target->pid, &word, injection->dlopen, sizeof word) &&
	       word == injection->dlopen_code;
}

static void use_if_safe(struct tracee *tracee, void *context)
{
	static struct stack stack;

	struct injection *injection = context;
	struct remote *remote = &injection->remote;
	objects_unwind(&injection->objects, &tracee->registers, &stack);
	const char *hazard = hazard_in(&injection->objects, &stack, &tracee->registers);
	if (hazard && (tracee->tid == injection->target->pid || !injection->hazard))
		injection->hazard = hazard;
	remote->tracee = tracee;
	remote->deadline_ns = monotonic_ns() + LONGEST_CALLS_S * NS_PER_S;
	if (hazard || !has_same_program(injection) || !remote_begin(remote))
		return;
	injection->is_done = true;
	if (injection->recording)
		injection->problem = start(injection);
	else
		stop(injection);
	if (remote->is_lost) {
		free(injection->problem);
		injection->problem =
			format_text("a call in it did not return within %d s. Its thread "
				    "goes on by itself when the call does",
				    LONGEST_CALLS_S);
	}
	remote_end(remote);
}

static void try_thread(struct injection *injection, pid_t tid)
{
	pid_t pid = injection->target->pid;
	pid_t parent;
	char state = thread_state(pid, tid, &parent);
	struct registers unused;
	if (state == 'T') {
		injection->hazard = "a stop, as after Ctrl-Z";
	} else if (state == 'D' || must_not_be_stopped(pid, tid, &unused)) {
		injection->hazard = injection->hazard
					    ? injection->hazard
					    : "a read or a write that must not be interrupted";
	} else if (state && state != 'Z' &&
		   !(injection->spares_timed_waits && is_in_timed_wait(pid, tid, &unused))) {
		int error = tracee_visit(tid, use_if_safe, injection);
		/* A thread that is just ending cannot be traced either. */
		if (error && error != EAGAIN && error != ESRCH && tid == pid)
			injection->refusal = error;
	}
}

/* With a running main thread stopped, the least goes on beside us. One that sleeps is tried last,
 * since a signal that was meant to wake it would go to another thread meanwhile. */
static void try_each_thread(struct injection *injection)
{
	pid_t pid = injection->target->pid;
	pid_t parent;
	size_t count;
	pid_t *tids = list_threads(pid, &count);
	size_t first = thread_state(pid, pid, &parent) == 'S';
	for (size_t i = 0; i < count && !injection->is_done && !injection->refusal; i++)
		try_thread(injection, tids[(first + i) % count]);
	free(tids);
}

static int seconds_since(uint64_t start_ns)
{
	return (int)((monotonic_ns() - start_ns) / NS_PER_S);
}

/* On a crowded machine each look at a thread must wait until that gets a core. */
static bool has_tried_enough(uint64_t start_ns, int rounds)
{
	return seconds_since(start_ns) >=
	       (rounds < FEWEST_ROUNDS ? LONGEST_SEARCH_S : SHORTEST_SEARCH_S);
}

static void inject(struct injection *injection, int cancel)
{
	const struct target *target = injection->target;
	injection->objects.pid = target->pid;
	uint64_t start_ns = monotonic_ns();
	bool is_cancelled = false;
	for (int rounds = 0; !injection->is_done && !injection->refusal && !is_cancelled &&
			     !has_tried_enough(start_ns, rounds) && target_is_alive(target);
	     rounds++) {
		objects_update(&injection->objects);
		injection->spares_timed_waits = monotonic_ns() - start_ns < TIMED_WAITS_SPARED_NS;
		if (!injection->recording && objects_include(&injection->objects, OBJECT_LOADER) &&
		    !objects_include(&injection->objects, OBJECT_TRACER)) {
			print_message("%s called exec, which ended the recording", target->name);
			injection->is_done = true;
		} else if (find_functions(injection)) {
			try_each_thread(injection);
		}
		is_cancelled =
			!injection->is_done && poll(&(struct pollfd){cancel, POLLIN, 0}, 1, 1) > 0;
	}
	objects_free(&injection->objects);
	if (injection->is_done)
		return;
	injection->problem =
		is_cancelled	     ? format_text("interrupted")
		: injection->refusal ? format_text("ptrace is refused")
		: injection->hazard
			? format_text("no thread came to a safe point in %d s; it was inside %s",
				      seconds_since(start_ns), injection->hazard)
		: injection->dlopen
			? format_text("it has no room for the code that loads the tracer")
			: format_text("it has no dlopen; diagtrace needs glibc");
}

static char *nearest_folder(const char *path)
{
	char *folder = format_text("%s", path);
	while (access(folder, F_OK) != 0 || strcmp(folder, path) == 0) {
		char *slash = strrchr(folder, '/');
		slash[slash == folder] = '\0';
	}
	return folder;
}

bool start_recording(const struct target *target, const struct recording *recording)
{
	char *folder = nearest_folder(recording->trace);
	struct injection injection = {target, recording, .folder = folder};
	if (!target_sees(target, recording->library))
		injection.problem =
			format_text("it cannot see %s. It is in a container or a chroot, so "
				    "install diagtrace there and attach from inside",
				    recording->library);
	else if (!target_sees(target, folder))
		injection.problem =
			format_text("%s is not the same folder for it; set DIAGTRACE_OUTPUT "
				    "to one that you share",
				    folder);
	else
		inject(&injection, recording->cancel);
	if (injection.problem && !target_is_alive(target))
		refuse(target, "it has ended");
	else if (injection.refusal)
		explain_refusal(target, injection.refusal);
	else if (injection.problem)
		refuse(target, "%s", injection.problem);
	bool has_started = !injection.problem;
	free(injection.problem);
	free(folder);
	return has_started;
}

bool stop_recording(const struct target *target)
{
	struct injection injection = {.target = target};
	inject(&injection, -1);
	if (injection.problem && target_is_alive(target))
		print_message("cannot stop the recording, so it will stop by itself when its time "
			      "is up: %s",
			      injection.problem);
	free(injection.problem);
	if (injection.was_displaced)
		print_message("%s began a trace of its own, which ended the recording early",
			      target->name);
	return !injection.was_displaced;
}
