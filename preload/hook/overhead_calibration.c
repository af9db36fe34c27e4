#include "hook/overhead_calibration.h"

#include "common/format/overhead.h"
#include "record/call_records.h"
#include "record/hook_entry.h"
#include "record/source_reader.h"
#include "record/span/boundary.h"
#include "runtime/clock.h"
#include "runtime/elf_object.h"
#include "runtime/memory.h"
#include "runtime/modules.h"
#include "trampoline/preserving.h"
#include "trampoline/thunks.h"
#include "writer/definitions.h"

#include <stdio.h>
#include <sys/mman.h>

#define BATCHES 8
#define BATCH_CALLS 24
#define MODEL "ddot"

typedef double dot_function(const int *n, const double *x, const int *incx, const double *y,
			    const int *incy);

struct scratch {
	struct thread thread;
	uint8_t records[TRACE_BLOCK_SIZE];
};

struct batch {
	uint64_t ticks;
	uint64_t inside_ticks;
};

static uintptr_t batch_site;

static double do_nothing(const int *n, const double *x, const int *incx, const double *y,
			 const int *incy)
{
	(void)n, (void)x, (void)incx, (void)y, (void)incy;
	batch_site = (uintptr_t)__builtin_return_address(0);
	return 0;
}

/* Never inlined: the traced batch must call from the same address as the untraced one, which is how
 * we learn the site to prepare. */
static __attribute__((noinline)) struct batch run_batch(dot_function *volatile *function,
							const volatile struct thread *thread)
{
	const int one = 1;
	uint64_t inside_ticks = 0;
	uint64_t start = clock_ticks();
	for (volatile int i = 0; i < BATCH_CALLS; i++) {
		(*function)(&one, NULL, &one, NULL, &one);
		inside_ticks += thread->last_ticks - thread->frames[0].start;
	}
	return (struct batch){clock_ticks() - start, inside_ticks};
}

static struct batch quickest_batch(uintptr_t address, struct scratch *scratch)
{
	dot_function *volatile function = (dot_function *)pointer_at(address);
	struct batch quickest = {UINT64_MAX, 0};
	for (int i = 0; i < BATCHES; i++) {
		scratch->thread.chunk.cursor = scratch->records;
		struct batch batch = run_batch(&function, &scratch->thread);
		quickest = batch.ticks < quickest.ticks ? batch : quickest;
	}
	return quickest;
}

static void note_cost(const char *key, uint64_t batch_ticks)
{
	char number[24];
	uint64_t ns =
		(uint64_t)((unsigned __int128)batch_ticks * clock_measure_ns_per_tick() >> 32) /
		BATCH_CALLS;
	(void)snprintf(number, sizeof number, "%llu", (unsigned long long)ns);
	define_late_fact(OVERHEAD_SECTION, key, FACT_NUMBER, number);
}

static struct arg_spec *unobserved_spec(struct hook *spare)
{
	static struct module no_module;

	*spare = (struct hook){
		.target = (uintptr_t)do_nothing,
		.module = &no_module,
		.symbol = MODEL,
		.function = (uint16_t)(catalog_find(MODEL, sizeof MODEL - 1) - catalog_functions),
	};
	struct arg_spec *spec = hook_make_spec(spare);
	if (spec) {
		spare->spec = spec;
		spare->recorded = true;
		spare->entry = recording_entry(spec);
	}
	return spec;
}

static void calibrate(struct hook *spare, uintptr_t entry, const char *whole_key,
		      const char *inside_key)
{
	/* The calls below must find the one site that is made for them. */
	source_reader_function *reader = source_reader;
	source_reader = NULL;
	struct scratch *scratch = memory_map(sizeof *scratch);
	struct arg_spec *spec = scratch ? unobserved_spec(spare) : NULL;
	if (spec) {
		struct batch untraced = quickest_batch(spare->target, scratch);
		scratch->thread.slow_path_due = UINT64_MAX;
		scratch->thread.epoch = span_epoch;
		/* Skip the check of the signal mask, which would see the critical section's mask
		 * and take it for the program's. */
		scratch->thread.takes_bus_errors = true;
		scratch->thread.last_ticks = clock_ticks();
		records_begin(&scratch->thread, scratch->records + sizeof scratch->records);
		records_add_site(&scratch->thread, spec, batch_site, NULL, NULL);
		struct thread *own = this_thread;
		__atomic_store_n(&this_thread, &scratch->thread, __ATOMIC_SEQ_CST);
		struct batch traced = quickest_batch(entry, scratch);
		__atomic_store_n(&this_thread, own, __ATOMIC_SEQ_CST);
		note_cost(whole_key,
			  traced.ticks > untraced.ticks ? traced.ticks - untraced.ticks : 0);
		note_cost(inside_key, traced.inside_ticks);
	}
	source_reader = reader;
	if (scratch)
		munmap(scratch, sizeof *scratch);
}

void calibrate_overhead(struct hook *spare)
{
	calibrate(spare, thunk_of(spare), OVERHEAD_WHOLE, OVERHEAD_INSIDE);
}

void calibrate_patched_overhead(struct hook *spare)
{
	static bool is_done;

	if (!is_done)
		calibrate(spare, model_stub_for(spare), OVERHEAD_PATCHED_WHOLE,
			  OVERHEAD_PATCHED_INSIDE);
	is_done = true;
}
