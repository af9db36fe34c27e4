#include "features/operands/element_scan.h"

#include "common/call/operand_file.h"
#include "record/argument_layout.h"
#include "record/load_args.h"

#include <math.h>

/* A count this large cannot be real, and sums of smaller counts cannot overflow. */
#define MOST_ELEMENTS 0x1p48

/* Element (i, j) lies at origin + i*row_step + j*column_step, unless it is packed. */
struct part {
	int64_t rows;
	int64_t columns;
	int64_t below;
	int64_t above;
	int64_t origin;
	int64_t row_step;
	int64_t column_step;
	enum place_layout layout;
	bool is_transposed; /* from the caller's matrix, so that its columns are contiguous */
};

static unsigned classify(uint64_t magnitude, uint64_t infinity)
{
	return magnitude < infinity ? 0 : magnitude == infinity ? FOUND_INF : FOUND_NAN;
}

unsigned scan_f32_bits(uint32_t bits)
{
	return classify(bits & INT32_MAX, 0x7f800000);
}

unsigned scan_f64_bits(uint64_t bits)
{
	return classify(bits & INT64_MAX, 0x7ff0000000000000);
}

static unsigned scan_reals(const char *real, int64_t count, int64_t byte_step, bool is_single)
{
	unsigned found = 0;
	for (int64_t i = 0; i < count; i++) {
		unsigned kind = is_single ? scan_f32_bits(READ_AS(uint32_t, real + i * byte_step))
					  : scan_f64_bits(READ_AS(uint64_t, real + i * byte_step));
		if (__builtin_expect(kind, 0))
			found |= kind;
	}
	return found;
}

