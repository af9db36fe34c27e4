#include "bench/verify/residual.h"

#include "bench/verify/matrix.h"
#include "common/base/allocate.h"
#include "common/catalog/replay_rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* As verify.notes numbers them. */
enum equation {
	EQUATION_NONE,
	EQUATION_LU,
	EQUATION_QR,
	EQUATION_HERMITIAN_VECTORS,
	EQUATION_RIGHT_VECTORS,
	EQUATION_LEFT_VECTORS,
	EQUATION_SCHUR,
	EQUATION_LEFT_SINGULAR,
	EQUATION_RIGHT_SINGULAR,
	EQUATION_COUNT,
};

struct trial {
	const struct invocation *call;
	double numbers[CATALOG_MAX_ARGS];
	const char *arrays[EQUATION_COUNT]; /* the result that each equation is for, or NULL */
	size_t m;			    /* the rows and columns of the input, a */
	size_t n;
	double complex *x; /* random */
	double complex *left;
	double complex *right;
	double complex *spare;
};

static double number(const struct trial *trial, const char *name)
{
	int index = argument_index(trial->call, name);
	return index < 0 ? NAN : trial->numbers[index];
}

static size_t size(const struct trial *trial, const char *name)
{
	return (size_t)fmax(0, number(trial, name));
}

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

static const struct operand *array(const struct trial *trial, const char *name)
{
	int index = argument_index(trial->call, name);
	return index < 0 ? NULL : trial->call->operands[index];
}

static double complex element(const struct trial *trial, const char *name, size_t index)
{
	const struct operand *operand = array(trial, name);
	return operand && index < operand->count ? element_of(operand->data, operand->type, index)
						 : NAN;
}

static struct matrix output(const struct trial *trial, const char *name, size_t rows,
			    size_t columns, enum matrix_part part)
{
	const int lapack_row_major = 101;
	const struct operand *operand = array(trial, name);
	char leading[32];
	snprintf(leading, sizeof leading, "ld%s", name);
	size_t step = size(trial, leading);
	bool by_rows = number(trial, "matrix_layout") == lapack_row_major;
	return (struct matrix){operand->data, operand->type,	  operand->count,     rows,
			       columns,	      by_rows ? step : 1, by_rows ? 1 : step, .part = part};
}

static struct matrix input(const struct trial *trial, const char *name, enum matrix_part part)
{
	struct matrix matrix = output(trial, name, trial->m, trial->n, part);
	matrix.data = input_data(array(trial, name));
	return matrix;
}

/* The distance between the two sides of an equation, divided by their expected length. */
static double mismatch(const struct trial *trial, size_t count, double scale)
{
	double distance = vector_distance(trial->left, trial->right, count);
	return distance == 0 ? 0 : distance / scale;
}

static double worse(double a, double b)
{
	return isnan(a) || a > b ? a : b;
}

/* Q'Q = I */
static double orthonormality(const struct trial *trial, struct matrix q)
{
	multiply(q, trial->x, trial->spare);
	multiply(adjoint(q), trial->spare, trial->left);
	memcpy(trial->right, trial->x, q.columns * sizeof *trial->x);
	return mismatch(trial, q.columns, vector_length(trial->x, q.columns));
}

/* PA = LU */
static double lu(const struct trial *trial, const char *name)
{
	size_t k = smaller(trial->m, trial->n);
	struct matrix a = input(trial, name, PART_ALL);
	multiply(a, trial->x, trial->left);
	for (size_t i = 0; i < k; i++) {
		double pivot = creal(element(trial, "ipiv", i)) - 1;
		if (!(pivot >= 0 && pivot < (double)trial->m))
			return INFINITY;
		double complex moved = trial->left[i];
		trial->left[i] = trial->left[(size_t)pivot];
		trial->left[(size_t)pivot] = moved;
	}
	multiply(output(trial, name, k, trial->n, PART_UPPER), trial->x, trial->spare);
	multiply(output(trial, name, trial->m, k, PART_UNIT_LOWER), trial->spare, trial->right);
	return mismatch(trial, trial->m, matrix_gain(a) * vector_length(trial->x, trial->n));
}

