/* A wrong signature makes the preload forward too few stack words or follow a non-pointer. */
#include <cblas-netlib.h>
#include <criterion/criterion.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "catalog_support.h"
#include "common/base/count.h"
#include "support/skip.h"

#define SCRIPTS "python3 -B '" SOURCE_DIR "/tests/catalog/"

static void print_signature(FILE *out, const struct catalog_function *function)
{
	const struct catalog_arg *args = catalog_args_of(function);

	fprintf(out, "%s %s %s", catalog_text(catalog_families[function->family].name),
		catalog_text(function->symbol),
		type_name(function->result_type, function->result_enumeration));
	for (size_t i = 0; i < function->arg_count && args[i].passing != CATALOG_DERIVED; i++)
		fprintf(out, " %s%s%s", type_name(args[i].type, args[i].enumeration),
			args[i].passing == CATALOG_BY_VALUE ? "" : "*",
			args[i].grouping == CATALOG_PER_MEMBER ? "*" : "");
	fputs(function->flags & CATALOG_VARIADIC ? " ...\n" : "\n", out);
}

static FILE *start(const char *command, const char *mode)
{
	FILE *pipe = popen(command, mode); /* NOLINT(cert-env33-c): the commands are constants */

	cr_assert_not_null(pipe);
	return pipe;
}

/* With LAPACK_SOURCES set to an unpacked release, the auxiliary routines are checked too. */
Test(catalog_signatures, agree_with_the_headers)
{
	leave_out_of_quick_tier();
	signal(SIGPIPE, SIG_IGN);
	FILE *checker =
		start(SCRIPTS "check_signatures.py' ${LAPACK_SOURCES:+\"$LAPACK_SOURCES\"}", "w");

	for (uint32_t i = 0; i < catalog_function_count; i++)
		if (!catalog_families[catalog_functions[i].family].is_gpu)
			print_signature(checker, &catalog_functions[i]);
	cr_assert_eq(pclose(checker), 0);
}

static void find_mkls_headers(void)
{
	char folder[4096];
	const char *cache = getenv("XDG_CACHE_HOME");

	snprintf(folder, sizeof(folder), "%s%s/diagtrace/mkl-include/include",
		 cache ? cache : getenv("HOME"), cache ? "" : "/.cache");
	leave_out_of_quick_tier();
	if (access(folder, R_OK) != 0)
		skip_test("MKL's headers are missing: run scripts/setup extra");
	signal(SIGPIPE, SIG_IGN);
	setenv("MKL_HEADERS", folder, 1);
}

Test(catalog_signatures, scalapack_agrees_with_mkls_headers)
{
	find_mkls_headers();
	FILE *checker = start(SCRIPTS "check_scalapack.py' \"$MKL_HEADERS\"", "w");

	for (uint32_t i = 0; i < catalog_function_count; i++)
		if (&catalog_families[catalog_family_of(&catalog_functions[i])->parent] ==
		    catalog_find_family("scalapack"))
			print_signature(checker, &catalog_functions[i]);
	cr_assert_eq(pclose(checker), 0);
}

Test(catalog_signatures, sparse_libraries_agree_with_their_headers)
{
	find_mkls_headers();
	FILE *checker =
		start(SCRIPTS "check_sparse_headers.py' "
			      "\"$MKL_HEADERS/../../petsc-include/include\" \"$MKL_HEADERS\"",
		      "w");

	for (uint32_t i = 0; i < catalog_function_count; i++)
		if (&catalog_families[catalog_family_of(&catalog_functions[i])->parent] ==
		    catalog_find_family("sparse"))
			print_signature(checker, &catalog_functions[i]);
	cr_assert_eq(pclose(checker), 0);
}

static void check_ffts(const char *command)
{
	FILE *checker = start(command, "w");

	for (const struct catalog_function *function = catalog_functions;
	     function < catalog_functions + catalog_function_count; function++) {
		if (catalog_family_of(function) != catalog_find_family("fft"))
			continue;
		const struct catalog_arg *args = catalog_args_of(function);
		fprintf(checker, "%s %s", catalog_text(function->symbol),
			type_name(function->result_type, function->result_enumeration));
		for (size_t i = 0; i < function->arg_count && args[i].passing != CATALOG_DERIVED;
		     i++)
			fprintf(checker, " %s%s:%s", type_name(args[i].type, args[i].enumeration),
				args[i].passing == CATALOG_BY_VALUE ? "" : "*",
				catalog_text(args[i].name));
		fputs(function->flags & CATALOG_VARIADIC ? " ...\n" : "\n", checker);
	}
	cr_assert_eq(pclose(checker), 0);
}

Test(catalog_signatures, fftw_agrees_with_its_header)
{
	leave_out_of_quick_tier();
	signal(SIGPIPE, SIG_IGN);
	check_ffts(SCRIPTS "check_fft_headers.py' fftw");
}

Test(catalog_signatures, dfti_agrees_with_mkls_headers)
{
	find_mkls_headers();
	check_ffts(SCRIPTS "check_fft_headers.py' dfti \"$MKL_HEADERS\"");
}

