#include "input/log/amd/rocfft_plan.h"

#include "common/base/intern.h"
#include "common/base/memstream.h"
#include "input/log/parse/named_call.h"
#include "input/log/parse/parse_cache.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

const char *const rocfft_transforms[] = {"complex_forward", "complex_inverse", "real_forward",
					 "real_inverse", NULL};
const char *const rocfft_precisions[] = {"single", "double", "half", NULL};
const char *const rocfft_placements[] = {"inplace", "notinplace", NULL};
const char *const rocfft_arrays[] = {
	"complex_interleaved", "complex_planar", "real", "hermitian_interleaved",
	"hermitian_planar",    "unset",		 NULL};

static const struct side_names {
	const char *array, *strides, *distance, *offsets;
} side_names[] = {{"itype", "istride", "idist", "ioffset"},
		  {"otype", "ostride", "odist", "ooffset"}};

bool rocfft_read_choice(struct span word, const char *const *names, int64_t *value)
{
	int64_t number = -1;
	bool is_number = span_to_integer(word, &number);
	for (int64_t i = 0; names[i]; i++) {
		if (is_number ? number == i : span_is(word, names[i])) {
			*value = i;
			return true;
		}
	}
	return false;
}

bool rocfft_append(struct rocfft_numbers *numbers, struct span word)
{
	int64_t number;
	if (numbers->count == ROCFFT_MOST_DIMENSIONS || !span_to_integer(word, &number) ||
	    number < 0)
		return false;
	numbers->items[numbers->count++] = number;
	return true;
}

/* Fills in the default layout, as the library and its client both do. Strides that are given are
 * those of the fastest dimensions. For a transform in place, a real row is padded to the size of
 * the complex one. */
static bool fill_side(const struct rocfft_plan *plan, size_t index, struct rocfft_side *side)
{
	size_t rank = plan->lengths.count;
	bool is_real = plan->transform == (index == 0 ? ROCFFT_REAL_FORWARD : ROCFFT_REAL_INVERSE);
	bool is_hermitian = plan->transform >= ROCFFT_REAL_FORWARD && !is_real;
	struct rocfft_numbers given = side->strides;
	if (side->array == ROCFFT_UNSET)
		side->array = is_real	     ? ROCFFT_REAL
			      : is_hermitian ? ROCFFT_HERMITIAN
					     : ROCFFT_INTERLEAVED;
	side->strides.count = rank;
	side->offsets.count = 2;
	int64_t extent = 1;
	int64_t widest = 0;
	for (size_t i = rank; i-- > 0;) {
		int64_t length = plan->lengths.items[i];
		bool is_padded = is_real && plan->placement == 0;
		if (i == rank - 1 && (is_hermitian || is_padded) &&
		    __builtin_mul_overflow(length / 2 + 1, 1 + is_padded, &length))
			return false;
		side->strides.items[i] = given.count > 0 ? given.items[--given.count] : extent;
		if (__builtin_mul_overflow(side->strides.items[i], length, &extent))
			return false;
		widest = extent > widest ? extent : widest;
	}
	side->distance = side->distance ? side->distance : widest;
	return true;
}

static void print_numbers(FILE *out, char separator, const struct rocfft_numbers *numbers)
{
	for (size_t i = 0; i < numbers->count; i++)
		fprintf(out, "%c%" PRId64, separator, numbers->items[i]);
}

static void append_dimension(struct rocfft_plan *to, const struct rocfft_plan *from, size_t index)
{
	to->lengths.items[to->lengths.count++] = from->lengths.items[index];
	for (size_t i = 0; i < 2; i++) {
		struct rocfft_numbers *strides = &to->sides[i].strides;
		strides->items[strides->count++] = from->sides[i].strides.items[index];
	}
}

/* rocFFT sorts the dimensions by their strides, if the input and the output agree on the order, and
 * drops those of length 1. Its bench layer shows the result, and its trace does not. A real
 * transform's fastest dimension stays. */
static struct rocfft_plan sorted(const struct rocfft_plan *plan)
{
	size_t rank = plan->lengths.count;
	size_t movable = rank - (plan->transform >= ROCFFT_REAL_FORWARD);
	const int64_t *in = plan->sides[0].strides.items;
	const int64_t *out = plan->sides[1].strides.items;
	size_t order[ROCFFT_MOST_DIMENSIONS];
	size_t count = 0;
	for (size_t i = 0; i < movable; i++) {
		if (plan->lengths.items[i] == 1)
			continue;
		size_t place = count++;
		for (; place > 0 && in[order[place - 1]] < in[i]; place--)
			order[place] = order[place - 1];
		order[place] = i;
	}
	struct rocfft_plan result = *plan;
	result.lengths.count = result.sides[0].strides.count = result.sides[1].strides.count = 0;
	for (size_t i = 0; i < count; i++) {
		if (i > 0 && out[order[i - 1]] < out[order[i]])
			return *plan;
		append_dimension(&result, plan, order[i]);
	}
	if (movable < rank || count == 0)
		append_dimension(&result, plan, rank - 1);
	return result;
}

