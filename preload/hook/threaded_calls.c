#include "hook/threaded_calls.h"

#include "common/base/prefix.h"
#include "common/catalog/libraries.h"
#include "hook/entry_hooks.h"
#include "record/recorder.h"
#include "record/thread.h"

#include <string.h>

static uint64_t count;
static bool has_own_regions;
static bool has_unhooked_runtime;
static void (*region_listener)(void);

static bool is_in_call(const struct thread *self)
{
	return self && has_call_within(self, self->depth);
}

/* A call is known by its start, so that it counts once however often it hands out work. */
void threaded_calls_note(void)
{
	struct thread *self = this_thread;
	if (!is_in_call(self))
		return;
	calls_record_counted();
	const struct frame *outermost = self->frames;
	while (outermost->level == 0)
		outermost++;
	if (outermost->start != self->threaded_call_start)
		__atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
	self->threaded_call_start = outermost->start;
}

static void region_starting(void)
{
	struct thread *self = this_thread;
	calls_record_counted();
	if (is_in_call(self))
		self->openmp_call_start = self->frames[self->depth - 1].start;
	else if (this_birth.origin == THREAD_OF_PROGRAM && !has_own_openmp_regions())
		__atomic_store_n(&has_own_regions, true, __ATOMIC_RELAXED);
	threaded_calls_note();
	void (*listener)(void) = __atomic_load_n(&region_listener, __ATOMIC_ACQUIRE);
	if (listener)
		listener();
}

static bool starts_region(const char *name)
{
	return (has_prefix(name, "GOMP_parallel") && strcmp(name, "GOMP_parallel_end") != 0) ||
	       strcmp(name, "GOMP_teams_reg") == 0 || has_prefix(name, "__kmpc_fork_");
}

bool is_openmp_runtime(const struct elf_object *object)
{
	const Elf64_Sym *symbol = elf_find_symbol(&object->symbols, "GOMP_parallel");
	return symbol && elf_defines_function(symbol);
}

bool openmp_regions_watch(const struct elf_object *runtime, void (*listener_or_null)(void))
{
	if (listener_or_null)
		__atomic_store_n(&region_listener, listener_or_null, __ATOMIC_RELEASE);
	bool has_all = entry_hooks_add(runtime, starts_region, region_starting);
	if (!has_all)
		__atomic_store_n(&has_unhooked_runtime, true, __ATOMIC_RELAXED);
	return has_all;
}

static bool wakes_workers(const char *name)
{
	FOR_EACH_IMPLEMENTATION(known)
		if (known->wakes_workers && strcmp(name, catalog_text(known->wakes_workers)) == 0)
			return true;
	return false;
}

void library_workers_watch(const struct elf_object *library)
{
	FOR_EACH_IMPLEMENTATION(known) {
		const Elf64_Sym *symbol =
			known->wakes_workers ? elf_find_symbol(&library->symbols,
							       catalog_text(known->wakes_workers))
					     : NULL;
		if (!symbol || ELF64_ST_VISIBILITY(symbol->st_other) != STV_DEFAULT)
			continue;
		/* Reading the names of all the library's symbols would slow the start. */
		struct elf_object part = *library;
		part.symbols.first += symbol - library->symbols.first;
		part.symbols.end = part.symbols.first + 1;
		entry_hooks_add(&part, wakes_workers, threaded_calls_note);
	}
}

uint64_t threaded_calls_count(void)
{
	return __atomic_load_n(&count, __ATOMIC_RELAXED);
}

bool has_own_openmp_regions(void)
{
	return __atomic_load_n(&has_own_regions, __ATOMIC_RELAXED) ||
	       __atomic_load_n(&has_unhooked_runtime, __ATOMIC_RELAXED);
}

void threaded_calls_after_fork(void)
{
	count = 0;
	if (this_thread)
		this_thread->openmp_call_start = 0;
	has_own_regions = false;
}

uint64_t latest_openmp_call_start(void)
{
	return this_thread ? this_thread->openmp_call_start : 0;
}