Test(catalog_signatures, agree_with_mkls_headers)
{
	find_mkls_headers();
	FILE *checker = start(SCRIPTS "check_mkl_headers.py' \"$MKL_HEADERS\"", "w");

	for (uint32_t i = 0; i < catalog_function_count; i++)
		if (!catalog_families[catalog_functions[i].family].is_gpu)
			print_signature(checker, &catalog_functions[i]);
	cr_assert_eq(pclose(checker), 0);
}

Test(catalog_signatures, generator_rejects_mistakes)
{
	cr_assert_eq(pclose(start(SCRIPTS "check_generator.py'", "w")), 0);
}

static bool is_left_out_on_purpose(const char *symbol)
{
	size_t length = strlen(symbol);
	bool is_cblas_glue = length > 4 && strcmp(symbol + length - 4, "sub_") == 0;

	return is_cblas_glue || strcmp(symbol, "chla_transtype_") == 0 ||
	       strncmp(symbol, "__la_", 5) == 0 || strncmp(symbol, "lapack_make_", 12) == 0;
}

Test(catalog_signatures, cover_what_the_reference_libraries_export)
{
	leave_out_of_quick_tier();

	FILE *listing = start("cd '" SYSTEM_LIBDIR "' && nm -D --defined-only -P blas/libblas.so.3 "
			      "lapack/liblapack.so.3 liblapacke.so.3",
			      "r");
	struct catalog_spelling spelling;
	char line[256];
	size_t found = 0;

	while (fgets(line, sizeof(line), listing)) {
		char *end = strstr(line, " T ");

		if (!end)
			continue;
		*end = '\0';
		if (catalog_recognise(line, &spelling))
			found++;
		else
			cr_expect(is_left_out_on_purpose(line), "%s is not in the catalog", line);
	}
	cr_assert_eq(pclose(listing), 0);
	cr_assert_gt(found, 4000);
}

static const struct catalog_arg *argument(const char *symbol, const char *name)
{
	const struct catalog_function *function = find(symbol);

	return &catalog_args_of(function)[position(function, name)];
}

Test(catalog_signatures, say_what_a_prototype_cannot)
{
	static const struct {
		const char *symbol, *name;
		uint8_t type, passing, direction;
	} cases[] = {
		{"dgemm", "alpha", CATALOG_F64, CATALOG_BY_REFERENCE, CATALOG_IN},
		{"dgemm", "c", CATALOG_F64, CATALOG_ARRAY, CATALOG_INOUT},
		{"dgesv", "ipiv", CATALOG_INT, CATALOG_ARRAY, CATALOG_OUT},
		{"dgesv", "info", CATALOG_INT, CATALOG_BY_REFERENCE, CATALOG_OUT},
		{"dgees", "select", CATALOG_POINTER, CATALOG_BY_VALUE, CATALOG_IN},
		{"dtrsen", "select", CATALOG_INT, CATALOG_ARRAY, CATALOG_IN},
		{"ilaenv", "opts", CATALOG_STRING, CATALOG_BY_REFERENCE, CATALOG_IN},
		{"cblas_cgemm", "alpha", CATALOG_C32, CATALOG_BY_REFERENCE, CATALOG_IN},
		{"cblas_zherk", "a", CATALOG_C64, CATALOG_ARRAY, CATALOG_IN},
		{"cblas_zdotc_sub", "dotc", CATALOG_C64, CATALOG_BY_REFERENCE, CATALOG_OUT},
		{"cblas_dznrm2", "x", CATALOG_C64, CATALOG_ARRAY, CATALOG_IN},
		{"LAPACKE_dgecon", "rcond", CATALOG_F64, CATALOG_BY_REFERENCE, CATALOG_OUT},
		{"LAPACKE_dgesvx", "equed", CATALOG_CHAR, CATALOG_BY_REFERENCE, CATALOG_INOUT},
		{"LAPACKE_dgesvd", "superb", CATALOG_F64, CATALOG_ARRAY, CATALOG_OUT},
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		const struct catalog_arg *arg = argument(cases[i].symbol, cases[i].name);

		cr_expect(arg->type == cases[i].type && arg->passing == cases[i].passing &&
				  arg->direction == cases[i].direction,
			  "%s of %s", cases[i].name, cases[i].symbol);
	}
}

static const char *enumerator(const char *symbol, const char *name, int32_t value)
{
	const struct catalog_enumeration *enumeration =
		&catalog_enumerations[argument(symbol, name)->enumeration];
	const struct catalog_enumerator *first =
		&catalog_enumerators[enumeration->first_enumerator];

	for (uint32_t i = 0; i < enumeration->count; i++)
		if (first[i].value == value)
			return catalog_text(first[i].name);
	return "";
}

Test(catalog_signatures, name_enumerators)
{
	cr_expect_str_eq(enumerator("cblas_dtrsm", "layout", CblasRowMajor), "CblasRowMajor");
	cr_expect_str_eq(enumerator("cblas_dtrsm", "side", CblasRight), "R");
	cr_expect_str_eq(enumerator("cblas_dtrsm", "uplo", CblasLower), "L");
	cr_expect_str_eq(enumerator("cblas_dtrsm", "transa", CblasConjTrans), "C");
	cr_expect_str_eq(enumerator("cblas_dtrsm", "diag", CblasUnit), "U");
	cr_expect_str_eq(enumerator("LAPACKE_dgesv", "matrix_layout", 102), "LAPACK_COL_MAJOR");
}
