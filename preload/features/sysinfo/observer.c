#include "features/sysinfo/observer.h"

#include "features/sysinfo/implementation.h"
#include "features/sysinfo/library_facts.h"
#include "features/sysinfo/loaded_software.h"
#include "features/sysinfo/thread_counts.h"
#include "hook/threaded_calls.h"
#include "record/hook_entry.h"
#include "record/thread.h"
#include "runtime/memory.h"
#include "runtime/spare_stack.h"

static unsigned slot;

/* NULL for a file that is not hooked, or without memory. */
static struct library_info *info_of(const struct module *module)
{
	return module->slots[slot].pointer;
}

static void examine(const struct elf_object *object, struct module *module)
{
	note_loaded_software(object, module);
	if (!module->is_hooked || info_of(module))
		return;
	struct library_info *library = memory_keep(sizeof *library);
	if (!library)
		return;
	library->module = module;
	recognise_implementation(object, library);
	module->slots[slot].pointer = library;
}

static bool wants(struct arg_spec *spec)
{
	return !spec->is_gpu && info_of(spec->module);
}

/* The library may change the signal mask, and may need more stack than the program has left. */
static void ask_library(void (*ask)(void *spec), struct arg_spec *spec)
{
	struct interruptions earlier;
	interruptions_hold(&earlier);
	run_on_spare_stack(ask, spec);
	thread_forget_signal_mask();
	interruptions_restore(&earlier);
}

static void ask_before_call(void *spec)
{
	library_note_first_call(info_of(((const struct arg_spec *)spec)->module));
}

static void ask_after_return(void *context)
{
	const struct arg_spec *spec = context;
	library_note_facts(info_of(spec->module), spec->function);
}

static void ask_after_threaded_call(void *spec)
{
	library_note_threaded_call(info_of(((const struct arg_spec *)spec)->module));
}

static void first_call(struct arg_spec *spec)
{
	if (!__atomic_load_n(&info_of(spec->module)->was_called, __ATOMIC_RELAXED))
		ask_library(ask_before_call, spec);
}

/* One return of each function is enough, so its later calls can take the fast path. */
static void returned(const struct saved_call *saved, bool is_recorded)
{
	(void)is_recorded;
	if (hook_set_observed(saved->hook, slot, false))
		ask_library(ask_after_return, saved->hook->spec);
}

static bool is_first_of_its_library(const struct thread *self, const struct frame *frame)
{
	if (!is_call(frame->spec))
		return false;
	for (const struct frame *outer = frame; outer-- > self->frames;)
		if (outer->spec->module == frame->spec->module)
			return false;
	return true;
}

/* Such a call shows that the library has started its OpenMP runtime, so asking it starts nothing.
 */
static void ask_if_first_threaded(const struct frame *frame)
{
	const struct library_info *library = info_of(frame->spec->module);
	if (frame->start <= latest_openmp_call_start() && library->module->is_linear_algebra &&
	    !__atomic_load_n(&library->threads_owner, __ATOMIC_RELAXED) &&
	    !__atomic_load_n(&library->has_threaded, __ATOMIC_RELAXED))
		ask_library(ask_after_threaded_call, frame->spec);
}

/* Charges the time since the sample was due to the present thread count of each library on the
 * stack. No call has returned in that time, so the stack shows all that ran in it. A call that was
 * already running when the sample fell due is also charged the interval before. */
static void sample(const struct thread *self, uint64_t now)
{
	/* A worker's time is already in that of the call which gave out the work. */
	if (self->frames[0].spec->is_proxy)
		return;
	for (const struct frame *frame = self->frames; frame <= &self->frames[self->depth];
	     frame++) {
		if (frame->start > now || !is_first_of_its_library(self, frame) ||
		    !info_of(frame->spec->module))
			continue;
		ask_if_first_threaded(frame);
		uint64_t since =
			frame->start > self->next_sample ? frame->start : self->last_sample;
		thread_counts_add(info_of(frame->spec->module), now - since);
	}
}

const struct observer sysinfo_observer = {
	.slot = &slot,
	.on = {[PROCESS_FORKED] = thread_counts_reset,
	       [SPAN_STARTING] = thread_counts_reset,
	       [EXCERPT_STARTING] = thread_counts_start_excerpt,
	       [EXCERPT_COPYING] = thread_counts_write_excerpt,
	       [EXCERPT_COPIED] = thread_counts_finish,
	       [TRACE_ENDING] = thread_counts_finish},
	.object_loaded = examine,
	.wants = wants,
	.first_call = first_call,
	.returned = returned,
	.sample = sample,
};
