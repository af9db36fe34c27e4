#include "record/definitions.h"

#include "common/system_probe.h"
#include "common/trace_encoding.h"
#include "record/memory.h"
#include "record/shared_stream.h"
#include "record/spare_stack.h"

#include <limits.h>
#include <stdlib.h>

#define MAX_PAYLOAD_SIZE (2 * FACT_MAX_LENGTH)
#define MOST_SUMMARY_HANDLES 65536

static struct shared_stream stream = {.kind = TRACE_CHUNK_DEFINITIONS};

/* Facts that were learnt after start-up. Each file in a line of forks gets them all. */
static struct late_fact {
	struct fact fact;
	struct late_fact *next;
} * late_facts, **late_facts_end = &late_facts;

/* If a shortage keeps any fact out of the file, all are defined again. */
static uint32_t facts_defined_in;

static uint8_t payload[MAX_PAYLOAD_SIZE];
static uint8_t *payload_end = payload;

static void put_number(uint64_t number)
{
	if (payload_end + VARINT_MAX_SIZE <= payload + sizeof payload)
		payload_end = varint_put(payload_end, number);
}

static void put_bytes(const void *bytes, size_t length)
{
	if (payload_end + VARINT_MAX_SIZE + length > payload + sizeof payload)
		length = 0;
	put_number(length);
	payload_end = mempcpy(payload_end, bytes, length);
}

static void put_text(const char *text)
{
	put_bytes(text, strlen(text));
}

static bool append(enum trace_definition kind)
{
	size_t length = payload_end - payload;
	payload_end = payload;
	return shared_stream_append(&stream, (uint8_t)kind, payload, length);
}

static bool commit(enum trace_definition kind, uint32_t *defined_in)
{
	if (!append(kind))
		return false;
	chunk_seal(&stream.chunk);
	if (!chunk_is_stored(&stream.chunk))
		return false;
	__atomic_store_n(defined_in, stream.generation, __ATOMIC_RELEASE);
	return true;
}

static void define_fact(void *context, const struct fact *fact)
{
	(void)context;
	put_text(fact->section);
	put_text(fact->key);
	put_number(fact->kind);
	put_bytes(fact->value, fact->length);
	if (!append(TRACE_DEFINE_FACT))
		facts_defined_in = 0;
}

static void open_with_facts(void *is_open)
{
	if (!trace_file_open())
		return;
	if (!is_defined(&facts_defined_in)) {
		facts_defined_in = trace_file_generation();
		probe_process(define_fact, NULL);
		probe_machine(define_fact, NULL);
		for (const struct late_fact *late = late_facts; late; late = late->next)
			define_fact(NULL, &late->fact);
	}
	*(bool *)is_open = is_defined(&facts_defined_in);
}

static bool begin(void)
{
	bool is_open = false;
	run_on_spare_stack(open_with_facts, &is_open);
	return is_open;
}

void definitions_finish(void)
{
	if (trace_file_exists() && !trace_file_has_stopped() && begin())
		chunk_seal(&stream.chunk);
}

void define_late_fact(const char *section, const char *key, enum fact_kind kind, const char *value)
{
	define_whole_late_fact(&(struct fact){section, key, kind, value, strlen(value)});
}

void define_whole_late_fact(const struct fact *given)
{
	struct late_fact *late = memory_keep(sizeof *late + given->length);
	struct fact fact = *given;
	fact.key = memory_keep_text(given->key);
	if (!late || !fact.key)
		return;
	fact.value = memcpy(late + 1, given->value, given->length);
	late->fact = fact;
	*late_facts_end = late;
	late_facts_end = &late->next;
	if (is_defined(&facts_defined_in)) {
		define_fact(NULL, &fact);
		chunk_seal(&stream.chunk);
	}
}

static void put_real_path(void *module)
{
	static char path[PATH_MAX];

	const char *name = ((const struct module *)module)->name;
	put_text(realpath(name, path) ? path : name);
}

