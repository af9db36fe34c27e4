#include "init/spans.h"

#include "common/format/span.h"
#include "hook/libraries.h"
#include "hook/scan.h"
#include "init/variables.h"
#include "record/hook_entry.h"
#include "record/lifecycle.h"
#include "record/observer.h"
#include "record/span/boundary.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "runtime/environment.h"
#include "runtime/message.h"
#include "runtime/pause.h"
#include "runtime/settings.h"
#include "runtime/spare_stack.h"
#include "trampoline/thunks.h"
#include "writer/definitions.h"
#include "writer/span/excerpt.h"
#include "writer/span/workers.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* What span_start has opened. */
static enum {
	NOTHING,
	OWN_TRACE,
	EXCERPT /* of a trace that was already being recorded */
} opened;
static bool opened_is_timed;
static bool timed_was_displaced;

/* It is taken before the critical section, and is held while waiting for other threads. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct span_settings current;

/* A thread did not leave the recorder in time, so the last trace's memory is still in use. */
static bool awaits_release;

struct request {
	const char *path;
	uint32_t seconds;
	bool is_timed;
	int error;
};

static void run_locked(void (*work)(void *context), void *context)
{
	struct interruptions earlier;
	interruptions_hold(&earlier);
	pthread_mutex_lock(&lock);
	run_on_spare_stack(work, context);
	pthread_mutex_unlock(&lock);
	interruptions_restore(&earlier);
}

static void release_trace(void)
{
	critical_enter();
	recorder_release_trace();
	critical_leave();
	awaits_release = false;
}

static void use_current_settings(void)
{
	memcpy(this_run.id, current.run, sizeof this_run.id);
	settings.output = current.output;
	settings.is_span = true;
	variables_apply(&current.variables);
}

static int begin_trace(void)
{
	if (awaits_release && threads_pass_boundary())
		release_trace();
	if (awaits_release)
		return ETIMEDOUT;
	critical_enter();
	use_current_settings();
	int error = recorder_begin_span();
	critical_leave();
	if (!error)
		hooks_follow_pause();
	return error;
}

static void end_trace(void (*finish)(void))
{
	idle_set(true);
	awaits_release = !threads_pass_boundary();
	critical_enter();
	finish();
	critical_leave();
	hooks_follow_pause();
	if (!awaits_release)
		release_trace();
}

static char *put_as_pattern(char *pattern, const char *text)
{
	for (; *text; text++) {
		if (*text == '%')
			*pattern++ = '%';
		*pattern++ = *text;
	}
	*pattern = '\0';
	return pattern;
}

static int describe_span(struct span_settings *span, const char *path)
{
	char folder[PATH_MAX] = "";
	if (*path != '/' && !getcwd(folder, sizeof folder))
		return errno;
	if (strlen(folder) + 1 + strlen(path) >= PATH_MAX)
		return ENAMETOOLONG;
	put_as_pattern(stpcpy(put_as_pattern(span->output, folder), *folder ? "/" : ""), path);
	run_make_id(span->run);
	variables_for_span(&span->variables);
	return 0;
}

static int start_own_trace(const struct span_settings *span)
{
	current = *span;
	int error = begin_trace();
	if (!error)
		leader_announce(&current);
	return error;
}

static void stop_own_trace(void)
{
	char path[PATH_MAX];
	(void)snprintf(path, sizeof path, "%s", trace_file_path());
	/* A child that is forked between these two must not be left recording. */
	idle_set(true);
	leader_announce(NULL);
	end_trace(recorder_end_span);
	worker_traces_end(path, clock_ticks());
}

static int start_excerpt(const struct span_settings *span)
{
	critical_enter();
	definition_begin();
	recorder_checkpoint();
	observers_notify(EXCERPT_STARTING);
	int error = excerpt_begin(span);
	critical_leave();
	if (!error)
		threads_pass_boundary();
	return error;
}

static int stop_excerpt(void)
{
	critical_enter();
	excerpt_end();
	critical_leave();
	threads_pass_boundary();
	critical_enter();
	recorder_checkpoint();
	observers_notify(EXCERPT_COPYING);
	int error = excerpt_write();
	observers_notify(EXCERPT_COPIED);
	critical_leave();
	return error;
}

static int stop_opened(void)
{
	int error = 0;
	span_set_deadline(0);
	if (opened == OWN_TRACE)
		stop_own_trace();
	else if (opened == EXCERPT)
		error = stop_excerpt();
	opened = NOTHING;
	return error;
}

