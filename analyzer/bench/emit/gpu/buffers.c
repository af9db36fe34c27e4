#include "bench/emit/gpu/buffers.h"

#include "bench/base/random.h"
#include "bench/emit/syntax.h"
#include "common/base/count.h"

#include <string.h>

/* A helper that others use is listed with their names too. */
static const struct {
	const char *users[3];
	const char *text;
} helpers[] = {
	{{"CHECK("},
	 "#define CHECK(call) check(call, #call)\n"
	 "static void check(int status, const char *call)\n{\n"
	 "\tif (status != 0) {\n"
	 "\t\tfprintf(stderr, \"status %d from %s\\n\", status, call);\n"
	 "\t\texit(1);\n\t}\n}\n"},
	{{"on_host(", "list_of(", "first_failure("},
	 "static void *on_host(size_t size)\n{\n"
	 "\tvoid *data = calloc(size, 1);\n"
	 "\tCHECK(data == NULL);\n"
	 "\treturn data;\n}\n"},
	{{"on_device(", "to_device(", "list_of("},
	 "static void *on_device(size_t size)\n{\n"
	 "\tCUdeviceptr address;\n"
	 "\tCHECK(cuMemAlloc(&address, size));\n"
	 "\treturn (void *)address;\n}\n"},
	{{"to_device(", "list_of("},
	 "static void *to_device(void *data, size_t size)\n{\n"
	 "\tvoid *copy = on_device(size);\n"
	 "\tCHECK(cuMemcpyHtoD((CUdeviceptr)copy, data, size));\n"
	 "\tfree(data);\n"
	 "\treturn copy;\n}\n"},
	{{"list_of("},
	 "static void *list_of(void *first, size_t count, size_t pitch)\n{\n"
	 "\tvoid **list = on_host(count * sizeof *list);\n"
	 "\tfor (size_t i = 0; i < count; i++)\n"
	 "\t\tlist[i] = (char *)first + i * pitch;\n"
	 "\treturn to_device(list, count * sizeof *list);\n}\n"},
	{{"copy_within("},
	 "static void copy_within(void *to, const void *from, size_t size)\n{\n"
	 "\tCHECK(cuMemcpyDtoDAsync((CUdeviceptr)to, (CUdeviceptr)from, size, NULL));\n}\n"},
	{{"first_failure("},
	 "static int first_failure(const void *on_gpu, size_t count)\n{\n"
	 "\tint *values = on_host(count * sizeof *values), failure = 0;\n"
	 "\tCHECK(cuMemcpyDtoH(values, (CUdeviceptr)on_gpu, count * sizeof *values));\n"
	 "\tfor (size_t i = 0; i < count && failure == 0; i++)\n"
	 "\t\tfailure = values[i];\n"
	 "\tfree(values);\n"
	 "\treturn failure;\n}\n"},
	{{"next_random("}, NEXT_RANDOM_SOURCE},
	{{"narrow("},
	 "// The bits of the nearest number in a floating-point format that C lacks.\n"
	 "static unsigned narrow(double value, int exponent_bits, int fraction_bits)\n{\n"
	 "\tunsigned sign = signbit(value) ? 1U << (exponent_bits + fraction_bits) : 0;\n"
	 "\tunsigned infinity = ((1U << exponent_bits) - 1) << fraction_bits;\n"
	 "\tint least = 2 - (1 << (exponent_bits - 1));\n"
	 "\tif (!isfinite(value))\n"
	 "\t\treturn sign | infinity | (isnan(value) ? 1 : 0);\n"
	 "\tint exponent = ilogb(fmax(fabs(value), ldexp(1, least)));\n"
	 "\tunsigned bits = ((unsigned)(exponent - least) << fraction_bits) +\n"
	 "\t\t\t(unsigned)lrint(ldexp(fabs(value), fraction_bits - exponent));\n"
	 "\treturn sign | (bits < infinity ? bits : infinity);\n}\n"},
};

void print_gpu_helpers(FILE *out, const char *body)
{
	for (size_t i = 0; i < COUNT(helpers); i++) {
		const char *const *users = helpers[i].users;
		if (strstr(body, users[0]) || (users[1] && strstr(body, users[1])) ||
		    (users[2] && strstr(body, users[2])))
			fprintf(out, "%s\n", helpers[i].text);
	}
}

