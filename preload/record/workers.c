#include "record/workers.h"

#include "common/base/count.h"
#include "common/base/prefix.h"
#include "record/call_stream.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "runtime/function_bounds.h"
#include "runtime/memory.h"
#include "runtime/settings.h"

bool is_thread_runtime(const struct module *module)
{
	static const char prefixes[][8] = {"libgomp", "libomp", "libiomp", "libtbb"};
	for (size_t i = 0; i < COUNT(prefixes); i++)
		if (has_prefix(module->soname, prefixes[i]))
			return true;
	return false;
}

enum thread_origin origin_of_new_thread(uintptr_t start_routine)
{
	const struct module *module = module_containing(start_routine);
	if (module && module->is_hooked)
		return THREAD_OF_LIBRARY;
	bool is_in_call = this_thread && has_call_within(this_thread, this_thread->depth);
	return is_in_call || (module && is_thread_runtime(module)) ? THREAD_OF_POOL
								   : THREAD_OF_PROGRAM;
}

#define PEEK(value) __atomic_load_n(&(value), __ATOMIC_ACQUIRE)

/* Copies another thread's open calls into this worker's frames, and gives their number. The
 * worker's depth stays 0. The other thread is still running, so the copy may be stale. It is safe
 * to read, because a spec is never freed and a site stays put until `sites_epoch` changes. */
static uint32_t copy_open_calls(struct thread *self, const struct thread *other)
{
	uint32_t epoch = PEEK(other->sites_epoch);
	uint32_t depth = PEEK(other->depth);
	for (uint32_t i = 0; i < depth; i++) {
		const struct frame *theirs = &other->frames[i];
		const struct arg_spec *spec = PEEK(theirs->spec);
		const struct site *site = spec ? NULL : PEEK(theirs->site);
		self->frames[i].spec = (struct arg_spec *)(site ? PEEK(site->spec) : spec);
		self->frames[i].return_address =
			site ? PEEK(site->return_address) : PEEK(theirs->return_address);
		self->frames[i].source = site ? PEEK(site->source) : PEEK(theirs->source);
		self->frames[i].level = PEEK(theirs->level);
		if (site && PEEK(other->sites_epoch) != epoch) {
			epoch = PEEK(other->sites_epoch);
			depth = PEEK(other->depth);
			i = UINT32_MAX;
		} else if (!self->frames[i].spec) {
			return i;
		}
	}
	return depth;
}

/* Where in a library the worker's call comes from. */
struct origin {
	const struct module *library; /* or NULL */
	struct function_bounds function;
};

/* How likely it is that a thread's open calls gave out the worker's work, least likely first. */
enum fit {
	FIT_NONE,
	FIT_ANY_CALL,
	FIT_LIBRARY,
	FIT_KNOWN_CALLER,
	FIT_SHARES_WORK,
};

/* For a library's internal function, the traced call under which it last ran on the thread that
 * gave out the work. There is no lock: a torn entry only makes a poorer guess. */
static struct known_caller {
	uintptr_t function;
	const struct arg_spec *spec;
} known_callers[64];

static struct known_caller *known_caller_of(const struct origin *origin)
{
	return &known_callers[hash_word(0, origin->function.start) % COUNT(known_callers)];
}

/* Chooses which of another thread's open calls are the worker's callers, and sets `depth` to their
 * number.
 *
 * A thread that gives out work usually does a share too, in the same function as its workers. Calls
 * from that function are the worker's siblings, so its callers end just before them. Failing that,
 * they end at the call that had such siblings before, or else at the innermost call into the same
 * library. */
static enum fit find_fit(const struct frame *frames, uint32_t *depth, const struct origin *origin)
{
	uint32_t in_library = 0;
	uint32_t in_any = 0;
	uint32_t in_known = 0;
	struct known_caller *known = known_caller_of(origin);
	const struct arg_spec *known_spec =
		known->function == origin->function.start ? known->spec : NULL;
	for (uint32_t i = 0; i < *depth; i++) {
		const struct arg_spec *spec = frames[i].spec;
		if (frames[i].return_address - 1 - origin->function.start <
		    origin->function.end - origin->function.start) {
			*depth = in_any;
			if (in_any && frames[in_any - 1].spec != known_spec)
				*known = (struct known_caller){origin->function.start,
							       frames[in_any - 1].spec};
			return in_any ? FIT_SHARES_WORK : FIT_NONE;
		}
		if (spec->is_region || spec->is_gpu)
			continue;
		in_any = i + 1;
		in_known = spec == known_spec ? i + 1 : in_known;
		in_library = spec->module == origin->library ? i + 1 : in_library;
	}
	*depth = in_known ? in_known : in_library ? in_library : in_any;
	if (in_known)
		return FIT_KNOWN_CALLER;
	return in_library ? FIT_LIBRARY : in_any ? FIT_ANY_CALL : FIT_NONE;
}

