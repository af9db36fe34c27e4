#include "model/plain_words.h"

#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/memstream.h"
#include "common/base/words.h"
#include "common/call/call_text.h"
#include "common/catalog/libraries.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static struct value input_named(const struct shape *shape, const char *name, size_t length)
{
	FOR_EACH_FIELD(field, shape->routine)
		if (field->role == FIELD_INPUT && strlen(field->name) == length &&
		    strncasecmp(field->name, name, length) == 0)
			return field_value(shape->routine, field, shape->inputs);
	return (struct value){.kind = VALUE_UNKNOWN};
}

/* Gives -1 if the shape has no such integer. */
static int64_t integer_named(const struct shape *shape, const char *name, size_t length)
{
	struct value value = input_named(shape, name, length);
	return value.kind == VALUE_SIGNED || value.kind == VALUE_UNSIGNED ? value.integer : -1;
}

/* Prints a size, a name, or a list as in 16x32. Gives false if the shape has no such value.
 * {in_d?} stands for a depth and an x, or for nothing if the depth is 1. */
static bool print_input(FILE *out, const struct shape *shape, const char *name, size_t length)
{
	if (name[length - 1] == '?') {
		int64_t depth = integer_named(shape, name, length - 1);
		if (depth > 1)
			fprintf(out, "%" PRId64 "x", depth);
		return depth >= 0;
	}
	struct value value = input_named(shape, name, length);
	if (value.kind != VALUE_TEXT) {
		fprintf(out, "%" PRId64, value.integer);
		return integer_named(shape, name, length) >= 0;
	}
	for (const char *letter = value.text; *letter; letter++)
		fputc(value.is_list && *letter == ',' ? 'x' : *letter, out);
	return true;
}

/* CUDA and HIP name these types alike, as in CUDA_R_8F_E4M3. */
static void print_narrow_type(FILE *out, const struct shape *shape)
{
	struct value type = input_named(shape, "atype", strlen("atype"));
	if (type.kind == VALUE_TEXT && strstr(type.text, "_R_8F_"))
		fputs(", FP8", out);
	else if (type.kind == VALUE_TEXT && strstr(type.text, "_R_4F_"))
		fputs(", FP4", out);
}

static char *filled_in(const char *words, const struct shape *shape)
{
	static const char *const batch_counts[] = {"batchcount", "batch_count", "batchsize",
						   "batch_size", "group_size",	"howmany"};
	struct memstream text;
	FILE *out = memstream_open(&text);
	bool is_whole = true;
	for (; *words; words++) {
		size_t length = *words == '{' ? strcspn(words + 1, "}") : 0;
		if (length == 0) {
			fputc(*words, out);
			continue;
		}
		is_whole &= print_input(out, shape, words + 1, length);
		words += length + 1;
	}
	print_narrow_type(out, shape);
	for (size_t i = 0; i < COUNT(batch_counts); i++)
		if (integer_named(shape, batch_counts[i], strlen(batch_counts[i])) > 1)
			fprintf(out, ", batch of %" PRId64,
				integer_named(shape, batch_counts[i], strlen(batch_counts[i])));
	char *result = memstream_close(&text);
	if (is_whole)
		return result;
	free(result);
	return NULL;
}

static char *name_in_lower_case(const struct shape *shape)
{
	char *name = format_text("%s", shape->routine->name);
	for (char *letter = name; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return name;
}

bool shape_is_trivial(const struct shape *shape)
{
	const double most_flops = 8; /* NumPy tests its BLAS with a dot product of 2 */
	bool is_trivial = shape->calls == 1 && shape->flops > 0 && shape->flops <= most_flops;
	char *name = name_in_lower_case(shape);
	for (const struct plain_operation *each = catalog_operations; each->name; each++)
		is_trivial |=
			each->auxiliary && matches_any_glob(catalog_text(each->functions), name);
	free(name);
	return is_trivial && !shape->routine->is_gpu;
}

char *shape_in_plain_words(const struct shape *shape)
{
	if (shape->routine->catalog && (shape->routine->catalog->flags & CATALOG_POLLS))
		return format_text("polling");
	if (shape->args_dropped && !shape->routine->kernel)
		return format_text("many shapes");
	char *name = name_in_lower_case(shape);
	char *words = NULL;
	/* As in cublasGemmEx_bufferSize or hipblasLtMatmulAlgoGetHeuristic, which compute nothing.
	 */
	bool computes = !shape->is_query && !strstr(name, "buffersize") && !strstr(name, "algo");
	for (const struct plain_operation *each = catalog_operations;
	     computes && each->name && !words; each++)
		if (matches_any_glob(catalog_text(each->functions), name))
			words = filled_in(catalog_text(each->name), shape);
	free(name);
	if (words)
		return words;
	if (shape->is_query)
		return format_text("workspace query");
	struct memstream arguments;
	const struct field *kernel = shape->routine->kernel;
	const char *kernel_name =
		kernel ? field_value(shape->routine, kernel, shape->inputs).text : NULL;
	if (kernel_name)
		return format_text("%s", kernel_name);
	print_shape_arguments(memstream_open(&arguments), shape->routine, shape->inputs,
			      shape->varying);
	return memstream_close(&arguments);
}
