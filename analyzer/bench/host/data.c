#include "bench/host/data.h"

#include "bench/base/npz_reader.h"
#include "bench/host/build.h"
#include "common/base/allocate.h"
#include "common/call/call_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool is_integer(struct npy_type type)
{
	return type.kind == 'i' || type.kind == 'u';
}

static int64_t integer_at(const struct npz_array *array, size_t index)
{
	uint64_t bits = 0;
	unsigned spare = 64 - 8 * array->type.size;
	memcpy(&bits, array->bytes + index * array->type.size, array->type.size);
	return array->type.kind == 'i' ? (int64_t)(bits << spare) >> spare : (int64_t)bits;
}

static double part_at(const struct npz_array *array, size_t index, bool single)
{
	return single ? ((const float *)array->bytes)[index]
		      : ((const double *)array->bytes)[index];
}

static struct value scalar_of(const struct npz_array *array)
{
	struct npy_type type = array->type;
	bool is_complex = type.kind == 'c';
	bool single = type.size == (is_complex ? 8 : 4);
	if (array->count != 1)
		return (struct value){.kind = VALUE_UNKNOWN};
	if (is_integer(type))
		return integer_value(integer_at(array, 0));
	if (type.kind == 'U')
		return (struct value){VALUE_LETTER, .integer = (uint8_t)*array->bytes};
	if (type.size < (is_complex ? 8 : 4))
		return (struct value){.kind = VALUE_UNKNOWN};
	return (struct value){is_complex ? VALUE_COMPLEX : VALUE_REAL, single,
			      .real = part_at(array, 0, single),
			      .imaginary = is_complex ? part_at(array, 1, single) : 0};
}

static bool check_identity(const struct npz *npz, const char *name, struct problem *problem)
{
	const struct npz_array *version = npz_find(npz, MEMBER_VERSION);
	if (version && scalar_of(version).integer != OPERAND_FILE_VERSION)
		return FAIL(problem, "it has format %" PRId64 ", and this release reads %d",
			    scalar_of(version).integer, OPERAND_FILE_VERSION);
	const struct npz_array *function = npz_find(npz, MEMBER_FUNCTION);
	if (!function || function->type.kind != 'U')
		return true;
	char saved[64] = "";
	for (size_t i = 0; i < function->count && i + 1 < sizeof saved; i++)
		saved[i] = function->bytes[i * function->type.size];
	return strcmp(saved, name) == 0 ||
	       FAIL(problem, "it holds the operands of %s, not of %s", saved, name);
}

/* Copies the file's scalars into the line, and fails if the line disagrees with one. Workspace
 * sizes may disagree, since another library may need more. */
static bool take_scalars(const struct npz *npz, struct call_draft *line, struct problem *problem)
{
	const struct routine *routine = line->function->routine;
	struct call_draft saved;
	draft_start(&saved, routine->catalog);
	FOR_EACH_FIELD(field, routine) {
		const struct npz_array *array = npz_find(npz, field->name);
		if (!array || !field_is_in_shape(routine, field))
			continue;
		struct value value = scalar_of(array);
		if (value.kind == VALUE_UNKNOWN || !draft_set(&saved, field, value))
			return FAIL(problem, "its %s is not a value of that argument's type",
				    field->name);
		struct value theirs = field_value(routine, field, saved.inputs);
		struct value ours = field_value(routine, field, line->inputs);
		struct short_text buffers[2];
		const char *their_text = value_text(&theirs, &buffers[0]);
		const char *our_text = value_text(&ours, &buffers[1]);
		bool agree = strcmp(their_text, our_text) == 0;
		if (ours.kind == VALUE_UNKNOWN || agree)
			draft_set(line, field, value);
		else if (!strstr(field->name, "work"))
			return FAIL(problem, "it was saved with %s=%s, and the line has %s",
				    field->name, their_text, our_text);
	}
	return true;
}

static void replace_bytes(struct npz_array *array, char *bytes)
{
	free(array->bytes);
	array->bytes = bytes;
	array->file_offset = 0;
}

/* Lets pivots saved from one library be used with another, whose integers have another width. */
static bool convert_integers(struct npz_array *array, struct npy_type type)
{
	char *bytes = allocate(array->count * type.size + 1);
	bool fits = true;
	for (size_t i = 0; i < array->count; i++) {
		int64_t integer = integer_at(array, i);
		fits &= type.size == sizeof integer || integer == (int32_t)integer;
		memcpy(bytes + i * type.size, &integer, type.size);
	}
	replace_bytes(array, bytes);
	array->type = type;
	return fits;
}

