#include "features/fft/attributes.h"

#include "features/state/objects.h"
#include "writer/texts.h"

#define LONGEST_TEXT 256

/* This runs inside the program's call, where printf is not safe. A text that is too long keeps its
 * full length, which marks it as cut. */
struct text_buffer {
	size_t length;
	char bytes[LONGEST_TEXT];
};

static void add_text(struct text_buffer *buffer, const char *text)
{
	for (; *text; text++, buffer->length++)
		if (buffer->length < LONGEST_TEXT)
			buffer->bytes[buffer->length] = *text;
}

static void add_integer(struct text_buffer *buffer, const char *before, int64_t integer)
{
	char digits[sizeof "-9223372036854775808"] = "";
	char *first = digits + sizeof digits - 1;
	uint64_t size = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
	do {
		*--first = (char)('0' + size % 10);
		size /= 10;
	} while (size > 0);
	if (integer < 0)
		*--first = '-';
	add_text(buffer, before);
	add_text(buffer, first);
}

static void add_dimensions(struct text_buffer *buffer, const char *before,
			   const struct dimensions *dimensions)
{
	for (int i = 0; i < dimensions->count; i++) {
		add_integer(buffer, i == 0 ? before : "x", dimensions->each[i].n);
		add_integer(buffer, ":", dimensions->each[i].strides[TRANSFORM_INPUT]);
		add_integer(buffer, ":", dimensions->each[i].strides[TRANSFORM_OUTPUT]);
	}
}

/* The notation is that of FFTW's own benchmark, and of MKL's log. */
static void add_layout(struct text_buffer *buffer, const struct transform *transform)
{
	if (transform_is_contiguous(transform)) {
		add_text(buffer, CONTIGUOUS_LAYOUT);
		return;
	}
	add_dimensions(buffer, transform->is_split ? SPLIT_LAYOUT_PREFIX : "", &transform->sizes);
	add_dimensions(buffer, "*", &transform->batch);
}

static bool add_r2r_kinds(struct text_buffer *buffer, const struct transform *transform)
{
	if (transform->kind != TRANSFORM_R2R) {
		add_text(buffer, NO_R2R_KINDS);
		return true;
	}
	for (int i = 0; i < transform->sizes.count; i++) {
		if ((unsigned)transform->r2r_kinds[i] >= R2R_KIND_COUNT)
			return false;
		add_text(buffer, i == 0 ? "" : ",");
		add_text(buffer, r2r_kind_names[transform->r2r_kinds[i]]);
	}
	return true;
}

struct rule_value transform_attribute(const struct transform *transform,
				      enum fft_attribute attribute)
{
	struct text_buffer buffer = {0};
	switch (attribute) {
	case FFT_HOWMANY:
		return KNOWN_VALUE(dimensions_product(&transform->batch));
	case FFT_KIND:
		return KNOWN_VALUE(transform->kind);
	case FFT_INPLACE:
		return KNOWN_VALUE(transform->is_in_place);
	case FFT_N:
		for (int i = 0; i < transform->sizes.count; i++)
			add_integer(&buffer, i == 0 ? "" : ",", transform->sizes.each[i].n);
		break;
	case FFT_R2R:
		if (!add_r2r_kinds(&buffer, transform))
			return UNKNOWN_VALUE;
		break;
	default:
		add_layout(&buffer, transform);
	}
	const struct text *text =
		buffer.length <= LONGEST_TEXT ? text_keep(buffer.bytes, buffer.length) : NULL;
	return text ? KNOWN_VALUE((uintptr_t)text) : UNKNOWN_VALUE;
}

void keep_attribute(uint64_t object, enum fft_attribute attribute, struct rule_value value)
{
	object_set(object, attribute, value.known ? &value.number : NULL);
}