static int64_t larger(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static int64_t smaller(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static int64_t packed_column_start(const struct part *part, int64_t column)
{
	return part->above > part->below ? column * (column + 1) / 2
					 : column * part->rows - column * (column + 1) / 2;
}

static unsigned gravest(unsigned found)
{
	return found & FOUND_NAN ? FOUND_NAN : found & FOUND_INF;
}

static int64_t element_size(unsigned type)
{
	return npy_type_of(type).size;
}

static int64_t offset_of(const struct part *part, const struct scan_rule *rule, int64_t row,
			 int64_t column)
{
	int64_t start = rule->storage == SCAN_PACKED ? packed_column_start(part, column)
						     : part->origin + column * part->column_step;
	return start + row * part->row_step;
}

/* Scans the rows from `first` to before `end`. */
static unsigned scan_column(const struct part *part, const struct scan_rule *rule, unsigned type,
			    const char *array, int64_t column, int64_t first, int64_t end)
{
	bool is_single = type == CATALOG_F32 || type == CATALOG_C32;
	int64_t size = element_size(type);
	int64_t step = part->row_step * size;
	const char *start = array + offset_of(part, rule, first, column) * size;
	unsigned found = scan_reals(start, end - first, step, is_single);
	if (!catalog_type_is_complex(type))
		return found;
	/* In a triangle, the diagonal is at one end of the column. */
	if (rule->real_diagonal && first == column) {
		start += step;
		first++;
	} else if (rule->real_diagonal && end - 1 == column) {
		end--;
	}
	return found | scan_reals(start + size / 2, end - first, step, is_single);
}

static struct nan_place place_at(const struct part *part, const struct scan_rule *rule, int64_t row,
				 int64_t column)
{
	bool swaps = part->is_transposed;
	return (struct nan_place){.layout = part->layout,
				  .row = (uint64_t)(swaps ? column : row),
				  .column = (uint64_t)(swaps ? row : column),
				  .rows = (uint64_t)(swaps ? part->columns : part->rows),
				  .columns = (uint64_t)(swaps ? part->rows : part->columns),
				  .offset = (uint64_t)offset_of(part, rule, row, column)};
}

static unsigned scan_part(const struct part *part, const struct scan_rule *rule, unsigned type,
			  const char *array, struct nan_place *place)
{
	unsigned found = 0;
	for (int64_t j = 0; j < part->columns && found != FOUND_NAN; j++) {
		int64_t first = larger(0, j - part->above);
		int64_t end = smaller(part->rows, j + part->below + 1);
		unsigned kind =
			first < end ? gravest(scan_column(part, rule, type, array, j, first, end))
				    : 0;
		if (kind <= found)
			continue;
		found = kind;
		while (first + 1 < end &&
		       !(scan_column(part, rule, type, array, j, first, first + 1) & kind))
			first++;
		*place = place_at(part, rule, first, j);
	}
	return found;
}

static bool evaluate(catalog_expression expression, const double *numbers, int64_t *value)
{
	if (expression == CATALOG_NO_EXPRESSION)
		return true;
	double number = catalog_evaluate(expression, numbers);
	if (!(fabs(number) < MOST_ELEMENTS))
		return false;
	*value = (int64_t)number;
	return true;
}

static void transpose(struct part *part)
{
	*part = (struct part){.rows = part->columns,
			      .columns = part->rows,
			      .below = part->above,
			      .above = part->below,
			      .is_transposed = true};
}

static bool locate(const struct scan_rule *rule, const double *numbers, bool row_major,
		   struct part *part)
{
	int64_t step = 0;
	int64_t stored_below = 0;
	int64_t stored_above = 0;
	*part = (struct part){.below = (int64_t)MOST_ELEMENTS, .above = (int64_t)MOST_ELEMENTS};
	if (!evaluate(rule->rows, numbers, &part->rows) ||
	    !evaluate(rule->columns, numbers, &part->columns) ||
	    !evaluate(rule->step, numbers, &step) ||
	    !evaluate(rule->below, numbers, &part->below) ||
	    !evaluate(rule->above, numbers, &part->above) ||
	    !evaluate(rule->stored_below, numbers, &stored_below) ||
	    !evaluate(rule->stored_above, numbers, &stored_above))
		return false;

	if (rule->storage == SCAN_VECTOR) {
		part->origin = step < 0 ? (1 - part->rows) * step : 0;
		part->row_step = step;
	} else if (rule->storage == SCAN_BAND_ARRAY && row_major) {
		part->origin = stored_above * step;
		part->row_step = step;
		part->column_step = 1 - step;
	} else {
		bool is_band = rule->storage == SCAN_BAND || rule->storage == SCAN_BAND_ARRAY;
		if (row_major)
			transpose(part);
		part->origin = row_major ? stored_below : stored_above;
		part->row_step = 1;
		part->column_step = is_band ? step - 1 : step;
	}
	part->layout = rule->storage == SCAN_VECTOR ? PLACE_IN_VECTOR
		       : row_major		    ? PLACE_IN_ROW_MAJOR
						    : PLACE_IN_COLUMN_MAJOR;
	return true;
}

unsigned scan_array(const struct catalog_function *function, const struct scan_rule *rule,
		    const double *numbers, const char *array, struct nan_place *place)
{
	const struct catalog_arg *arg = &catalog_args_of(function)[rule->arg];
	struct part part;
	int64_t members = 1;
	int64_t stride = 0;
	if (!locate(rule, numbers, is_row_major(function, numbers), &part) ||
	    !evaluate(rule->members, numbers, &members) ||
	    !evaluate(rule->stride, numbers, &stride))
		return FOUND_UNKNOWN;
	if (part.rows <= 0 || part.columns <= 0)
		return 0;
	if ((uintptr_t)array < LOWEST_ADDRESS || stride < 0)
		return FOUND_UNKNOWN;
	unsigned found = 0;
	for (int64_t i = 0; i < members && found != FOUND_NAN; i++) {
		const char *member = arg->grouping == CATALOG_PER_MEMBER
					     ? READ_AS(const char *, array + i * sizeof member)
					     : array + i * stride * element_size(arg->type);
		if ((uintptr_t)member < LOWEST_ADDRESS)
			return found | FOUND_UNKNOWN;
		struct nan_place within = {0};
		unsigned kind = scan_part(&part, rule, arg->type, member, &within);
		if (kind <= found)
			continue;
		found = kind;
		*place = within;
		place->member = rule->members == CATALOG_NO_EXPRESSION ? 0 : (uint64_t)i + 1;
	}
	return found;
}
