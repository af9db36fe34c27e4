#include "features/gpu/kept_calls.h"

#include "record/function_definitions.h"
#include "runtime/clock.h"
#include "runtime/memory.h"
#include "writer/definitions.h"
#include "writer/sources.h"
#include "writer/texts.h"

#define BUCKETS (1U << 16)
#define MOST_KEPT_CALLS (1U << 18)

struct call_site {
	struct arg_spec *spec;
	uintptr_t return_address;
	struct source *source;
	uint32_t stack;
	uint32_t generation; /* of the trace that its handles' ids belong to */
};

struct kept_call {
	struct kept_call *next;
	struct call_site site;
	struct module *module;
	uint64_t inputs[];
};

/* Only the outermost call on a stack has these two. */
static struct call_site site_of(const struct frame *frame)
{
	struct call_site site = {frame->spec, frame->return_address,
				 .generation = trace_file_generation()};
	for (const struct frame *outer = frame; outer >= this_thread->frames; outer--) {
		site.source = site.source ? site.source : outer->source;
		site.stack = site.stack || !outer->spec ? site.stack : outer->stack;
	}
	return site;
}

static uint64_t compared_words(const struct arg_spec *spec)
{
	uint64_t mask_word = spec->input_words ? (uint64_t)1 << (spec->input_words - 1) : 0;
	return spec->aggregate_rule.shape_words | spec->aggregate_rule.handle_words | mask_word;
}

static bool is_same(const struct kept_call *call, const struct call_site *site,
		    const uint64_t *inputs)
{
	if (memcmp(&call->site, site, sizeof *site) != 0)
		return false;
	for (uint64_t words = compared_words(site->spec); words; words &= words - 1)
		if (call->inputs[__builtin_ctzll(words)] != inputs[__builtin_ctzll(words)])
			return false;
	return true;
}

const struct kept_call *call_keep(const struct frame *frame)
{
	static struct kept_call **buckets;
	static uint32_t count;

	buckets = buckets ? buckets : memory_map(BUCKETS * sizeof(struct kept_call *));
	if (!buckets)
		return NULL;
	struct call_site site = site_of(frame);
	uint64_t hash = hash_bytes(0, &site, sizeof site);
	for (uint64_t words = compared_words(site.spec); words; words &= words - 1)
		hash = hash_word(hash, frame->inputs[__builtin_ctzll(words)]);
	struct kept_call **link = &buckets[hash % BUCKETS];
	while (*link && !is_same(*link, &site, frame->inputs))
		link = &(*link)->next;
	size_t size = site.spec->input_words * sizeof *frame->inputs;
	if (*link || count == MOST_KEPT_CALLS || !(*link = memory_keep(sizeof **link + size)))
		return *link;
	count++;
	(*link)->site = site;
	(*link)->module = module_containing(site.return_address);
	memcpy((*link)->inputs, frame->inputs, size);
	return *link;
}

/* A text keeps its id from one trace to the next, but each must define it. */
static uint32_t defined_text(uint32_t id)
{
	size_t length;
	const char *bytes = text_bytes(id, &length);
	return bytes ? text_id(text_keep(bytes, length)) : 0;
}

static bool describe_site(const struct kept_call *call, struct aggregate_call *described)
{
	struct module *module = call->module;
	struct source *source = call->site.source;
	if ((module && !define_module(module)) || (source && !define_source(source)))
		return false;
	described->module = module ? module->id : 0;
	described->offset = call->site.return_address - (module ? module->base : 0);
	described->source = source ? source->id : 0;
	described->stack = defined_text(call->site.stack);
	return true;
}

static void carry_over_inputs(const struct arg_spec *spec, uint64_t *inputs)
{
	const struct catalog_fields *list = arg_spec_fields(spec->function, spec->module);
	for (const struct catalog_field *field = list->fields; field < list->fields + list->count;
	     field++) {
		if (field->role == FIELD_INPUT && field->type == FIELD_TEXT)
			inputs[field->word] = defined_text((uint32_t)inputs[field->word]);
		else if (field->role == FIELD_INPUT && field->type == FIELD_HANDLE)
			inputs[field->word] = 0;
	}
}

struct aggregate_entry *kept_call_place(struct aggregate *aggregate, struct aggregate_entry *caller,
					const struct kept_call *call)
{
	struct arg_spec *spec = call->site.spec;
	uint64_t inputs[TRACE_MAX_WORDS];
	struct aggregate_call described = {.rule = &spec->aggregate_rule,
					   .function = spec->id,
					   .start = clock_ticks(),
					   .flags = TRACE_ENTRY_REPLAYED,
					   .inputs = inputs};
	if (!define_function(spec) || !describe_site(call, &described))
		return NULL;
	memcpy(inputs, call->inputs, spec->input_words * sizeof *inputs);
	if (spec->input_words > 0 && call->site.generation != trace_file_generation())
		carry_over_inputs(spec, inputs);
	return aggregate_place(aggregate, caller, &described);
}

/* The name, and the mask of unknown words. */
#define GRAPH_KERNEL_WORDS 2

/* No library has this function. Readers treat it as a plain launch, whose one field is the kernel's
 * name. Gives its id, or 0. */
static uint32_t define_graph_kernel(void)
{
	static uint32_t id;
	static uint32_t defined_in;

	if (is_defined(&defined_in))
		return id;
	if (!definition_begin())
		return 0;
	id = id ? id : arg_spec_next_id();
	definition_put_number(id);
	definition_put_text(TRACE_GRAPH_KERNEL);
	definition_put_text(TRACE_GRAPH_KERNEL);
	definition_put_text("cuLaunchKernel");
	definition_put_text("cuda");
	definition_put_number(0); /* module */
	definition_put_number(0); /* integer bits */
	definition_put_number(GRAPH_KERNEL_WORDS);
	definition_put_number(0); /* output words */
	definition_put_number(1); /* fields */
	definition_put_text("kernel");
	definition_put_number(FIELD_TEXT);
	definition_put_number(FIELD_INPUT);
	definition_put_number(0); /* word */
	definition_put_number(0); /* enumeration */
	return definition_commit(TRACE_DEFINE_FUNCTION, &defined_in) ? id : 0;
}

struct aggregate_entry *graph_kernel_place(struct aggregate *aggregate,
					   struct aggregate_entry *caller,
					   const struct kept_call *launch, struct text *kernel)
{
	static const struct aggregate_rule rule = {
		.shape_words = 1, .kernel_words = 1, .input_words = GRAPH_KERNEL_WORDS};

	uint32_t name = text_id(kernel);
	const uint64_t inputs[GRAPH_KERNEL_WORDS] = {name, name == 0};
	struct aggregate_call described = {.rule = &rule,
					   .function = define_graph_kernel(),
					   .start = clock_ticks(),
					   .flags = TRACE_ENTRY_REPLAYED,
					   .inputs = inputs};
	if (!described.function || (launch && !describe_site(launch, &described)))
		return NULL;
	return aggregate_place(aggregate, caller, &described);
}
