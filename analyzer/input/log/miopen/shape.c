#include "input/log/miopen/shape.h"

#include "common/base/count.h"
#include "common/base/hash.h"
#include "input/log/parse/scan.h"

#include <string.h>

static bool is_among(char c, const char *set)
{
	while (*set && *set != c)
		set++;
	return *set != '\0';
}

const char *miopen_read_numbers(const char *text, const char *separators,
				struct miopen_numbers *numbers)
{
	numbers->count = 0;
	for (const char *next = text; numbers->count < MIOPEN_MOST_NUMBERS; numbers->count++) {
		struct span digits = {next, count_digits(next)};
		if (!span_to_integer(digits, &numbers->items[numbers->count]))
			break;
		text = next + digits.length;
		for (next = text; is_among(*next, separators);)
			next++;
	}
	return text;
}

void miopen_set(struct call_draft *draft, const char *name, int64_t number)
{
	draft_set(draft, draft_field(draft, name), integer_value(number));
}

void miopen_set_layout(struct call_draft *draft, const char *name, const char *letters)
{
	char enumerator[32] = MIOPEN_LAYOUT_PREFIX;
	strncat(enumerator, letters, sizeof enumerator - sizeof MIOPEN_LAYOUT_PREFIX);
	draft_set(draft, draft_field(draft, name), text_value(enumerator));
}

void miopen_set_spatial(struct call_draft *draft, const char *prefix, const int64_t *numbers,
			size_t count, int64_t flat)
{
	for (size_t i = 0; i < 3 && (count == 2 || count == 3); i++) {
		char name[32];
		memcpy(stpcpy(name, prefix), (char[]){'_', "dhw"[i], '\0'}, sizeof "_d");
		miopen_set(draft, name, i + count < 3 ? flat : numbers[i + count - 3]);
	}
}

static void set_axes(struct call_draft *draft, const char *const *fields,
		     const struct miopen_numbers *numbers)
{
	if (numbers->count == 0 || numbers->count > MIOPEN_AXES)
		return;
	for (size_t axis = 0, next = 0; axis < MIOPEN_AXES; axis++) {
		bool is_given = next < numbers->count &&
				(axis != MIOPEN_DEPTH_AXIS || numbers->count == MIOPEN_AXES);
		miopen_set(draft, fields[axis], is_given ? numbers->items[next++] : 1);
	}
}

void miopen_set_input(struct call_draft *draft, const struct miopen_tensor *tensor)
{
	if (tensor->lengths.count <= MIOPEN_AXES)
		miopen_set(draft, "spatial_dim", tensor->lengths.count == MIOPEN_AXES ? 3 : 2);
	set_axes(draft, miopen_length_fields, &tensor->lengths);
	set_axes(draft, miopen_stride_fields, &tensor->strides);
}

int64_t miopen_get(const struct call_draft *draft, const char *name)
{
	return routine_input(draft->function->routine, draft->inputs, name).integer;
}

const char *miopen_plain_layout(size_t rank)
{
	return rank == MIOPEN_AXES ? "NCDHW" : "NCHW";
}

static bool is_outer(const struct miopen_tensor *tensor, size_t a, size_t b)
{
	const int64_t *strides = tensor->strides.items;
	const int64_t *lengths = tensor->lengths.items;
	if (strides[a] != strides[b])
		return strides[a] > strides[b];
	return lengths[a] != lengths[b] ? lengths[a] > lengths[b] : a < b;
}

bool miopen_layout_of(const struct miopen_tensor *tensor, char letters[MIOPEN_AXES + 1])
{
	size_t rank = tensor->strides.count;
	if (rank == 0 || rank > MIOPEN_AXES || rank != tensor->lengths.count)
		return false;
	const char *plain = miopen_plain_layout(rank);
	memcpy(letters, plain, strlen(plain) + 1);
	for (size_t axis = 0; axis < rank; axis++) {
		size_t place = 0;
		for (size_t other = 0; other < rank; other++)
			place += is_outer(tensor, other, axis);
		letters[place] = plain[axis];
	}
	return true;
}

bool miopen_pack(struct miopen_tensor *tensor, const char *letters)
{
	size_t rank = tensor->lengths.count;
	const char *plain = miopen_plain_layout(rank);
	if (rank != strlen(plain) || rank != strlen(letters) || strspn(plain, letters) != rank)
		return false;
	int64_t stride = 1;
	for (size_t place = rank; place-- > 0;) {
		size_t axis = strchr(plain, letters[place]) - plain;
		tensor->strides.items[axis] = stride;
		if (__builtin_mul_overflow(stride, tensor->lengths.items[axis], &stride))
			return false;
	}
	tensor->strides.count = rank;
	return true;
}

/* The key leaves out whatever may differ between a block and its command. A block may lack the type
 * and the layouts. Some releases log a transposed convolution's -k wrongly, swap a pooling's
 * strides, or leave out a 5-D activation's last length. */
uint64_t miopen_shape_key(const struct miopen_function *function, const struct call_draft *draft)
{
	static const char *const fields[] = {
		"fil_d", "fil_h", "fil_w",	"win_d",      "win_h",	 "win_w",    "pad_d",
		"pad_h", "pad_w", "dilation_h", "dilation_w", "bn_mode", "algorithm"};

	uint64_t key = hash_word(function->direction, (uintptr_t)function->operation);
	for (size_t i = 0; i < COUNT(fields); i++)
		key = hash_word(key, miopen_get(draft, fields[i]));
	size_t skipped = MIOPEN_AXES;
	if (!function->operation->has_3d_form)
		skipped =
			miopen_get(draft, "spatial_dim") == 3 ? MIOPEN_AXES - 1 : MIOPEN_DEPTH_AXIS;
	for (size_t axis = 0; axis < MIOPEN_AXES; axis++)
		if (axis != skipped)
			key = hash_word(key, miopen_get(draft, miopen_length_fields[axis]));
	key = hash_word(key, (uint64_t)miopen_get(draft, "stride_h") +
				     (uint64_t)miopen_get(draft, "stride_w"));
	return hash_word(key, miopen_is_transposed(draft) ? 0 : miopen_get(draft, "k"));
}

bool miopen_is_transposed(const struct call_draft *draft)
{
	struct value mode = routine_input(draft->function->routine, draft->inputs, "mode");
	return mode.kind == VALUE_TEXT && strcmp(mode.text, "miopenTranspose") == 0;
}