/* While this process has a span open, its leader's changes wait. */
static void follow_leader(void)
{
	if (opened != NOTHING || !leader_has_changed())
		return;
	if (!is_idle())
		end_trace(recorder_abandon_span);
	if (leader_read(&current))
		begin_trace();
}

static void follow_changes(void *unused)
{
	(void)unused;
	if (span_is_overdue)
		stop_opened();
	follow_leader();
}

static void handle_change(void)
{
	bool must_wait = __atomic_load_n(&opened, __ATOMIC_RELAXED) != NOTHING &&
			 !__atomic_load_n(&span_is_overdue, __ATOMIC_RELAXED);
	if (!must_wait && thread_is_outside_preload())
		run_locked(follow_changes, NULL);
}

static void start(void *context)
{
	struct request *request = context;
	span_check_deadline();
	if (opened != NOTHING && opened_is_timed && !request->is_timed) {
		stop_opened();
		timed_was_displaced = true;
	}
	follow_changes(NULL);
	struct span_settings span = {0};
	request->error = opened != NOTHING ? EBUSY : describe_span(&span, request->path);
	if (request->error)
		return;
	bool is_own = is_idle();
	/* Standard error is the program's, and attach reports the outcome on its own. */
	enum message_level threshold = message_threshold;
	if (request->is_timed && threshold <= MESSAGE_WARNING)
		message_threshold = MESSAGE_QUIET;
	request->error = is_own ? start_own_trace(&span) : start_excerpt(&span);
	message_threshold = threshold;
	if (request->error)
		return;
	opened = is_own ? OWN_TRACE : EXCERPT;
	opened_is_timed = request->is_timed;
	if (request->is_timed) {
		timed_was_displaced = false;
		span_set_deadline(clock_monotonic_ns() + request->seconds * (uint64_t)1000000000);
	}
}

static void stop(void *context)
{
	struct request *request = context;
	if (opened != NOTHING && opened_is_timed == request->is_timed)
		request->error = stop_opened();
	else
		request->error = request->is_timed && timed_was_displaced ? ECANCELED : EALREADY;
}

/* A device's records are fetched first, so that each goes to the trace of its launch or to none. */
int span_start(const char *path, uint32_t seconds)
{
	if (!thread_is_outside_preload())
		return EDEADLK;
	scan_prepare_to_record();
	if (!recorder_is_prepared())
		return ENOMEM;
	observers_notify(PROCESS_LEAVING);
	struct request request = {path, seconds, .is_timed = seconds != 0};
	run_locked(start, &request);
	return request.error;
}

int span_stop(bool is_timed)
{
	if (!thread_is_outside_preload())
		return EDEADLK;
	observers_notify(PROCESS_LEAVING);
	struct request request = {.is_timed = is_timed};
	run_locked(stop, &request);
	return request.error;
}

static int find_idle_mark(struct dl_phdr_info *info, size_t size, void *is_marked)
{
	(void)size;
	if (!strstr(info->dlpi_name, IDLE_PATH_MARK))
		return 0;
	struct elf_object object = elf_object_from(info);
	elf_object_read(&object);
	return *(bool *)is_marked = elf_object_contains(&object, (uintptr_t)&opened);
}

/* DIAGTRACE_RUN shows that a run has begun since the leader's, as by `diag-analyze run`. */
void spans_prepare(void)
{
	span_change_handler = handle_change;
	hook_entries_await_leader_at((uintptr_t)await_leader);
	const char *leader =
		environment_get("DIAGTRACE_RUN") ? NULL : environment_get(LEADER_VARIABLE);
	const char *start_setting = environment_get("DIAGTRACE_START");
	bool idle = leader || (start_setting && strcasecmp(start_setting, "idle") == 0);
	if (!idle)
		dl_iterate_phdr(find_idle_mark, &idle);
	idle_set(idle);
	if (leader)
		leader_follow(leader);
	run_note_rank();
	if (!idle)
		run_join();
}

void spans_join(void)
{
	if (!has_leader() || !leader_read(&current))
		return;
	use_current_settings();
	pause_reset();
	idle_set(false);
}

void spans_after_fork(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	bool had_leader = has_leader();
	leader_after_fork();
	/* Without a leader to say when, the child would never stop. */
	bool must_stop = settings.is_span && !is_idle() && !has_leader();
	if (must_stop) {
		idle_set(true);
		trace_file_release();
	}
	if (must_stop || (is_idle() && has_leader() != had_leader))
		hooks_follow_pause();
	opened = NOTHING;
	awaits_release = false;
	span_set_deadline(0);
}