static void change_order(struct npz_array *array)
{
	size_t size = array->type.size;
	size_t inner = array->shape[!array->by_columns];
	size_t outer = array->shape[array->by_columns];
	char *bytes = allocate(array->count * size + 1);
	for (size_t i = 0; i < array->count; i++)
		memcpy(bytes + (i % inner * outer + i / inner) * size, array->bytes + i * size,
		       size);
	replace_bytes(array, bytes);
}

static bool fit_shape(struct npz_array *array, const struct invocation *call, unsigned index,
		      struct problem *problem)
{
	const struct catalog_function *function = function_of(call);
	double numbers[CATALOG_MAX_ARGS];
	routine_numbers(call->draft.function->routine, call->draft.inputs, numbers);
	double extent = catalog_evaluate(catalog_args_of(function)[index].extent, numbers);
	size_t count = extent > 0 ? (size_t)extent : 0;
	if (array->count != count || array->count > call->operands[index]->count)
		return FAIL(problem, "its %s has %zu elements, and the call needs %zu", array->name,
			    array->count, count);
	bool by_columns = !is_row_major(function, numbers);
	uint64_t leading = leading_dimension(function, index, numbers, count);
	if (array->dimensions > 2 ||
	    (array->dimensions == 2 && leading && array->shape[!by_columns] != leading))
		return FAIL(problem, "its %s does not have the shape that the call needs",
			    array->name);
	if (array->dimensions == 2 && array->by_columns != by_columns && array->shape[0] > 1 &&
	    array->shape[1] > 1)
		change_order(array);
	return true;
}

static bool give_array(struct npz_array *array, const struct invocation *call, unsigned index,
		       struct problem *problem)
{
	struct operand *operand = call->operands[index];
	struct npy_type type = npy_type_of(operand->type);
	if (!array)
		return FAIL(problem, "it has no array %s", operand->name);
	if (type.kind == 'i' && type.size >= sizeof(int32_t) && is_integer(array->type) &&
	    array->type.size != type.size && !convert_integers(array, type))
		return FAIL(problem, "its %s does not fit this library's integers", array->name);
	if (!type.kind || array->type.kind != type.kind || array->type.size != type.size)
		return FAIL(problem, "its %s is not of the type <%c%d", array->name,
			    type.kind ? type.kind : '?', type.size);
	if (!fit_shape(array, call, index, problem))
		return false;
	operand->given = (struct given){array->bytes, array->count, array->file_offset};
	array->bytes = NULL;
	return true;
}

static bool give_arrays(const struct npz *npz, const struct invocation *call,
			struct problem *problem)
{
	const struct catalog_function *function = function_of(call);
	const struct npz_array *alignments = npz_find(npz, MEMBER_ALIGNMENT);
	bool is_aligned = alignments && is_integer(alignments->type) &&
			  alignments->count == function->arg_count;
	for (unsigned i = 0; i < function->arg_count; i++) {
		struct operand *operand = call->operands[i];
		if (!operand || catalog_args_of(function)[i].passing != CATALOG_ARRAY)
			continue;
		operand->fill = (struct fill){.kind = FILL_ZERO};
		if (is_aligned)
			operand->misalignment =
				(uint64_t)integer_at(alignments, i) % OPERAND_ALIGNMENT;
		if ((catalog_args_of(function)[i].direction & CATALOG_IN) &&
		    !give_array(npz_find(npz, operand->name), call, i, problem))
			return false;
	}
	return true;
}

bool replay_build_with_data(struct replay *replay, const struct call_draft *line,
			    struct replay_settings settings, const char *path,
			    struct problem *problem)
{
	const struct routine *routine = line->function->routine;
	struct call_draft completed = *line;
	struct npz npz = {0};
	struct problem cause;
	bool usable = npz_read(&npz, path, &cause) && check_identity(&npz, routine->name, &cause) &&
		      take_scalars(&npz, &completed, &cause);
	bool built = usable && replay_build(replay, &completed, settings, problem);
	if (built) {
		usable = give_arrays(&npz, replay->call, &cause);
	} else if (!usable) {
		*replay = (struct replay){settings, .call = allocate(sizeof *replay->call)};
		replay->call->draft = *line;
	}
	npz_free(&npz);
	return usable ? built : FAIL(problem, "%.250s: %.250s", path, cause.text);
}
