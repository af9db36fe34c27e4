#include "model/translate/layout.h"

#include <string.h>

#define MOST_SWAPS 3

/* A row-major matrix is its own transpose in column-major order. Where that is not enough, the
 * reference CBLAS conjugates scalars, and vectors into packed copies, around its Fortran call. */
static const struct transposition {
	const char *stems;
	const char *new_stem;
	const char *swapped[MOST_SWAPS][2];
	const char *transa;	/* what N, T, C and OpenBLAS's R each become */
	const char *conjugated; /* scalars, and the increments of the vectors that are copied */
	bool conjugates_only_for_c;
} transpositions[] = {
	{"gemm", .swapped = {{"m", "n"}, {"transa", "transb"}, {"lda", "ldb"}}},
	{"gemmt", .swapped = {{"transa", "transb"}, {"lda", "ldb"}}},
	{"symm hemm trmm trsm", .swapped = {{"m", "n"}}},
	{"syrk syr2k", .transa = "TNN"},
	{"herk", .transa = "CNN"},
	{"her2k", .transa = "CNN", .conjugated = "alpha"},
	{"gemv gbmv", .swapped = {{"m", "n"}, {"kl", "ku"}}, .transa = "TNNC",
	 .conjugated = "alpha beta incx", .conjugates_only_for_c = true},
	{"trmv trsv tbmv tbsv tpmv tpsv", .transa = "TNNC"},
	{.stems = "symv sbmv spmv syr spr syr2 spr2"},
	{"hemv hbmv hpmv", .conjugated = "alpha beta incx"},
	{"her hpr", .conjugated = "incx"},
	{"her2 hpr2", .conjugated = "incx incy"},
	{"ger geru", .swapped = {{"m", "n"}, {"incx", "incy"}}},
	{"gerc", "geru", .swapped = {{"m", "n"}, {"incx", "incy"}}, .conjugated = "incy"},
};

static bool replace_letter(struct operation *operation, const char *name, const char *from,
			   const char *to)
{
	char letter = argument_letter(operation, name);
	if (!letter)
		return true;
	const char *found = memchr(from, letter, strlen(to));
	if (found)
		set_argument(operation, name, letter_value(to[found - from]));
	return found != NULL;
}

static void conjugate(struct operation *operation, const struct transposition *rule)
{
	char transa = argument_letter(operation, "transa");
	if (rule->conjugates_only_for_c && transa && transa != 'C')
		return;
	for (size_t i = 0; i < operation->count; i++) {
		struct argument *argument = &operation->arguments[i];
		if (!is_among(argument->name, rule->conjugated))
			continue;
		if (rule->conjugates_only_for_c && !transa)
			argument->value = unknown_value();
		else if (is_among(argument->name, "incx incy"))
			argument->value = integer_value(1);
		else
			argument->value.imaginary = -argument->value.imaginary;
	}
}

static bool transpose(struct operation *operation, const struct transposition *rule)
{
	if (rule->conjugated && is_complex_operation(operation))
		conjugate(operation, rule);
	if (rule->new_stem)
		operation->stem = rule->new_stem;
	for (size_t i = 0; i < MOST_SWAPS && rule->swapped[i][0]; i++) {
		struct argument *first = find_argument(operation, rule->swapped[i][0]);
		struct argument *second = find_argument(operation, rule->swapped[i][1]);
		if (first && second) {
			first->name = rule->swapped[i][1];
			second->name = rule->swapped[i][0];
		}
	}
	return replace_letter(operation, "uplo", "UL", "LU") &&
	       replace_letter(operation, "side", "LR", "RL") &&
	       (!rule->transa || replace_letter(operation, "transa", "NTCR", rule->transa));
}

static void set_packed(struct operation *operation, const char *leading, struct value rows)
{
	if (find_argument(operation, leading))
		set_argument(operation, leading, larger_value(rows, integer_value(1)));
}

/* LAPACKE instead copies each matrix into a packed column-major one. These are the row counts in
 * the LU, Cholesky and QR routines, which are all that is translated from it. */
static void pack_matrices(struct operation *operation)
{
	struct value n = argument_value(operation, "n");
	struct value m = find_argument(operation, "m") ? argument_value(operation, "m") : n;
	struct value rows_of_a = m;
	if (is_among(operation->stem, "ormlq unmlq")) {
		rows_of_a = argument_value(operation, "k");
	} else if (find_argument(operation, "side")) {
		char side = argument_letter(operation, "side");
		rows_of_a = !side ? unknown_value() : side == 'L' ? m : n;
	}
	set_packed(operation, "lda", rows_of_a);
	set_packed(operation, "ldb", larger_value(m, n));
	set_packed(operation, "ldc", m);
}

bool make_column_major(struct operation *operation)
{
	if (!find_argument(operation, "layout"))
		return true;
	const char *layout = argument_value(operation, "layout").text;
	drop_argument(operation, "layout");
	if (!layout)
		return false;
	if (strcmp(layout, "LAPACK_ROW_MAJOR") == 0)
		pack_matrices(operation);
	if (strcmp(layout, "CblasRowMajor") != 0)
		return true;
	for (size_t i = 0; i < COUNT(transpositions); i++)
		if (is_among(operation->stem, transpositions[i].stems))
			return transpose(operation, &transpositions[i]);
	return false;
}