/* AP = QR, where Q is a product of reflectors and so keeps lengths. */
static double qr(const struct trial *trial, const char *name)
{
	size_t m = trial->m;
	struct matrix a = input(trial, name, PART_ALL);
	struct matrix v = output(trial, name, m, trial->n, PART_UNIT_LOWER);
	memset(trial->spare, 0, trial->n * sizeof *trial->spare);
	for (size_t j = 0; j < trial->n; j++) {
		double place =
			array(trial, "jpvt") ? creal(element(trial, "jpvt", j)) - 1 : (double)j;
		if (!(place >= 0 && place < (double)trial->n))
			return INFINITY;
		trial->spare[(size_t)place] = trial->x[j];
	}
	multiply(a, trial->spare, trial->left);
	multiply(output(trial, name, m, trial->n, PART_UPPER), trial->x, trial->right);
	double stretch = fabs(vector_length(trial->right, m) - vector_length(trial->left, m));
	for (size_t j = smaller(m, trial->n); j-- > 0;) {
		double complex projection = 0;
		for (size_t i = j; i < m; i++)
			projection += conj(matrix_at(&v, i, j)) * trial->right[i];
		projection *= element(trial, "tau", j);
		for (size_t i = j; i < m; i++)
			trial->right[i] -= projection * matrix_at(&v, i, j);
	}
	double scale = matrix_gain(a) * vector_length(trial->x, trial->n);
	return worse(mismatch(trial, m, scale), stretch == 0 ? 0 : stretch / scale);
}

/* Sets the right side to Z diag(values)^power x. */
static void combine(const struct trial *trial, struct matrix z, const char *values, int power)
{
	for (size_t j = 0; j < z.columns; j++) {
		double complex value = element(trial, values, j);
		trial->spare[j] = trial->x[j] * value * (power == 2 ? value : 1);
	}
	multiply(z, trial->spare, trial->right);
}

static void apply(const struct trial *trial, struct matrix a, double complex *vector)
{
	multiply(a, vector, trial->spare);
	memcpy(vector, trial->spare, a.rows * sizeof *vector);
}

/* AZ = ZW; or with a second matrix AZ = BZW, ABZ = ZW or BAZ = ZW, as itype says. */
static double hermitian_vectors(const struct trial *trial, const char *name)
{
	size_t n = trial->n;
	enum matrix_part part =
		number(trial, "uplo") == 'U' ? PART_HERMITIAN_UPPER : PART_HERMITIAN_LOWER;
	size_t found = isnan(number(trial, "m")) ? n : smaller(n, size(trial, "m"));
	struct matrix a = input(trial, "a", part);
	struct matrix z = output(trial, name, n, found, PART_ALL);
	multiply(z, trial->x, trial->left);
	combine(trial, z, "w", 1);
	double scale = matrix_gain(a) * vector_length(trial->left, n);
	if (!array(trial, "b")) {
		apply(trial, a, trial->left);
		double error = mismatch(trial, n, scale);
		return worse(error, orthonormality(trial, z));
	}
	struct matrix b = input(trial, "b", part);
	double type = number(trial, "itype");
	if (type == 2)
		apply(trial, b, trial->left);
	apply(trial, a, trial->left);
	if (type != 2)
		apply(trial, b, type == 1 ? trial->right : trial->left);
	scale = type == 1 ? scale + vector_length(trial->right, n) : scale * matrix_gain(b);
	return found > 0 && scale == 0 && matrix_gain(a) > 0 ? INFINITY : mismatch(trial, n, scale);
}

/* AV = VW for columns of unit length, or A'V = VW' for left vectors. A real routine keeps a
 * conjugate pair's vector in two columns. */
static double general_vectors(const struct trial *trial, const char *name)
{
	size_t n = trial->n;
	bool is_left = name == trial->arrays[EQUATION_LEFT_VECTORS];
	struct matrix a = input(trial, "a", PART_ALL);
	struct matrix v = output(trial, name, n, n, PART_ALL);
	double vectors = 0;
	for (size_t j = 0; j < n; j++) {
		double imaginary = array(trial, "wi") ? creal(element(trial, "wi", j)) : 0;
		double complex value = element(trial, array(trial, "wi") ? "wr" : "w", j);
		size_t partner = imaginary > 0 ? j + 1 : j - 1;
		trial->spare[j] = trial->x[j] * (is_left ? conj(value) : value);
		if (imaginary != 0 && partner < n)
			trial->spare[j] += (is_left ? -imaginary : imaginary) * trial->x[partner];
		vectors += imaginary != 0 ? 0.5 : 1;
	}
	multiply(v, trial->spare, trial->right);
	multiply(v, trial->x, trial->left);
	apply(trial, is_left ? adjoint(a) : a, trial->left);
	return worse(mismatch(trial, n, matrix_gain(a) * vector_length(trial->x, n)),
		     n ? fabs(matrix_gain(v) - sqrt(vectors / (double)n)) : 0);
}

/* AZ = ZT */
static double schur(const struct trial *trial, const char *name)
{
	size_t n = trial->n;
	struct matrix a = input(trial, "a", PART_ALL);
	struct matrix z = output(trial, name, n, n, PART_ALL);
	multiply(z, trial->x, trial->left);
	apply(trial, a, trial->left);
	multiply(output(trial, "a", n, n, array(trial, "wi") ? PART_HESSENBERG : PART_UPPER),
		 trial->x, trial->right);
	apply(trial, z, trial->right);
	double error = mismatch(trial, n, matrix_gain(a) * vector_length(trial->x, n));
	return worse(error, orthonormality(trial, z));
}