static void emit_store(FILE *out, int depth, const struct buffer *buffer, const char *part,
		       const char *value)
{
	const struct element_type *type = buffer->layout.type;
	if (type->kind == PART_NARROW)
		value = emit_text("narrow(%s, %d, %d)", value, type->exponent_bits,
				  type->fraction_bits);
	else if (type->kind == PART_INTEGER)
		value = emit_text("llrint(%s)", value);
	fprintf(out, "%.*s%s_values[%s] = %s;\n", depth, "\t\t\t", buffer->name, part, value);
}

static void emit_element(FILE *out, int depth, const struct buffer *buffer, const char *index,
			 const char *real, double imaginary)
{
	if (buffer->layout.type->parts == 1) {
		emit_store(out, depth, buffer, index, real);
		return;
	}
	emit_store(out, depth, buffer, emit_text("2 * %s", index), real);
	emit_store(out, depth, buffer, emit_text("2 * %s + 1", index),
		   real_literal(imaginary, false));
}

static void emit_sequence(FILE *out, const struct buffer *buffer)
{
	const struct contents *contents = &buffer->contents;
	const char *value = real_literal(contents->terms.start, false);
	size_t count = layout_count(&buffer->layout);
	if (count == 1) {
		emit_element(out, 1, buffer, "0", value, contents->imaginary);
		return;
	}
	if (contents->terms.step != 0)
		value = emit_text("%s + (double)i * %s", value,
				  real_literal(contents->terms.step, false));
	fprintf(out, "\tfor (size_t i = 0; i < %zu; i++) {\n", count);
	emit_element(out, 2, buffer, "i", value, contents->imaginary);
	fputs("\t}\n", out);
}

static void emit_diagonal(FILE *out, const struct buffer *buffer)
{
	const struct contents *contents = &buffer->contents;
	const struct layout *layout = &buffer->layout;
	size_t count = places_within(&contents->terms, contents->diagonal_count, layout->extent);
	if (count == 0)
		return;
	fprintf(out, "\tfor (int64_t member = 0; member < %zu; member++) { // A large diagonal.\n",
		layout->members);
	fprintf(out, "\t\tfor (int64_t i = 0; i < %zu; i++) {\n", count);
	fprintf(out, "\t\t\tint64_t at = member * %zu + %.0f + i * %.0f%s;\n", layout->stride,
		contents->terms.start, contents->terms.step,
		contents->terms.growth != 0
			? emit_text(" + i * (i - 1) / 2 * %.0f", contents->terms.growth)
			: "");
	emit_element(out, 3, buffer, "at", "3.5 + next_random() / 2", 0);
	fputs("\t\t}\n\t}\n", out);
}

static void emit_random(FILE *out, const struct buffer *buffer)
{
	double scale = buffer->contents.scale;
	fprintf(out, "\tfor (size_t i = 0; i < %zu; i++)\n",
		layout_count(&buffer->layout) * buffer->layout.type->parts);
	emit_store(out, 2, buffer, "i",
		   scale == 1 ? "next_random()"
			      : emit_text("%s * next_random()", real_literal(scale, false)));
	if (buffer->contents.kind == CONTENTS_DOMINANT)
		emit_diagonal(out, buffer);
}

void emit_buffer(FILE *out, const struct buffer *buffer)
{
	const struct layout *layout = &buffer->layout;
	const char *name = buffer->name;
	size_t size = layout_bytes(layout);
	if (buffer->size) {
		const char *count = buffer->size->name;
		fprintf(out, "\tvoid *%s = %s((size_t)(%s > %zu ? %s : %zu) * %zu);\n", name,
			buffer->is_on_host ? "on_host" : "on_device", count, layout->extent, count,
			layout->extent, element_bytes(layout));
		return;
	}
	fprintf(out, "\t%s *%s_values = on_host(%zu); // %s\n", layout->type->part_type, name, size,
		layout->type->name);
	if (buffer->contents.kind == CONTENTS_SEQUENCE)
		emit_sequence(out, buffer);
	else if (buffer->contents.kind != CONTENTS_ZERO)
		emit_random(out, buffer);
	if (buffer->is_on_host)
		fprintf(out, "\tvoid *%s = %s_values;\n", name, name);
	else
		fprintf(out, "\tvoid *%s = to_device(%s_values, %zu);\n", name, name, size);
	if (buffer->is_listed)
		fprintf(out, "\tvoid *%s_list = list_of(%s, %zu, %zu);\n", name, name,
			layout->members, layout->stride * element_bytes(layout));
	fputc('\n', out);
}
