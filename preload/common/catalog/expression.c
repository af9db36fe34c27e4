#include <float.h>
#include <math.h>

#include "common/catalog/catalog.h"
#include "common/catalog/tables.h"

/* Stands in for trunc, which is in libm. From 2^53 on, every double is whole. */
static double whole_part(double value)
{
	return value > -0x1p53 && value < 0x1p53 ? (double)(int64_t)value : value;
}

/* Stands in for log2, which is in libm too. Each squaring gives a bit of the fraction. */
static double binary_logarithm(double value)
{
	if (!(value >= 1) || isinf(value))
		return NAN;
	double logarithm = 0;
	while (value >= 2) {
		value /= 2;
		logarithm++;
	}
	double bit = 1;
	for (int i = 0; i < DBL_MANT_DIG && value > 1; i++) {
		bit /= 2;
		value *= value;
		if (value >= 2) {
			value /= 2;
			logarithm += bit;
		}
	}
	return logarithm;
}

static bool is_true(double value)
{
	return !isnan(value) && value != 0;
}

static double combine(enum catalog_operation operation, double left, double right)
{
	/* One known operand can settle these, whatever the other is. */
	if (operation == OP_OR && (is_true(left) || is_true(right)))
		return 1;
	if (operation == OP_AND && (left == 0 || right == 0))
		return 0;
	if (isnan(left) || isnan(right))
		return NAN;

	switch (operation) {
	case OP_ADD:
		return left + right;
	case OP_SUBTRACT:
		return left - right;
	case OP_MULTIPLY:
		return left * right;
	case OP_DIVIDE:
		return right == 0 ? NAN : left / right;
	case OP_QUOTIENT:
		return right == 0 ? NAN : whole_part(left / right);
	case OP_MIN:
		return left < right ? left : right;
	case OP_MAX:
		return left > right ? left : right;
	case OP_EQUAL:
		return left == right;
	case OP_LESS:
		return left < right;
	case OP_AND:
		return 1;
	case OP_OR:
		return 0;
	default:
		return NAN;
	}
}

static double choose(double condition, double if_true, double if_false)
{
	if (isnan(condition))
		return if_true == if_false ? if_true : NAN;
	return condition != 0 ? if_true : if_false;
}

/* The generator has checked that no expression overruns the stack at either end. */
double catalog_evaluate(catalog_expression expression, const double *values)
{
	double stack[CATALOG_STACK_DEPTH] = {NAN};
	size_t depth = 0;

	for (const uint8_t *code = catalog_code + expression; *code != OP_END; code++) {
		switch (*code) {
		case OP_NUMBER:
			stack[depth++] = catalog_constants[*++code];
			break;
		case OP_ARGUMENT:
			stack[depth++] = values[*++code];
			break;
		case OP_UNKNOWN:
			stack[depth++] = NAN;
			break;
		case OP_LOG2:
			stack[depth - 1] = binary_logarithm(stack[depth - 1]);
			break;
		case OP_CHOOSE:
			depth -= 2;
			stack[depth - 1] = choose(stack[depth - 1], stack[depth], stack[depth + 1]);
			break;
		default:
			depth--;
			stack[depth - 1] = combine(*code, stack[depth - 1], stack[depth]);
		}
	}
	return stack[0];
}

bool catalog_expression_reads(catalog_expression expression, unsigned argument)
{
	for (const uint8_t *code = catalog_code + expression; *code != OP_END; code++) {
		if (*code == OP_ARGUMENT && code[1] == argument)
			return true;
		code += *code == OP_ARGUMENT || *code == OP_NUMBER;
	}
	return false;
}
