#include "model/run_time.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/format/samples.h"
#include "input/trace/trace.h"
#include "model/balance.h"
#include "model/communication.h"
#include "model/facts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Summed calls have no exact times, but one thread's calls are known not to overlap. */
static void end_process(struct run_time *time)
{
	if (!time->thread)
		return;
	double lifetime_ns = (double)process_lifetime_ns(time->thread->process);
	double busy_ns = round(busy_time_take(time->busy));
	time->covered_ns +=
		(uint64_t)MIN(MAX(busy_ns, (double)time->busiest_thread_ns), lifetime_ns);
	time->least_covered_ns += MIN(time->busiest_thread_ns, (uint64_t)lifetime_ns);
	time->busiest_thread_ns = 0;
}

static void start_thread(struct run_time *time, const struct thread_identity *thread)
{
	if (!time->busy)
		time->busy = allocate(sizeof *time->busy);
	else if (time->thread->process != thread->process)
		end_process(time);
	time->thread = thread;
	time->thread_ns = 0;
}

static const char *title_of(const struct routine *routine)
{
	if (routine->is_gpu)
		return "GPU libraries";
	const struct catalog_family *family = routine->catalog
						      ? catalog_family_of(routine->catalog)
						      : catalog_find_family(routine->family);
	if (!family)
		return routine->family;
	family = &catalog_families[family->group];
	return catalog_text(family->title ?: family->name);
}

static struct library_time *library_of(struct run_time *time, const struct call *call)
{
	const char *title = title_of(call->function->routine);
	for (size_t i = 0; i < time->library_count; i++)
		if (time->libraries[i].title == title)
			return &time->libraries[i];
	APPEND(time->libraries, time->library_count, ((struct library_time){.title = title}));
	return &time->libraries[time->library_count - 1];
}

static void add_nested_mpi(struct run_time *time, const struct call *call)
{
	const struct call *outer = call;
	while (call_level(outer) > 1 && outer->caller)
		outer = outer->caller;
	time->nested_mpi_ns += call->elapsed_ns;
	library_of(time, outer)->mpi_ns += call->elapsed_ns;
}

void run_time_add(void *context, struct call *call)
{
	struct run_time *time = context;
	const struct routine *routine = call->function->routine;
	if (call_level(call) == 1 && waits_in_background(call)) {
		time->calls += call->count;
		time->mpi_calls += call->count;
		return;
	}
	if (is_outermost_communication(call)) {
		time->mpi_ns += call->elapsed_ns;
		time->mpi_calls += call_level(call) == 1 ? call->count : 0;
		if (call_level(call) > 1)
			add_nested_mpi(time, call);
	}
	if (call_level(call) != 1 || routine->is_region || call->is_logged ||
	    (call_was_only_counted(call) && call->count == 0))
		return;
	time->calls += call->count;
	time->traced_ns += call->elapsed_ns;
	time->device_ns += call->device_ns;
	if (!call_communicates(call)) {
		struct library_time *library = library_of(time, call);
		library->calls += call->count;
		library->ns += call->elapsed_ns;
		library->device_ns += call->device_ns;
	}
	if (call->is_replayed)
		return;
	if (time->thread != call->thread)
		start_thread(time, call->thread);
	time->thread_ns += call->elapsed_ns;
	time->busiest_thread_ns = MAX(time->busiest_thread_ns, time->thread_ns);
	/* It is not known when counted polls ran, so they add only to their thread's time. */
	if (call_was_only_counted(call))
		return;
	uint64_t origin_ns = MIN(call->thread->process->start_ns, call->start_ns);
	uint64_t end_ns = call->start_ns + call->elapsed_ns;
	if (call->totals)
		end_ns = MAX(end_ns, call->totals->last_start_ns + call->totals->min_ns);
	busy_time_add(time->busy, call->start_ns - origin_ns, end_ns - origin_ns, call->elapsed_ns);
}

/* `places` gives each object, and each symbol of one, its index plus 1. */
static void add_native_time(struct run_time *time, struct hash_table *places,
			    const struct native_time *sampled)
{
	uint64_t key = hash_word(0, (uintptr_t)sampled->object);
	size_t *place = hash_table_obtain(places, key, sizeof *place);
	if (*place == 0) {
		APPEND(time->elsewhere, time->elsewhere_count,
		       ((struct object_time){.path = sampled->object}));
		*place = time->elsewhere_count;
	}
	struct object_time *object = &time->elsewhere[*place - 1];
	if (!sampled->symbol) {
		object->cpu_ns += sampled->cpu_ns;
		object->wall_ns += sampled->wall_ns;
		time->elsewhere_wall_ns += sampled->wall_ns;
		return;
	}
	place = hash_table_obtain(places, hash_word(key, (uintptr_t)sampled->symbol),
				  sizeof *place);
	if (*place == 0) {
		APPEND(object->symbols, object->symbol_count,
		       ((struct symbol_time){.name = sampled->symbol}));
		*place = object->symbol_count;
	}
	object->symbols[*place - 1].cpu_ns += sampled->cpu_ns;
}