static struct matrix singular_vectors(const struct trial *trial, enum equation side, bool all)
{
	bool is_left = side == EQUATION_LEFT_SINGULAR;
	size_t order = is_left ? trial->m : trial->n;
	all &= number(trial, "jobz") == 'A' || number(trial, is_left ? "jobu" : "jobvt") == 'A' ||
	       (number(trial, "jobz") == 'O' && order == smaller(trial->m, trial->n));
	size_t count = all ? order : smaller(trial->m, trial->n);
	return is_left ? output(trial, trial->arrays[side], order, count, PART_ALL)
		       : adjoint(output(trial, trial->arrays[side], count, order, PART_ALL));
}

/* AV = US, or with only one of the two, AA'U = USS; and the same for A'. */
static double singular(const struct trial *trial, const char *name)
{
	bool is_left = name == trial->arrays[EQUATION_LEFT_SINGULAR];
	enum equation side = is_left ? EQUATION_LEFT_SINGULAR : EQUATION_RIGHT_SINGULAR;
	enum equation other = is_left ? EQUATION_RIGHT_SINGULAR : EQUATION_LEFT_SINGULAR;
	struct matrix a = input(trial, "a", PART_ALL);
	a = is_left ? a : adjoint(a);
	struct matrix u = singular_vectors(trial, side, false);
	double largest = u.columns ? cabs(element(trial, "s", 0)) : 0;
	double scale = largest * vector_length(trial->x, u.columns);
	combine(trial, u, "s", trial->arrays[other] ? 1 : 2);
	if (trial->arrays[other]) {
		multiply(singular_vectors(trial, other, false), trial->x, trial->left);
	} else {
		multiply(u, trial->x, trial->left);
		apply(trial, adjoint(a), trial->left);
		scale *= largest;
	}
	apply(trial, a, trial->left);
	double error = mismatch(trial, a.rows, scale);
	return worse(error, orthonormality(trial, singular_vectors(trial, side, true)));
}

static double (*const residuals[EQUATION_COUNT])(const struct trial *, const char *) = {
	[EQUATION_LU] = lu,
	[EQUATION_QR] = qr,
	[EQUATION_HERMITIAN_VECTORS] = hermitian_vectors,
	[EQUATION_RIGHT_VECTORS] = general_vectors,
	[EQUATION_LEFT_VECTORS] = general_vectors,
	[EQUATION_SCHUR] = schur,
	[EQUATION_LEFT_SINGULAR] = singular,
	[EQUATION_RIGHT_SINGULAR] = singular,
};

static bool choose_equations(struct trial *trial)
{
	bool chosen = false;
	for (const struct catalog_rule *rule = catalog_rules_of(function_of(trial->call));
	     rule->kind; rule++) {
		double equation = rule->kind == RULE_RESIDUAL
					  ? catalog_evaluate(rule->first, trial->numbers)
					  : EQUATION_NONE;
		if (equation > EQUATION_NONE && equation < EQUATION_COUNT) {
			trial->arrays[(int)equation] = trial->call->operands[rule->arg]->name;
			chosen = true;
		}
	}
	return chosen;
}

void check_residuals(const struct invocation *call, struct assessment *assessment)
{
	struct trial trial = {.call = call};
	routine_numbers(call->draft.function->routine, call->draft.inputs, trial.numbers);
	/* Read m before the outputs are added: an output m counts eigenvalues, not rows. */
	trial.n = size(&trial, "n");
	trial.m = isnan(number(&trial, "m")) ? trial.n : size(&trial, "m");
	numbers_after(call, trial.numbers);
	if (!choose_equations(&trial))
		return;
	size_t longest = 4 + (trial.m > trial.n ? trial.m : trial.n);
	unsigned short state[3] = {1, 2, 3};
	trial.x = allocate(4 * longest * sizeof *trial.x);
	trial.left = trial.x + longest;
	trial.right = trial.left + longest;
	trial.spare = trial.right + longest;
	for (size_t i = 0; i < longest; i++)
		trial.x[i] = (erand48(state) < 0.5 ? -1 : 1) * (0.5 + erand48(state));
	for (size_t i = EQUATION_NONE + 1; i < EQUATION_COUNT; i++) {
		const char *name = trial.arrays[i];
		if (name)
			assessment_add(assessment, name, residuals[i](&trial, name),
				       16 * (double)longest *
					       epsilon_of(array(&trial, name)->type));
	}
	free(trial.x);
}
