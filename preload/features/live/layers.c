#include "features/live/layers.h"

#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/base/safe_text.h"
#include "common/call/call_draft.h"
#include "common/call/call_text.h"
#include "common/call/profile_text.h"
#include "common/client/bench_line.h"
#include "common/format/named_functions.h"
#include "common/probe/system_library.h"
#include "features/live/format_context.h"
#include "features/live/live_output.h"
#include "record/load_args.h"
#include "record/named_spec.h"
#include "runtime/clock.h"
#include "runtime/modules.h"

#include <diagtrace.h>
#include <limits.h>
#include <stdlib.h>

unsigned live_layers;
unsigned live_slot;

/* The numbers in a frame's slot. */
enum {
	PROFILED_START, /* the frame's `start`, if the profile saw the call begin */
	NESTED_TICKS,
};

/* Its times are in ticks. */
static struct profile_tree profile;

/* What the text code needs to know of a spec. */
struct description {
	const struct function *function;
	const char *library; /* NULL for the system's */
};

struct ending_call {
	const struct thread *thread;
	uint64_t own_ticks;
	bool returned;
};

static const struct description *describe(struct arg_spec *spec)
{
	if (spec->slots[live_slot].pointer)
		return spec->slots[live_slot].pointer;
	struct description *description = allocate(sizeof *description);
	struct call_draft draft;
	if (spec->is_region) {
		draft_start_uncatalogued(&draft, span_of(spec->symbol), TRACE_REGION_FAMILY);
	} else if (is_named_by_user(spec)) {
		draft_start_uncatalogued(&draft, span_of(spec->symbol), TRACE_NAMED_FAMILY);
	} else {
		char real[PATH_MAX];
		const char *path = realpath(spec->module->name, real) ? real : spec->module->name;
		draft_start(&draft, spec->function);
		if (*spec->module->soname &&
		    !is_system_library(draft.function->routine->family, path))
			description->library = intern_text(path);
	}
	description->function = draft.function;
	return spec->slots[live_slot].pointer = description;
}

static const char *text_numbered(uint64_t id)
{
	size_t length;
	const char *bytes = text_bytes((uint32_t)id, &length);
	return bytes ? intern(bytes, length) : NULL;
}

static struct profile_key key_of(const struct frame *frame, bool is_in_query)
{
	const struct routine *routine = describe(frame->spec)->function->routine;
	/* The text code would take the id of a text or a handle for a pointer. */
	uint64_t numbers[TRACE_MAX_WORDS];
	memcpy(numbers, frame->inputs, routine->input_words * sizeof *numbers);
	FOR_EACH_FIELD(field, routine)
		if (field->role == FIELD_INPUT &&
		    (field->type == FIELD_TEXT || field->type == FIELD_HANDLE))
			numbers[field->word] = 0;
	return (struct profile_key){
		.name = routine->name,
		.kernel = routine->kernel ? text_numbered(frame->inputs[routine->kernel->word])
					  : NULL,
		.is_query = is_in_query || routine_is_queried(routine, numbers),
	};
}

/* The words of texts and handles become pointers, as they do in the analyzer. */
static void resolve_inputs(const struct frame *frame, const struct routine *routine,
			   uint64_t *inputs, struct handle *handles)
{
	memcpy(inputs, frame->inputs, routine->input_words * sizeof *inputs);
	FOR_EACH_FIELD(field, routine) {
		uint64_t *word = &inputs[field->word];
		if (field->role != FIELD_INPUT || *word == 0)
			continue;
		if (field->type == FIELD_TEXT)
			*word = (uintptr_t)text_numbered(*word);
		if (field->type != FIELD_HANDLE)
			continue;
		struct handle *handle = &handles[field->word];
		*word = (uintptr_t)handle;
		if (catalog_args_of(routine->catalog)[field->catalog_arg].state_rule ||
		    !load_word(&frame->spec->arguments[field->catalog_arg], frame->saved,
			       &handle->address))
			inputs[routine->input_words - 1] |= (uint64_t)1 << field->word;
	}
}

static void print_trace_line(const struct call *call)
{
	const struct routine *routine = call->function->routine;
	FILE *out = live_output_start();
	(void)fprintf(out, "%*s", 2 * (int)call->depth, "");
	print_plain(out, routine->name);
	if (routine->input_words > 0)
		(void)fputc(' ', out);
	print_call_arguments(out, call);
	(void)fputs(call->is_query ? " (workspace query)\n" : "\n", out);
	live_output_send(OUTPUT_TRACE);
}

static void print_bench_line(const struct call *call, const struct frame *frame)
{
	struct bench_command command = {call->function->routine, call->inputs,
					describe(frame->spec)->library};
	uint64_t missing = 0;
	FILE *out = live_output_start();
	if (!print_native_command(out, &command, &missing))
		return;
	print_bench_comment(out, &(struct bench_totals){.calls = 1, .level = frame->level},
			    command.routine, missing, 0);
	live_output_send(OUTPUT_BENCH);
}