static int costlier_object_first(const void *left, const void *right)
{
	const struct object_time *a = left;
	const struct object_time *b = right;
	return a->wall_ns != b->wall_ns ? (a->wall_ns < b->wall_ns ? 1 : -1)
					: strcmp(a->path, b->path);
}

static int costlier_symbol_first(const void *left, const void *right)
{
	const struct symbol_time *a = left;
	const struct symbol_time *b = right;
	return a->cpu_ns != b->cpu_ns ? (a->cpu_ns < b->cpu_ns ? 1 : -1) : strcmp(a->name, b->name);
}

static int costlier_library_first(const void *left, const void *right)
{
	uint64_t a = time_without_mpi(left);
	uint64_t b = time_without_mpi(right);
	return (a < b) - (a > b);
}

static void sort_elsewhere(struct run_time *time)
{
	if (time->elsewhere_count > 1)
		qsort(time->elsewhere, time->elsewhere_count, sizeof *time->elsewhere,
		      costlier_object_first);
	for (size_t i = 0; i < time->elsewhere_count; i++) {
		struct object_time *object = &time->elsewhere[i];
		if (object->symbol_count > 1)
			qsort(object->symbols, object->symbol_count, sizeof *object->symbols,
			      costlier_symbol_first);
	}
}

/* What `run` saw of processes that wrote no trace, and of a killed one after its last reading. */
static void add_time_outside_traces(struct run_time *time, const struct trace_header *header)
{
	time->wall_ns = MAX(time->wall_ns,
			    MIN(header->command_wall_ns, time->wall_ns + header->other_wall_ns));
	time->lifetimes_ns += header->other_wall_ns;
	time->launcher_ns += header->other_wall_ns;
	time->cpu_ns += header->other_cpu_ns;
	time->cpu_wait_ns += header->other_cpu_wait_ns;
}

/* A sum that lacks some process is not known. */
void run_time_finish(struct run_time *time, const struct inputs *inputs)
{
	struct hash_table places = {0};
	time->wall_ns = longest_host_wall_ns(inputs);
	time->knows_cpu_time = time->knows_cpu_wait = inputs->count > 0;
	for (size_t i = 0; i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		const struct fact *fact = fact_of(process, SAMPLES_SECTION, NATIVE_SAMPLES);
		time->lifetimes_ns += process_lifetime_ns(process);
		time->cpu_ns += process->cpu_ns;
		time->cpu_wait_ns += process->cpu_wait_ns;
		add_time_outside_traces(time, &inputs->traces[i]->header);
		device_uses_add(&time->devices, &time->device_count, inputs->traces[i]);
		time->has_summed_device_time |= process->has_device_time && process->is_summarised;
		time->knows_cpu_time &= process->knows_cpu_time;
		time->knows_cpu_wait &= process->knows_cpu_wait;
		time->has_native_samples |= fact && fact->kind == FACT_TEXT;
		for (size_t j = 0; j < process->native_time_count; j++)
			add_native_time(time, &places, &process->native_times[j]);
	}
	hash_table_free(&places, free);
	sort_elsewhere(time);
	if (time->library_count > 1)
		qsort(time->libraries, time->library_count, sizeof *time->libraries,
		      costlier_library_first);
	end_process(time);
	/* Short calls of several threads may overlap more than the estimate allows. Samples show
	 * the time in which none was running. */
	uint64_t room_ns = time->lifetimes_ns - MIN(time->elsewhere_wall_ns, time->lifetimes_ns);
	time->covered_ns = MAX(time->least_covered_ns, MIN(time->covered_ns, room_ns));
	time->has_overlap = time->covered_ns < time->traced_ns - time->traced_ns / 50;
}

void run_time_release(struct run_time *time)
{
	for (size_t i = 0; i < time->elsewhere_count; i++)
		free(time->elsewhere[i].symbols);
	free(time->elsewhere);
	free(time->libraries);
	free(time->devices);
	free(time->busy);
}
