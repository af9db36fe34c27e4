/* The catalog of AMD's libraries. */
#include <criterion/criterion.h>
#include <fnmatch.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "catalog_support.h"
#include "common/base/count.h"
#include "support/skip.h"

#define CHECKER "python3 -B '" SOURCE_DIR "/tests/catalog/check_rocm_headers.py'"

static void print_argument(FILE *out, const struct catalog_arg *arg)
{
	static const char *const words[] = {
		[CATALOG_CHAR] = "1", [CATALOG_STRING] = "1",  [CATALOG_U8] = "1",
		[CATALOG_U16] = "2",  [CATALOG_I32] = "4",     [CATALOG_U32] = "4",
		[CATALOG_ENUM] = "4", [CATALOG_I64] = "8",     [CATALOG_U64] = "8",
		[CATALOG_F32] = "f4", [CATALOG_ADDRESS] = "8", [CATALOG_POINTER] = "8",
		[CATALOG_F64] = "f8", [CATALOG_HANDLE] = "8",
	};

	if (arg->type == CATALOG_STRUCT)
		fprintf(out, " %d", arg->struct_size);
	else if (arg->passing == CATALOG_ARRAY || arg->passing == CATALOG_MAYBE_ON_DEVICE)
		fputs(" 8", out);
	else if (arg->passing != CATALOG_DERIVED)
		fprintf(out, " %s%s", arg->passing == CATALOG_BY_VALUE ? "" : "*",
			words[arg->type]);
}

Test(catalog_rocm, signatures_agree_with_the_headers)
{
	leave_out_of_quick_tier();
	if (access("/usr/include/hip/hip_runtime_api.h", R_OK) != 0 ||
	    access("/usr/include/hsa/hsa.h", R_OK) != 0)
		skip_test("install libamdhip64-dev and libhsa-runtime-dev");
	signal(SIGPIPE, SIG_IGN);
	FILE *checker = popen(CHECKER, "w"); /* NOLINT(cert-env33-c): the command is a constant */

	cr_assert_not_null(checker);
	for (uint32_t i = 0; i < catalog_function_count; i++) {
		const struct catalog_function *function = &catalog_functions[i];
		const char *family = catalog_text(catalog_families[function->family].name);

		if (fnmatch("@(hsa|hip|roc*|miopen)", family, FNM_EXTMATCH) != 0)
			continue;
		fputs(catalog_text(function->symbol), checker);
		for (size_t position = 0; position < function->arg_count; position++)
			print_argument(checker, &catalog_args_of(function)[position]);
		fputc('\n', checker);
	}
	cr_assert_eq(pclose(checker), 0);
}

Test(catalog_rocm, the_extractor_reads_installed_headers_and_checkouts)
{
	leave_out_of_quick_tier();
	/* NOLINTBEGIN(cert-env33-c): the commands are constants */
	if (system("command -v clang >/dev/null") != 0)
		skip_test("install clang");
	cr_assert_eq(system("python3 -B '" SOURCE_DIR "/tests/catalog/check_rocm_extractor.py'"),
		     0);
	/* NOLINTEND(cert-env33-c) */
}

/* The arguments not named are unknown. */
static double flops_with(const char *symbol, const char *const *names, const double *given)
{
	const struct catalog_function *function = find(symbol);
	double values[CATALOG_MAX_ARGS];

	for (size_t i = 0; i < function->arg_count; i++) {
		values[i] = NAN;
		for (size_t j = 0; names[j]; j++)
			if (strcmp(catalog_text(catalog_args_of(function)[i].name), names[j]) == 0)
				values[i] = given[j];
	}
	return catalog_evaluate(function->flops, values);
}

static double flops_of(const char *symbol)
{
	static const char *const names[] = {"m",    "n",      "k",	"nrhs", "batch_count",
					    "side", "a_type", "x_type", NULL};

	return flops_with(symbol, names, (const double[]){10, 10, 4, 2, 3, 141, 154, 151});
}

/* By LAPACK Working Note 41, an LU of order 10 takes 340 multiplications and 285 additions, and a
 * Cholesky factorisation 220 and 165. */
Test(catalog_rocm, operation_counts)
{
	static const struct {
		const char *symbol;
		int flops;
	} cases[] = {
		{"rocblas_dgemm_64", 2 * 400},
		{"rocblas_hgemm", 2 * 400},
		{"rocblas_zgemm_strided_batched", 3 * 8 * 400},
		{"rocblas_gemm_batched_ex", 3 * 8 * 400},
		{"rocblas_axpy_ex", 2 * 10},
		{"rocblas_scopy_batched", 0},
		{"rocblas_dznrm2_batched", 3 * 4 * 10},
		{"rocblas_strmm_in_place_batched", 3 * 1000},
		{"rocblas_ztrsv_batched", 3 * (6 * 55 + 2 * 45)},
		{"rocsolver_dgetrf", 340 + 285},
		{"rocsolver_zgetrf_batched", 3 * (6 * 340 + 2 * 285)},
		{"rocsolver_sposv_strided_batched", 3 * (220 + 165 + 2 * 2 * 100)},
		{"rocblas_herk_ex", 8 * 4 * 55},
		{"rocsolver_dpotrf_info32", 220 + 165},
		{"rocsolver_dsytrs_64", 2 * 2 * 100},
		{"rocsolver_dgetrs_npvt_batched", 3 * 2 * (100 + 90)},
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		cr_expect_float_eq(flops_of(cases[i].symbol), cases[i].flops, 1e-9, "%s gives %g",
				   cases[i].symbol, flops_of(cases[i].symbol));
}

Test(catalog_rocm, gesdd_counts_as_lapacks_does)
{
	static const char *const names[] = {"m", "n", "jobz", "left_svect", "right_svect", NULL};
	static const double cases[][5] = {
		{90, 20, 'N', 194, 194}, {90, 20, 'S', 192, 192}, {90, 20, 'A', 191, 191},
		{20, 90, 'A', 194, 191}, {20, 90, 'S', 191, 194},
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		double expected = flops_with("zgesdd", names, cases[i]);

		cr_assert_gt(expected, 0);
		cr_expect_float_eq(flops_with("rocsolver_zgesdd", names, cases[i]), expected, 1e-6);
	}
}
