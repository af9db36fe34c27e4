#include "features/operands/snapshot_members.h"

#include "common/format/trace_encoding.h"
#include "features/operands/npz_writer.h"
#include "features/operands/operand_spec.h"

#define LONGEST_TEXT 63

static void add_integer(const char *name, int64_t value)
{
	npz_add(&(struct npy_array){name, npy_type_of(CATALOG_I64), .bytes = &value});
}

static void add_text(const char *name, const char *text, size_t length)
{
	static uint32_t characters[LONGEST_TEXT];

	length = length < LONGEST_TEXT ? length : LONGEST_TEXT;
	for (size_t i = 0; i < length; i++)
		characters[i] = (uint8_t)text[i];
	npz_add(&(struct npy_array){
		name, {'U', (uint8_t)(length * sizeof *characters)}, .bytes = characters});
}

/* Reals are moved as bits, since loading a signalling NaN could change it. */
static void add_scalar(const struct catalog_field *field, const uint64_t *words)
{
	const char *name = catalog_text(field->arg->name);
	union {
		uint32_t f32[2];
		uint64_t f64[2];
	} parts;
	for (unsigned i = 0; i < 2 && i < field_type_words(field->type); i++) {
		if (field->type == FIELD_F32 || field->type == FIELD_C32)
			parts.f32[i] = __builtin_bswap32((uint32_t)words[i]);
		else
			parts.f64[i] = __builtin_bswap64(words[i]);
	}
	if (field->type == FIELD_SIGNED || field->type == FIELD_ENUM)
		add_integer(name, signed_from_word(*words));
	else if (field->type == FIELD_LETTER)
		add_text(name, &(char){(char)*words}, 1);
	else if (field->type == FIELD_F32) /* which a half-precision scalar is recorded as */
		npz_add(&(struct npy_array){name, npy_type_of(CATALOG_F32), .bytes = &parts});
	else if (field->type >= FIELD_F32 && field->type <= FIELD_C64)
		npz_add(&(struct npy_array){name, npy_type_of(field->arg->type), .bytes = &parts});
}

static void add_arrays(const struct snapshot *snapshot)
{
	const struct catalog_function *function = snapshot->spec->function;
	const char *bytes = snapshot->bytes;
	for (unsigned i = 0; i < function->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(function)[i];
		if (!is_input_array(arg))
			continue;
		uint64_t count = snapshot->counts[i];
		uint64_t leading = leading_dimension(function, i, snapshot->numbers, count);
		struct npy_array array = {catalog_text(arg->name),
					  element_type(snapshot->spec, arg),
					  bytes,
					  {count},
					  .dimensions = leading ? 2 : 1};
		if (leading) {
			array.by_columns = !is_row_major(function, snapshot->numbers);
			array.shape[!array.by_columns] = leading;
			array.shape[array.by_columns] = count / leading;
		}
		npz_add(&array);
		bytes += count * array.type.size;
	}
}

bool snapshot_write_members(int descriptor, const struct snapshot *snapshot)
{
	const struct arg_spec *spec = snapshot->spec;
	const char *name = catalog_text(spec->function->name);
	npz_start(descriptor);
	add_integer(MEMBER_VERSION, OPERAND_FILE_VERSION);
	add_text(MEMBER_FUNCTION, name, strlen(name));
	add_integer(MEMBER_THREADS, snapshot->threads);
	npz_add(&(struct npy_array){MEMBER_ALIGNMENT,
				    npy_type_of(CATALOG_U8),
				    snapshot->alignments,
				    {spec->function->arg_count},
				    .dimensions = 1});
	for (unsigned i = 0; i < operands_of(spec)->input_count; i++) {
		const struct catalog_field *field = &operands_of(spec)->fields[i];
		if (snapshot_knows(snapshot, field))
			add_scalar(field, &snapshot->inputs[field->word]);
	}
	add_arrays(snapshot);
	return npz_finish();
}