bool define_module(struct module *module)
{
	if (is_defined(&module->defined_in))
		return true;
	if (!begin())
		return false;
	put_number(module->id);
	run_on_spare_stack(put_real_path, module);
	put_text(module->soname);
	put_bytes(module->build_id, module->build_id_size);
	return commit(TRACE_DEFINE_MODULE, &module->defined_in);
}

static bool define_enumeration(uint16_t index)
{
	static uint32_t *defined_in;

	if (!defined_in)
		defined_in = memory_keep(catalog_enumeration_count * sizeof *defined_in);
	if (!defined_in || is_defined(&defined_in[index]))
		return true;
	const struct catalog_enumeration *enumeration = &catalog_enumerations[index];
	put_number(index + 1U);
	put_text(catalog_text(enumeration->name));
	put_number(enumeration->count);
	for (uint32_t i = 0; i < enumeration->count; i++) {
		const struct catalog_enumerator *member =
			&catalog_enumerators[enumeration->first_enumerator + i];
		put_number(word_from_signed(member->value));
		put_text(catalog_text(member->name));
	}
	return commit(TRACE_DEFINE_ENUMERATION, &defined_in[index]);
}

/* A region or a proxy, neither of which has any values. */
static bool define_without_words(struct plan *plan)
{
	const unsigned numbers_that_are_zero = 4; /* from the integer bits to the count of fields */
	const struct catalog_function *function = plan->function;

	if (!begin() || (plan->module && !define_module(plan->module)))
		return false;
	put_number(plan->id);
	put_text(plan->is_region ? plan->symbol : catalog_text(function->name));
	put_text(plan->symbol);
	put_text("");
	put_text(plan->is_region ? TRACE_REGION_FAMILY
				 : catalog_text(catalog_families[function->family].name));
	put_number(plan->module ? plan->module->id : 0);
	for (unsigned i = 0; i < numbers_that_are_zero; i++)
		put_number(0);
	if (plan->is_proxy)
		put_number(TRACE_FUNCTION_PROXY);
	return commit(TRACE_DEFINE_FUNCTION, &plan->defined_in);
}

bool define_function(struct plan *plan)
{
	if (is_defined(&plan->defined_in))
		return true;
	if (!is_call(plan))
		return define_without_words(plan);
	if (!begin() || !define_module(plan->module))
		return false;
	const struct catalog_function *function = plan->function;
	const struct catalog_fields *list = plan_fields(function, plan->module);
	const struct catalog_field *end = list->fields + list->count;
	for (const struct catalog_field *field = list->fields; field < end; field++)
		if (field->type == FIELD_ENUM && !define_enumeration(field->enumeration))
			return false;

	put_number(plan->id);
	put_text(catalog_text(function->name));
	put_text(plan->symbol);
	put_text(catalog_text(function->symbol));
	put_text(catalog_text(catalog_families[function->family].name));
	put_number(plan->module->id);
	put_number(plan->integer_bits);
	put_number(list->input_words);
	put_number(list->output_words);
	put_number(list->count);
	for (const struct catalog_field *field = list->fields; field < end; field++) {
		put_text(catalog_field_name(field));
		put_number(field->type);
		put_number(field->role);
		put_number(field->word);
		put_number(field->type == FIELD_ENUM ? field->enumeration + 1U : 0);
	}
	return commit(TRACE_DEFINE_FUNCTION, &plan->defined_in);
}

bool define_text(uint32_t *defined_in, uint32_t id, const char *bytes, size_t length)
{
	if (is_defined(defined_in))
		return true;
	if (!begin())
		return false;
	put_number(id);
	put_bytes(bytes, length);
	return commit(TRACE_DEFINE_TEXT, defined_in);
}

bool define_handle(uint32_t *defined_in, uint32_t id, uint64_t address)
{
	if ((id > MOST_SUMMARY_HANDLES && trace_is_summary()) || !begin())
		return false;
	put_number(id);
	put_number(address);
	return commit(TRACE_DEFINE_HANDLE, defined_in);
}

uint64_t definitions_offset(void)
{
	return __atomic_load_n(&stream.chunk.offset, __ATOMIC_RELAXED);
}
