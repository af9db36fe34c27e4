#include "bench/job/transform_line.h"

#include "bench/base/fill.h"
#include "common/base/prefix.h"

#include <math.h>

static bool take_integer(const char **text, int64_t *integer)
{
	struct span digits = {*text, strspn(*text, "-0123456789")};
	*text += digits.length;
	return span_to_integer(digits, integer);
}

static bool take_dimensions(const char **text, const char *separator, bool has_strides,
			    struct dimensions *dimensions)
{
	dimensions->count = 0;
	do {
		if (dimensions->count == TRANSFORM_MOST_DIMENSIONS)
			return false;
		struct dimension *each = &dimensions->each[dimensions->count++];
		if (!take_integer(text, &each->n) || each->n < 1)
			return false;
		for (int side = 0; has_strides && side < TRANSFORM_SIDES; side++)
			if (!skip_prefix(text, ":") || !take_integer(text, &each->strides[side]))
				return false;
	} while (skip_prefix(text, separator));
	return true;
}

static bool read_layout(struct transform *transform, const char *text, int64_t howmany,
			struct problem *problem)
{
	if (strcmp(text, CONTIGUOUS_LAYOUT) == 0) {
		transform_make_contiguous(transform, howmany);
		return true;
	}
	struct dimensions sizes = transform->sizes;
	transform->is_split = skip_prefix(&text, SPLIT_LAYOUT_PREFIX);
	if (!take_dimensions(&text, "x", true, &transform->sizes) ||
	    (skip_prefix(&text, "*") && !take_dimensions(&text, "x", true, &transform->batch)) ||
	    *text || (transform->is_split && transform->kind == TRANSFORM_R2R))
		return FAIL(problem, "--layout: expected " CONTIGUOUS_LAYOUT
				     ", or lengths with their strides as in 8:4:4x4:1:1*3:32:32");
	bool agrees = sizes.count == transform->sizes.count &&
		      dimensions_product(&transform->batch) == howmany;
	for (int i = 0; agrees && i < sizes.count; i++)
		agrees = sizes.each[i].n == transform->sizes.each[i].n;
	return agrees || FAIL(problem, "--layout has other sizes than --n and --howmany; change it "
				       "too, or give --layout " CONTIGUOUS_LAYOUT);
}

bool transform_read(struct transform *transform, const struct call_draft *line,
		    struct problem *problem)
{
	const struct routine *routine = line->function->routine;
	const char *lengths = routine_input(routine, line->inputs, "n").text;
	const char *layout = routine_input(routine, line->inputs, "layout").text;
	int64_t howmany = routine_input(routine, line->inputs, "howmany").integer;
	double points = list_product(lengths);
	if (!take_dimensions(&lengths, ",", false, &transform->sizes) || *lengths || isnan(points))
		return FAIL(problem, "--n: expected up to %d lengths from 1, as in 64,64",
			    TRANSFORM_MOST_DIMENSIONS);
	if (howmany < 1)
		return FAIL(problem, "--howmany: expected a number from 1");
	return check_element_count("an array", points * (double)howmany, problem) &&
	       read_layout(transform, layout, howmany, problem);
}

struct reach transform_reach(const struct transform *transform, enum transform_side side,
			     int64_t unit)
{
	struct reach reach = {0, (double)unit};
	for (int i = 0; i < transform->sizes.count + transform->batch.count; i++) {
		int loop = i - transform->sizes.count;
		const struct dimension *each =
			loop < 0 ? &transform->sizes.each[i] : &transform->batch.each[loop];
		int64_t length = loop < 0 ? transform_length(transform, side, i) : each->n;
		double distance = (double)(length - 1) * (double)each->strides[side] * (double)unit;
		reach.below += fmax(-distance, 0);
		reach.above += fmax(distance, 0);
	}
	return reach;
}
