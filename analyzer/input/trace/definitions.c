#include "input/trace/definitions.h"

#include "base/demangle.h"
#include "base/message.h"
#include "base/mpi_call.h"
#include "base/redaction.h"
#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/base/prefix.h"
#include "common/catalog/fields.h"
#include "common/format/named_functions.h"
#include "common/format/samples.h"
#include "input/trace/notebook_cells.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_BUILD_ID_BYTES 64

struct definitions {
	struct hash_table facts; /* the index of each */
	struct hash_table libraries;
	struct hash_table blank_lines; /* by source file; see use_saved_cell */
	const char *excess;	       /* what there are too many of, or NULL */
	unsigned limit;
};

static void note_excess(struct trace *trace, const char *excess, unsigned limit)
{
	struct definitions *definitions = trace->reading;
	definitions->excess = excess;
	definitions->limit = limit;
}

static uint64_t key_of(enum trace_definition kind, uint64_t id)
{
	return hash_word(0, id << 8 | kind);
}

const void *trace_defined(const struct trace *trace, enum trace_definition kind, uint64_t id)
{
	return hash_table_find(&trace->defined, key_of(kind, id), NULL, NULL);
}

static const char *text_get(struct byte_reader *in)
{
	struct byte_reader bytes = bytes_get(in);
	return intern(bytes.next, strnlen((const char *)bytes.next, bytes.end - bytes.next));
}

static void read_fact(struct trace *trace, struct byte_reader *in)
{
	struct fact fact = {.section = text_get(in)};
	fact.key = text_get(in);
	fact.kind = (enum fact_kind)varint_get(in);
	struct byte_reader value = bytes_get(in);
	fact.length = value.end - value.next;
	fact.value = intern(value.next, fact.length);
	if (in->overrun)
		return;
	struct process *process = &trace->process;
	process->has_interpreter |= strcmp(fact.key, "interpreter") == 0;
	struct definitions *definitions = trace->reading;
	uint64_t key = hash_word(hash_word(0, (uintptr_t)fact.section), (uintptr_t)fact.key);
	const size_t *place = hash_table_find(&definitions->facts, key, NULL, NULL);
	if (place) {
		process->facts[*place] = fact;
	} else if (process->fact_count == TRACE_MAX_FACTS) {
		note_excess(trace, "facts about its system", TRACE_MAX_FACTS);
	} else {
		hash_table_add(
			&definitions->facts, key,
			memcpy(allocate(sizeof *place), &process->fact_count, sizeof *place));
		APPEND(process->facts, process->fact_count, fact);
	}
}

static const struct object_file *read_module(struct byte_reader *in)
{
	struct object_file object = {.path = redacted_path(text_get(in))};
	object.soname = redacted_path(text_get(in));
	struct byte_reader id = bytes_get(in);
	char digits[2 * MAX_BUILD_ID_BYTES + 1] = "";
	for (size_t i = 0; i < MAX_BUILD_ID_BYTES && id.next + i < id.end; i++)
		snprintf(digits + 2 * i, 3, "%02x", id.next[i]);
	object.build_id = intern_text(digits);
	return intern(&object, sizeof object);
}

static const struct enumeration *read_enumeration(struct trace *trace, struct byte_reader *in)
{
	struct enumerator *members = NULL;
	size_t count = 0;
	bytes_get(in);
	for (uint64_t left = varint_get(in); left > 0 && !in->overrun; left--) {
		struct enumerator member = {.value = signed_from_word(varint_get(in))};
		member.name = text_get(in);
		APPEND(members, count, member);
	}
	if (count > TRACE_MAX_ENUMERATORS && !in->overrun)
		note_excess(trace, "members in an enumeration", TRACE_MAX_ENUMERATORS);
	struct enumeration enumeration = {intern(members, count * sizeof *members), count};
	free(members);
	return intern(&enumeration, sizeof enumeration);
}

static uint16_t small_number_get(struct byte_reader *in, unsigned limit)
{
	uint64_t number = varint_get(in);
	in->overrun |= number > limit;
	return number > limit ? 0 : (uint16_t)number;
}

/* No two fields may share a word. Otherwise a damaged trace could have a number used as a pointer
 * to a text or handle. */
static void read_fields(const struct trace *trace, struct byte_reader *in, struct routine *routine,
			struct field *fields)
{
	uint64_t taken[2] = {0, 0};
	routine->fields = fields;
	for (unsigned left = small_number_get(in, MAX_FIELDS); left > 0 && !in->overrun; left--) {
		struct field field = {.name = text_get(in)};
		field.type = small_number_get(in, UINT16_MAX);
		uint16_t role = small_number_get(in, UINT16_MAX);
		field.word = small_number_get(in, TRACE_MAX_WORDS);
		field.enumeration = trace_defined(trace, TRACE_DEFINE_ENUMERATION, varint_get(in));
		if (role < FIELD_INPUT || role > FIELD_RESULT)
			continue;
		field.role = (uint8_t)role;
		bool input = field.role == FIELD_INPUT;
		unsigned width = field_type_words(field.type);
		uint64_t words = field_word_mask(field.type) << field.word;
		in->overrun |= (taken[input] & words) ||
			       field.word + width >=
				       (input ? routine->input_words : routine->output_words);
		taken[input] |= words;
		fields[routine->field_count++] = field;
	}
}