/* The weakest evidence that is accepted. A pool's thread may be running the program's code, and
 * still call from inside a library: a filter may hide the outer call, or one file may hold both, as
 * PyTorch's holds its own code and MKL. */
static enum fit least_fit(const struct thread *self, const struct origin *origin)
{
	if (self->origin == THREAD_OF_LIBRARY || !origin->library)
		return FIT_ANY_CALL;
	return settings.include || settings.exclude ? FIT_KNOWN_CALLER
	       : origin->library->is_linear_algebra ? FIT_ANY_CALL
						    : FIT_LIBRARY;
}

static bool is_called_from_outside(const struct frame *frames, const struct module *library)
{
	while (frames->spec->is_region)
		frames++;
	return frames->return_address < library->start || frames->return_address >= library->end;
}

static enum fit try_thread(struct thread *self, const struct thread *other,
			   const struct origin *origin, uint32_t *depth)
{
	*depth = copy_open_calls(self, other);
	enum fit fit = find_fit(self->frames, depth, origin);
	if (fit < least_fit(self, origin) ||
	    (self->origin == THREAD_OF_POOL && origin->library &&
	     !origin->library->is_linear_algebra &&
	     !is_called_from_outside(self->frames, origin->library))) {
		*depth = 0;
		return FIT_NONE;
	}
	return fit;
}

/* Finds the worker's callers on other threads, copies them into its frames, and gives their
 * number. */
static uint32_t find_open_calls(struct thread *self, const struct origin *origin)
{
	uint32_t depth = 0;
	const struct thread *best = NULL;
	enum fit best_fit = FIT_NONE;
	uint32_t best_depth = 0;
	for (const struct thread_slot *slot = threads_newest(); slot; slot = slot->older) {
		if (PEEK(slot->is_working_for_others) || slot->thread == self)
			continue;
		enum fit fit = try_thread(self, slot->thread, origin, &depth);
		if (fit == FIT_SHARES_WORK)
			return depth;
		/* On a tie prefer the deeper stack. A library whose inner calls are visible is more
		 * likely to be the one whose workers' calls are visible too. */
		if (fit > best_fit || (fit == best_fit && depth > best_depth)) {
			best = slot->thread;
			best_fit = fit;
			best_depth = depth;
		}
	}
	return best && try_thread(self, best, origin, &depth) != FIT_NONE ? depth : 0;
}

static void make_proxy(void *context)
{
	struct arg_spec *spec = context;
	struct arg_spec *proxy = spec->proxy ? NULL : memory_keep(sizeof *proxy);
	if (!proxy)
		return;
	*proxy = (struct arg_spec){
		.function = spec->function,
		.module = spec->module,
		.symbol = spec->symbol,
		.proxy = proxy,
		.id = arg_spec_next_id(),
		.is_region = spec->is_region,
		.is_proxy = true,
	};
	memcpy(proxy->slots, spec->slots, sizeof proxy->slots);
	__atomic_store_n(&spec->proxy, proxy, __ATOMIC_RELEASE);
}

static bool enter_proxy(struct thread *self, const struct saved_call *saved, uint64_t now)
{
	struct frame *frame = &self->frames[self->depth];
	if (!PEEK(frame->spec->proxy))
		critical_run(make_proxy, frame->spec);
	frame->spec = frame->spec->proxy;
	frame->site =
		frame->spec ? records_site(self, frame->spec, frame->return_address, frame->source)
			    : NULL;
	if (!frame->site)
		return false;
	frame->saved = saved;
	frame->path = NULL;
	frame->name = frame->spec->function->name;
	frame->stack = frame->notes_length = 0;
	memset(frame->inputs, 0, sizeof frame->inputs);
	record_enter(self, frame, 0, now);
	frame->start = self->last_ticks;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	self->depth++;
	return true;
}

bool proxies_enter(struct thread *self, const struct arg_spec *spec, const struct saved_call *saved)
{
	uintptr_t site = saved->return_address - 1;
	const struct module *module = module_containing(site);
	struct origin origin = {.library = module && module->is_hooked ? module : NULL};
	if (spec->is_gpu || (!origin.library && self->origin != THREAD_OF_LIBRARY))
		return true;
	self->is_worker = true;
	self->slow_path_due = 0;
	origin.function = function_bounds_around(origin.library, site);
	uint32_t depth = find_open_calls(self, &origin);
	thread_note_working_for_others(self, depth > 0);
	if (depth > 0 && self->frames[depth - 1].level >= settings.levels)
		return false;
	uint64_t now = clock_ticks();
	while (self->depth < depth) {
		if (!enter_proxy(self, saved, now)) {
			records_note_missed_call();
			return false;
		}
	}
	return true;
}

void proxies_leave(struct thread *self)
{
	while (self->depth > 0 && self->frames[self->depth - 1].spec->is_proxy) {
		bool has_room = records_make_room(self);
		self->depth--;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		if (has_room)
			record_leave(self, &self->frames[self->depth], 0, NULL, self->last_ticks);
	}
}
