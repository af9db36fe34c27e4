#include "input/log/intel/mkl_fft.h"

#include "common/base/count.h"

#include <ctype.h>
#include <math.h>

#define MOST_DIMENSIONS 7

static const struct {
	const char *name;
	const char *values[2]; /* the log has the first letter */
} letters[] = {
	{"precision", {"single", "double"}},
	{"domain", {"complex", "real"}},
	{"direction", {"forward", "backward"}},
	{"placement", {"in_place", "out_of_place"}},
};

/* A length, with the strides of the input and the output unless they are the default. */
struct dimension {
	int64_t length;
	int64_t strides[2];
	bool has_strides;
};

static bool take(struct span *text, char mark)
{
	bool found = text->length > 0 && *text->start == mark;
	*text = (struct span){text->start + found, text->length - found};
	return found;
}

static bool take_integer(struct span *text, int64_t *integer)
{
	struct span digits = {text->start, text->length > 0 && *text->start == '-'};
	while (digits.length < text->length && isdigit((uint8_t)text->start[digits.length]))
		digits.length++;
	*text = (struct span){text->start + digits.length, text->length - digits.length};
	return span_to_integer(digits, integer);
}

static bool take_dimension(struct span *text, struct dimension *dimension)
{
	if (!take_integer(text, &dimension->length) || dimension->length < 1)
		return false;
	dimension->has_strides = take(text, ':');
	return !dimension->has_strides ||
	       (take_integer(text, &dimension->strides[0]) && take(text, ':') &&
		take_integer(text, &dimension->strides[1]));
}

/* Releases that do not list the strides as settings have them only here. */
static void add_layout(struct named_call *call, const struct dimension *dimensions, size_t rank,
		       const struct dimension *batch)
{
	static const char *const strides_names[] = {"input_strides", "output_strides"};
	static const char *const distance_names[] = {"input_distance", "output_distance"};

	for (int side = 0; side < 2; side++) {
		/* MKL's lists start with the offset of the first element. */
		int64_t strides[1 + MOST_DIMENSIONS] = {0};
		size_t count = 0;
		for (; count < rank && dimensions[count].has_strides; count++)
			strides[1 + count] = dimensions[count].strides[side];
		if (count == rank)
			named_call_add_list(call, span_of(strides_names[side]), strides, 1 + rank);
	}
	for (int side = 0; side < 2 && batch->has_strides; side++)
		named_call_add(call, span_of(distance_names[side]),
			       integer_value(batch->strides[side]));
}

bool read_mkl_transform(struct named_call *call, struct span text)
{
	const char *choices[COUNT(letters)];
	for (size_t i = 0; i < COUNT(letters); i++) {
		bool is_first = take(&text, *letters[i].values[0]);
		if (!is_first && !take(&text, *letters[i].values[1]))
			return false;
		choices[i] = letters[i].values[!is_first];
	}
	bool is_split = take(&text, '/'); /* real and imaginary parts are in separate arrays */
	struct dimension dimensions[MOST_DIMENSIONS];
	struct dimension batch = {.length = 1};
	int64_t lengths[MOST_DIMENSIONS];
	size_t rank = 0;
	double points = 1;
	do {
		if (rank == MOST_DIMENSIONS || !take_dimension(&text, &dimensions[rank]))
			return false;
		lengths[rank] = dimensions[rank].length;
		points *= (double)lengths[rank++];
	} while (take(&text, 'x'));
	if ((take(&text, '*') && !take_dimension(&text, &batch)) || text.length > 0)
		return false;

	named_call_add_list(call, span_of("n"), lengths, rank);
	named_call_add(call, span_of("howmany"), integer_value(batch.length));
	for (size_t i = 0; i < COUNT(letters); i++)
		named_call_add(call, span_of(letters[i].name), text_value(choices[i]));
	if (is_split)
		named_call_add(call, span_of("storage"), text_value("split"));
	add_layout(call, dimensions, rank, &batch);
	/* The conventional operation count for a transform, whatever the algorithm. */
	bool is_real = *choices[1] == 'r';
	call->flops = (is_real ? 2.5 : 5) * points * log2(points) * (double)batch.length;
	return true;
}

static bool add_list(struct named_call *call, struct span name, struct span text)
{
	int64_t integers[1 + MOST_DIMENSIONS];
	size_t count = 0;
	if (!take(&text, '{'))
		return false;
	do {
		if (count == COUNT(integers) || !take_integer(&text, &integers[count++]))
			return false;
	} while (take(&text, ','));
	return span_is(text, "}") && named_call_add_list(call, name, integers, count);
}

void read_mkl_fft_setting(struct named_call *call, struct span text)
{
	const char *colon = memchr(text.start, ':', text.length);
	struct span name = {text.start, colon ? (size_t)(colon - text.start) : text.length};
	struct span value =
		colon ? (struct span){colon + 1, text.length - name.length - 1} : span_of("1");
	/* Leave out addresses and their alignment, which would split one shape into many rows.
	 * Leave out the thread limit too, as for every other MKL call. */
	if (span_is(name, "desc") || span_is(name, "tLim") || span_is(name, "unaligned_input") ||
	    span_is(name, "unaligned_output"))
		return;
	if (!add_list(call, name, value))
		named_call_add_text(call, name, value);
}