static void count_library(struct trace *trace, const struct function *function)
{
	struct hash_table *libraries = &((struct definitions *)trace->reading)->libraries;
	uint64_t key = hash_word(hash_word(0, (uintptr_t)function->library),
				 (uintptr_t)function->routine->family);
	if (function->library)
		hash_table_add_first(libraries, key, function);
	if (libraries->count > TRACE_MAX_LIBRARIES)
		note_excess(trace, "traced libraries", TRACE_MAX_LIBRARIES);
}

/* The part of a region's name after the colon comes from the user's program, so it is redacted as a
 * path is. So is the name of a function that the user named. */
static const char *redacted_name(const char *name, const char *family)
{
	if (strcmp(family, TRACE_NAMED_FAMILY) == 0)
		return redacted_path(name);
	const char *chosen = name;
	if (!is_redacting() || strcmp(family, TRACE_REGION_FAMILY) != 0)
		return redacted_text(name);
	skip_prefix(&chosen, TRACE_REGION_FAMILY ":");
	char *whole = format_text("%.*s%s", (int)(chosen - name), name,
				  redacted_path(intern_text(chosen)));
	name = intern_text(whole);
	free(whole);
	return name;
}

static const struct function *read_function(struct trace *trace, struct byte_reader *in)
{
	struct field fields[MAX_FIELDS];
	struct routine routine = {.name = text_get(in)};
	struct function function = {.symbol = text_get(in)};
	const char *catalog_symbol = text_get(in);
	routine.catalog = catalog_find(catalog_symbol, strlen(catalog_symbol));
	routine.family = text_get(in);
	function.library = trace_defined(trace, TRACE_DEFINE_MODULE, varint_get(in));
	if (strcmp(routine.family, TRACE_NAMED_FAMILY) == 0) {
		routine.name = demangled(routine.name);
		if (is_mpi_function(function.symbol, function.library))
			routine.family = intern_text(MPI_FAMILY);
	}
	routine.name = redacted_name(routine.name, routine.family);
	function.symbol = redacted_name(function.symbol, routine.family);
	function.integer_bits = varint_get(in);
	routine.input_words = small_number_get(in, TRACE_MAX_WORDS);
	routine.output_words = small_number_get(in, TRACE_MAX_WORDS);
	read_fields(trace, in, &routine, fields);
	function.flags = in->next < in->end ? varint_get(in) : 0;
	routine.is_proxy = function.flags & TRACE_FUNCTION_PROXY;
	if (in->overrun)
		return NULL;
	function.routine = routine_intern(&routine);
	const struct function *interned = intern(&function, sizeof function);
	APPEND(trace->process.functions, trace->process.function_count, interned);
	count_library(trace, interned);
	return interned;
}

static const char *text_or_null(const char *text)
{
	return *text ? text : NULL;
}

static const struct source_file *read_source_file(const struct trace *trace, struct byte_reader *in)
{
	struct source_file file = {.language = varint_get(in)};
	file.path = text_or_null(text_get(in));
	file.size = varint_get(in);
	file.modified_ns = varint_get(in);
	uint64_t blank_lines = use_saved_cell(trace->process.path, &file);
	file.path = redacted_path(file.path);
	/* A language from a later release still has a file and a line to show. */
	file.language = MIN(file.language, SOURCE_LANGUAGE_COUNT);
	const struct source_file *interned = intern(&file, sizeof file);
	if (blank_lines > 0)
		hash_table_add_first(&((struct definitions *)trace->reading)->blank_lines,
				     hash_word(0, (uintptr_t)interned),
				     intern(&blank_lines, sizeof blank_lines));
	return interned;
}

static const struct source_line *read_source(const struct trace *trace, struct byte_reader *in)
{
	struct source_line source = {
		.file = trace_defined(trace, TRACE_DEFINE_SOURCE_FILE, varint_get(in))};
	source.line = varint_get(in);
	const char *function = text_or_null(text_get(in));
	const struct definitions *definitions = trace->reading;
	const uint64_t *blank_lines = hash_table_find(
		&definitions->blank_lines, hash_word(0, (uintptr_t)source.file), NULL, NULL);
	source.line += blank_lines && source.line ? *blank_lines : 0;
	if (source.file && function)
		use_cell_of_function(trace->process.path, function, &source);
	source.function = redacted_path(function);
	return source.file ? intern(&source, sizeof source) : NULL;
}

