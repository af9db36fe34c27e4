#include "bench/emit/host/given.h"

#include "bench/emit/syntax.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <zlib.h>

#define MOST_WRITTEN_ELEMENTS 4096

/* The program can read an array only if the file holds its exact bytes. One that was compressed,
 * transposed or converted is written into the source, however large it is. */
static bool is_read_from_file(const struct replay *replay, const struct operand *operand)
{
	size_t total = 0;
	for (size_t i = 0; i < replay->operand_count; i++)
		total += replay->operands[i]->given.count;
	return operand->given.file_offset && total > MOST_WRITTEN_ELEMENTS;
}

/* A NaN keeps its payload, since results inherit it. */
static const char *exact_real(const char *bytes, bool single)
{
	uint64_t bits = 0;
	float f32;
	double f64;
	memcpy(&bits, bytes, single ? sizeof f32 : sizeof f64);
	memcpy(&f32, &bits, sizeof f32);
	memcpy(&f64, &bits, sizeof f64);
	double real = single ? f32 : f64;
	uint64_t quiet = (uint64_t)1 << (single ? 22 : 51);
	if (!isnan(real) || (bits & (2 * quiet - 1)) == quiet)
		return real_literal(real, single);
	return emit_text("%s__builtin_nan%s%s(\"0x%" PRIx64 "\")", signbit(real) ? "-" : "",
			 bits & quiet ? "" : "s", single ? "f" : "", bits & (quiet - 1));
}

static const char *exact_integer(const char *bytes, size_t size)
{
	int32_t narrow = 0;
	int64_t wide = 0;
	memcpy(size == sizeof wide ? (void *)&wide : &narrow, bytes, size);
	return wide == INT64_MIN ? "INT64_MIN" : emit_text("%" PRId64, wide + narrow);
}

static void print_values(FILE *out, const struct operand *operand, const char *name)
{
	enum catalog_type part = operand->type == CATALOG_C32	? CATALOG_F32
				 : operand->type == CATALOG_C64 ? CATALOG_F64
								: operand->type;
	const char *bytes = operand->given.bytes;
	const char *end = bytes + operand->given.count * element_size(operand->type);
	struct wrapped_list list = {out, .depth = 1, .column = 8};
	fprintf(out, "%sstatic const %s given_%s[] = {\n\t",
		part == operand->type ? "" : "// Each real part, then its imaginary part.\n",
		c_type(part), name);
	for (; bytes < end; bytes += element_size(part))
		list_add(&list, part == CATALOG_F32 || part == CATALOG_F64
					? exact_real(bytes, part == CATALOG_F32)
					: exact_integer(bytes, element_size(part)));
	fputs("\n};\n\n", out);
}

void emit_given(struct emitter *emitter, const struct replay *replay, const struct operand *operand,
		const char *name)
{
	const struct given *given = &operand->given;
	if (!is_read_from_file(replay, operand)) {
		print_values(emitter->declarations, operand, name);
		emit_line(emitter, "memcpy(%s, given_%s, sizeof given_%s);", name, name, name);
		return;
	}
	if (!uses_helper(emitter, HELPER_READ_ARRAY)) {
		emit_line(emitter, "const char *data_path = argc > 1 ? argv[1] : %s;",
			  string_literal(basename(emitter->options->data)));
	}
	use_helper(emitter, HELPER_READ_ARRAY);
	emit_line(emitter, "read_array(data_path, %" PRIu64 ", %s, %zu * sizeof *%s, 0x%08lx);",
		  given->file_offset, name, given->count, name,
		  crc32_z(0, given->bytes, given->count * element_size(operand->type)));
}