static void print_entry(void *context)
{
	const struct thread *self = context;
	const struct frame *frame = &self->frames[self->depth - 1];
	uint64_t inputs[TRACE_MAX_WORDS];
	struct handle handles[TRACE_MAX_WORDS];
	struct call call = {.function = describe(frame->spec)->function, .inputs = inputs};
	resolve_inputs(frame, call.function->routine, inputs, handles);
	for (uint32_t i = 0; i < self->depth; i++) {
		call.depth += i > 0 && !is_forwarded(self, &self->frames[i]);
		call.is_query = key_of(&self->frames[i], call.is_query).is_query;
	}
	if (live_layers & DIAGTRACE_LAYER_TRACE)
		print_trace_line(&call);
	if ((live_layers & DIAGTRACE_LAYER_BENCH) && call_has_bench_line(&call))
		print_bench_line(&call, frame);
}

static uint64_t *numbers_of(struct frame *frame)
{
	return frame->slots[live_slot].numbers;
}

void live_entered(struct thread *self)
{
	unsigned layers = __atomic_load_n(&live_layers, __ATOMIC_RELAXED);
	struct frame *frame = &self->frames[self->depth - 1];
	if (layers & DIAGTRACE_LAYER_PROFILE) {
		numbers_of(frame)[PROFILED_START] = frame->start;
		numbers_of(frame)[NESTED_TICKS] = 0;
	}
	if ((layers & ~DIAGTRACE_LAYER_PROFILE) && !is_forwarded(self, frame))
		format_context_run(print_entry, self);
}

/* A call's self time is added to all its callers as soon as it ends. So the tree is always
 * consistent, and can be printed or cleared while calls and regions are open. */
static void add_to_profile(void *context)
{
	const struct ending_call *call = context;
	const struct thread *self = call->thread;
	struct profile_node *node = &profile.root;
	for (uint32_t i = 0; i < self->depth; i++) {
		if (is_forwarded(self, &self->frames[i]))
			continue;
		struct profile_key key = key_of(&self->frames[i], node->key.is_query);
		node = profile_child(&profile, node, &key);
		node->is_measured = true;
		if (self->frames[0].spec->is_proxy) {
			node->worker_ns += self->frames[i].spec->is_proxy ? 0 : call->own_ticks;
		} else {
			node->total_ns += call->own_ticks;
			node->nested_ns += i + 1 < self->depth ? call->own_ticks : 0;
		}
	}
	node->calls++;
	node->unreturned_calls += !call->returned;
}

void live_ending(struct thread *self, uint64_t now, bool returned)
{
	struct frame *frame = &self->frames[self->depth - 1];
	if (!(__atomic_load_n(&live_layers, __ATOMIC_RELAXED) & DIAGTRACE_LAYER_PROFILE) ||
	    numbers_of(frame)[PROFILED_START] != frame->start)
		return;
	if (is_forwarded(self, frame)) {
		numbers_of(frame - 1)[NESTED_TICKS] += numbers_of(frame)[NESTED_TICKS];
		return;
	}
	uint64_t ticks = now > frame->start ? now - frame->start : 0;
	uint64_t own_ticks = ticks > numbers_of(frame)[NESTED_TICKS]
				     ? ticks - numbers_of(frame)[NESTED_TICKS]
				     : 0;
	if (self->depth > 1)
		numbers_of(frame - 1)[NESTED_TICKS] += ticks;
	format_context_run(add_to_profile, &(struct ending_call){self, own_ticks, returned});
}

static void convert_to_ns(struct profile_node *node, uint64_t ns_per_tick)
{
	node->total_ns = (uint64_t)((unsigned __int128)node->total_ns * ns_per_tick >> 32);
	node->nested_ns = (uint64_t)((unsigned __int128)node->nested_ns * ns_per_tick >> 32);
	node->worker_ns = (uint64_t)((unsigned __int128)node->worker_ns * ns_per_tick >> 32);
}

struct profile_request {
	bool and_clear;
	bool written;
};

static void print_profile(void *context)
{
	struct profile_request *request = context;
	if (!live_has_profile())
		return;
	struct profile_tree collapsed = {0};
	profile_collapse_recursion(&profile, &collapsed);
	uint64_t ns_per_tick = clock_measure_ns_per_tick();
	convert_to_ns(&collapsed.root, ns_per_tick);
	for (size_t i = 0; i < collapsed.nodes.capacity; i++)
		if (collapsed.nodes.entries[i].item)
			convert_to_ns(collapsed.nodes.entries[i].item, ns_per_tick);
	print_profile_table(live_output_start(), &collapsed, (struct profile_layout){0},
			    &PLAIN_STYLE);
	request->written = live_output_send(OUTPUT_PROFILE);
	profile_free(&collapsed);
	if (request->and_clear)
		profile_free(&profile);
}

bool live_has_profile(void)
{
	return __atomic_load_n(&profile.root.child_count, __ATOMIC_RELAXED) > 0;
}

bool live_write_profile(bool and_clear)
{
	struct profile_request request = {and_clear, true};
	return !live_has_profile() ||
	       (format_context_run(print_profile, &request) && request.written);
}

void live_after_fork(void)
{
	profile = (struct profile_tree){0};
	live_outputs_after_fork();
}