/* In the order of the bench layer of ROCm 6. The client of ROCm 7 takes these flags too. */
static void print_flags(FILE *out, const struct rocfft_plan *plan)
{
	const struct rocfft_side *in = &plan->sides[0];
	const struct rocfft_side *to = &plan->sides[1];
	fputs(" --length", out);
	print_numbers(out, ' ', &plan->lengths);
	fprintf(out, " -b %" PRId64 "%s -t %" PRId64 " --precision %s", plan->batch,
		plan->placement ? " -o" : "", plan->transform, rocfft_precisions[plan->precision]);
	fprintf(out, " --itype %" PRId64 " --otype %" PRId64 " --istride", in->array, to->array);
	print_numbers(out, ' ', &in->strides);
	fputs(" --ostride", out);
	print_numbers(out, ' ', &to->strides);
	fprintf(out, " --idist %" PRId64 " --odist %" PRId64 " --ioffset", in->distance,
		to->distance);
	print_numbers(out, ' ', &in->offsets);
	fputs(" --ooffset", out);
	print_numbers(out, ' ', &to->offsets);
}

static const char *command_of(const struct rocfft_plan *plan)
{
	struct memstream printed;
	FILE *out = memstream_open(&printed);
	fputs(ROCFFT_BENCH, out);
	if (plan->token) {
		fprintf(out, " --token %s_len", rocfft_transforms[plan->transform]);
		print_numbers(out, '_', &plan->lengths);
		fprintf(out, "_%s", plan->token);
	} else {
		struct rocfft_plan in_order = sorted(plan);
		print_flags(out, &in_order);
	}
	if (plan->scale)
		fprintf(out, " --scalefactor %s", plan->scale);
	if (plan->options)
		fprintf(out, " %s", plan->options);
	char *text = memstream_close(&printed);
	const char *command = intern_text(text);
	free(text);
	return command;
}

static bool differ(const struct rocfft_numbers *a, const struct rocfft_numbers *b)
{
	return memcmp(a->items, b->items, a->count * sizeof *a->items) != 0;
}

/* Adds only the values that are not the default, which keeps the usual row short. */
static void add_side(struct named_call *call, const struct rocfft_plan *plan, size_t index)
{
	const struct side_names *names = &side_names[index];
	const struct rocfft_side *side = &plan->sides[index];
	struct rocfft_side usual = {.array = ROCFFT_UNSET};
	fill_side(plan, index, &usual);
	if (side->array != usual.array)
		named_call_add(call, span_of(names->array), text_value(rocfft_arrays[side->array]));
	if (differ(&side->strides, &usual.strides))
		named_call_add_list(call, span_of(names->strides), side->strides.items,
				    side->strides.count);
	if (side->distance != usual.distance)
		named_call_add(call, span_of(names->distance), integer_value(side->distance));
	if (differ(&side->offsets, &usual.offsets))
		named_call_add_list(call, span_of(names->offsets), side->offsets.items,
				    side->offsets.count);
}

/* 5 N log2 N, or half that for real data. rocfft-bench uses the same convention. */
static double count_flops(const struct rocfft_plan *plan)
{
	double points = 1;
	for (size_t i = 0; i < plan->lengths.count; i++)
		points *= (double)plan->lengths.items[i];
	double factor = plan->transform >= ROCFFT_REAL_FORWARD ? 2.5 : 5;
	return points > 0 ? (double)plan->batch * factor * points * log2(points) : 0;
}

static const struct rocfft_execution *new_execution(struct log *log, struct rocfft_plan plan)
{
	if (plan.lengths.count == 0 || !fill_side(&plan, 0, &plan.sides[0]) ||
	    !fill_side(&plan, 1, &plan.sides[1]))
		return NULL;
	struct named_call call = {0};
	named_call_start(&call, log, span_of("rocfft_execute"), "rocfft");
	named_call_add_list(&call, span_of("n"), plan.lengths.items, plan.lengths.count);
	named_call_add(&call, span_of("howmany"), integer_value(plan.batch));
	named_call_add(&call, span_of("transform"), text_value(rocfft_transforms[plan.transform]));
	named_call_add(&call, span_of("precision"), text_value(rocfft_precisions[plan.precision]));
	named_call_add(&call, span_of("placement"), text_value(rocfft_placements[plan.placement]));
	add_side(&call, &plan, 0);
	add_side(&call, &plan, 1);
	if (plan.scale)
		named_call_add_text(&call, span_of("scale"), span_of(plan.scale));
	call.flops = count_flops(&plan);
	struct rocfft_execution execution = {*named_call_finish(&call), command_of(&plan),
					     plan.left_out};
	return intern(&execution, sizeof execution);
}

/* A plan's texts are interned and the struct has no padding, so its bytes serve as the cache
 * key. */
const struct rocfft_execution *rocfft_execution_of(struct log *log, struct rocfft_plan plan)
{
	static struct hash_table cache;

	struct span bytes = {(const char *)&plan, sizeof plan};
	const void *execution;
	if (!parse_cache_find(&cache, bytes, (void *)&execution, sizeof execution)) {
		execution = new_execution(log, plan);
		parse_cache_add(&cache, bytes, (const void *)&execution, sizeof execution);
	}
	return execution;
}
