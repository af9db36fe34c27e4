#include "features/operands/snapshot_copy.h"

#include "features/operands/operand_spec.h"
#include "features/operands/snapshot_file.h"
#include "record/load_args.h"
#include "runtime/memory.h"
#include "runtime/safe_read.h"

#include <math.h>
#include <sys/mman.h>

#define KEPT_CAPACITY ((size_t)1 << 20)

void snapshot_start(struct snapshot *snapshot, const struct arg_spec *spec, const uint64_t *inputs)
{
	snapshot->spec = spec;
	memcpy(snapshot->inputs, inputs, spec->input_words * sizeof *inputs);
	for (unsigned i = 0; i < spec->function->arg_count; i++)
		snapshot->numbers[i] = NAN;
	for (unsigned i = 0; i < operands_of(spec)->input_count; i++) {
		const struct catalog_field *field = &operands_of(spec)->fields[i];
		double *number = &snapshot->numbers[field->arg - catalog_args_of(spec->function)];
		uint64_t word = inputs[field->word];
		if (!snapshot_knows(snapshot, field))
			continue;
		if (field->type == FIELD_SIGNED || field->type == FIELD_ENUM)
			*number = (double)signed_from_word(word);
		else if (field->type == FIELD_LETTER || field->type == FIELD_UNSIGNED)
			*number = (double)word;
		else if (field->type == FIELD_F32 || field->type == FIELD_F64)
			*number = field->type == FIELD_F32 ? f32_from_word(word)
							   : f64_from_word(word);
	}
}

static enum snapshot_state measure(struct snapshot *snapshot)
{
	const struct catalog_function *function = snapshot->spec->function;
	double size = 0;
	for (unsigned i = 0; i < function->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(function)[i];
		if (!is_input_array(arg))
			continue;
		double extent = catalog_evaluate(arg->extent, snapshot->numbers);
		if (isnan(extent) || !element_type(snapshot->spec, arg).kind)
			return SNAPSHOT_UNSIZED;
		extent = extent > 0 ? extent : 0;
		size += extent * element_type(snapshot->spec, arg).size;
		if (!snapshot_files_have_room(size))
			return SNAPSHOT_PAST_CAP;
		snapshot->counts[i] = (uint64_t)extent;
	}
	snapshot->size = (size_t)size;
	return SNAPSHOT_TAKEN;
}

/* A signal handler may jump away at any point. So the capacity is cleared before unmapping, and set
 * only after mapping. */
static void release_bytes(struct snapshot *snapshot)
{
	size_t capacity = __atomic_exchange_n(&snapshot->capacity, 0, __ATOMIC_SEQ_CST);
	if (capacity)
		munmap(snapshot->bytes, capacity);
}

static bool make_room(struct snapshot *snapshot)
{
	if (snapshot->size < snapshot->capacity)
		return true;
	release_bytes(snapshot);
	size_t capacity = snapshot->size < KEPT_CAPACITY ? KEPT_CAPACITY : snapshot->size;
	snapshot->bytes = memory_map(capacity);
	__atomic_store_n(&snapshot->capacity, snapshot->bytes ? capacity : 0, __ATOMIC_SEQ_CST);
	return snapshot->bytes != NULL;
}

static bool copy_arrays(struct snapshot *snapshot, const struct saved_call *saved)
{
	const struct arg_spec *spec = snapshot->spec;
	char *out = snapshot->bytes;
	for (unsigned i = 0; i < spec->function->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(spec->function)[i];
		uintptr_t address = 0;
		if (arg->passing == CATALOG_ARRAY)
			address =
				READ_AS(uintptr_t, (const char *)saved + spec->arguments[i].offset);
		snapshot->alignments[i] = address % OPERAND_ALIGNMENT;
		size_t size = is_input_array(arg)
				      ? snapshot->counts[i] * element_type(spec, arg).size
				      : 0;
		if (size > 0 && !read_safely(out, address, size))
			return false;
		out += size;
	}
	return true;
}

void snapshot_take(struct snapshot *snapshot, const struct saved_call *saved)
{
	snapshot->state = measure(snapshot);
	if (snapshot->state == SNAPSHOT_TAKEN &&
	    (snapshot_files_have_failed() || !make_room(snapshot) || !copy_arrays(snapshot, saved)))
		snapshot->state = SNAPSHOT_NO_RESOURCES;
}

void snapshot_trim(struct snapshot *snapshot)
{
	if (snapshot->capacity > KEPT_CAPACITY)
		release_bytes(snapshot);
}

void snapshot_free(struct snapshot *snapshot)
{
	if (!snapshot)
		return;
	snapshot_free(snapshot->inner);
	release_bytes(snapshot);
	munmap(snapshot, sizeof *snapshot);
}
