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

static unsigned scan_part(const struct part *part, const struct scan_rule *rule, unsigned type,
			  const char *array)
{
	bool is_single = type == CATALOG_F32 || type == CATALOG_C32;
	bool is_complex = catalog_type_is_complex(type);
	int64_t real_size = is_single ? sizeof(float) : sizeof(double);
	int64_t size = is_complex ? 2 * real_size : real_size;
	int64_t step = part->row_step * size;
	unsigned found = 0;
	for (int64_t j = 0; j < part->columns && !(found & FOUND_NAN); j++) {
		int64_t first = larger(0, j - part->above);
		int64_t end = smaller(part->rows, j + part->below + 1);
		if (first >= end)
			continue;
		int64_t start = rule->storage == SCAN_PACKED ? packed_column_start(part, j)
							     : part->origin + j * part->column_step;
		found |= scan_reals(array + (start * size + first * step), end - first, step,
				    is_single);
		/* In a triangle, the diagonal is at one end of the column. */
		if (rule->real_diagonal && first == j)
			first++;
		else if (rule->real_diagonal)
			end--;
		if (is_complex)
			found |= scan_reals(array + (start * size + first * step + real_size),
					    end - first, step, is_single);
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
			      .above = part->below};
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
	return true;
}

unsigned scan_array(const struct catalog_function *function, const struct scan_rule *rule,
		    const double *numbers, const char *array)
{
	struct part part;
	if (!locate(rule, numbers, is_row_major(function, numbers), &part))
		return FOUND_UNKNOWN;
	if (part.rows <= 0 || part.columns <= 0)
		return 0;
	if ((uintptr_t)array < LOWEST_ADDRESS)
		return FOUND_UNKNOWN;
	return scan_part(&part, rule, catalog_args_of(function)[rule->arg].type, array);
}