static const void *read_numbered(struct trace *trace, enum trace_definition kind, uint64_t id,
				 struct byte_reader *in)
{
	switch (kind) {
	case TRACE_DEFINE_MODULE:
		return read_module(in);
	case TRACE_DEFINE_ENUMERATION:
		return read_enumeration(trace, in);
	case TRACE_DEFINE_FUNCTION:
		return read_function(trace, in);
	case TRACE_DEFINE_TEXT:
		return redacted_text(demangled(text_get(in)));
	case TRACE_DEFINE_SOURCE_FILE:
		return read_source_file(trace, in);
	case TRACE_DEFINE_SOURCE:
		return read_source(trace, in);
	default:
		return intern(&(struct handle){varint_get(in), id, &trace->process},
			      sizeof(struct handle));
	}
}

static void read_line_time(struct trace *trace, struct byte_reader *in)
{
	struct line_time time = {.source =
					 trace_defined(trace, TRACE_DEFINE_SOURCE, varint_get(in))};
	time.wall_ns = varint_get(in);
	time.own_ns = in->next < in->end ? varint_get(in) : 0;
	time.has_long_operations = in->next >= in->end || !varint_get(in);
	if (time.source && !in->overrun)
		APPEND(trace->process.line_times, trace->process.line_time_count, time);
}

static void read_native_times(struct process *process, struct byte_reader *in)
{
	struct native_time time = {.object = redacted_path(text_get(in))};
	time.wall_ns = time.cpu_ns = varint_get(in);
	if (in->overrun)
		return;
	size_t whole = process->native_time_count;
	APPEND(process->native_times, process->native_time_count, time);
	while (in->next < in->end) {
		struct native_time part = {time.object, .symbol = text_get(in)};
		part.cpu_ns = varint_get(in);
		if (in->overrun)
			return;
		if (strcmp(part.symbol, WALL_TIME_SYMBOL) == 0)
			process->native_times[whole].wall_ns = part.cpu_ns;
		else
			APPEND(process->native_times, process->native_time_count, part);
	}
}

/* A later record supersedes one with the same id. */
static void read_matrix_use(struct trace *trace, struct byte_reader *in)
{
	struct matrix_use use = {.id = varint_get(in)};
	use.function = trace_defined(trace, TRACE_DEFINE_FUNCTION, varint_get(in));
	use.source = trace_defined(trace, TRACE_DEFINE_SOURCE, varint_get(in));
	use.site_offset = varint_get(in);
	use.m = varint_get(in);
	use.n = varint_get(in);
	use.library_frames = varint_get(in);
	for (unsigned i = 0; i < MATRIX_COUNT_KINDS; i++)
		use.counts[i] = varint_get(in);
	if (!use.function || in->overrun)
		return;
	struct process *process = &trace->process;
	size_t place = 0;
	while (place < process->matrix_use_count && process->matrix_uses[place].id != use.id)
		place++;
	if (place < process->matrix_use_count)
		process->matrix_uses[place] = use;
	else if (place < TRACE_MAX_MATRIX_USES)
		APPEND(process->matrix_uses, process->matrix_use_count, use);
}

static bool read_definition(struct trace *trace, uint8_t kind, struct byte_reader *in)
{
	const struct definitions *definitions = trace->reading;
	if (definitions->excess)
		return true;
	if (kind == TRACE_DEFINE_FACT) {
		read_fact(trace, in);
	} else if (kind == TRACE_DEFINE_LINE_TIME) {
		read_line_time(trace, in);
	} else if (kind == TRACE_DEFINE_NATIVE_TIME) {
		read_native_times(&trace->process, in);
	} else if (kind == TRACE_DEFINE_MATRIX_USE) {
		read_matrix_use(trace, in);
	} else if (kind <= TRACE_DEFINE_SOURCE) {
		uint64_t id = varint_get(in);
		const void *item = read_numbered(trace, kind, id, in);
		if (!in->overrun)
			hash_table_add_first(&trace->defined, key_of(kind, id), item);
	}
	return !in->overrun;
}

bool trace_read_definitions(struct trace *trace)
{
	struct definitions definitions = {0};
	trace->reading = &definitions;
	trace_read_records(trace, &trace->definitions, read_definition);
	trace->reading = NULL;
	hash_table_free(&definitions.facts, free);
	hash_table_free(&definitions.libraries, NULL);
	hash_table_free(&definitions.blank_lines, NULL);
	if (definitions.excess)
		print_message("%s: more than %u %s, which is the limit", trace->process.path,
			      definitions.limit, definitions.excess);
	return !definitions.excess;
}

const struct function *undefined_function(uint64_t id, unsigned input_words, unsigned output_words)
{
	char name[48];
	snprintf(name, sizeof name, "(unknown function %" PRIu64 ")", id);
	struct routine routine = {
		.name = intern_text(name),
		.family = intern_text("unknown"),
		.input_words = (uint16_t)input_words,
		.output_words = (uint16_t)output_words,
	};
	struct function function = {.routine = routine_intern(&routine), .symbol = routine.name};
	return intern(&function, sizeof function);
}

const struct function *pooled_regions(void)
{
	struct routine routine = {.name = intern_text(TRACE_REGION_FAMILY ":(others, pooled)"),
				  .family = intern_text(TRACE_REGION_FAMILY)};
	struct function function = {.routine = routine_intern(&routine), .symbol = routine.name};
	return intern(&function, sizeof function);
}
