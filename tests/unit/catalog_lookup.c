#include <criterion/criterion.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "catalog_support.h"
#include "common/base/count.h"

Test(catalog_lookup, finds_every_function_by_its_symbol)
{
	for (uint32_t i = 0; i < catalog_function_count; i++)
		cr_assert_eq(find(catalog_text(catalog_functions[i].symbol)),
			     &catalog_functions[i]);
}

Test(catalog_lookup, recognises_every_function_by_its_symbol)
{
	for (uint32_t i = 0; i < catalog_function_count; i++) {
		const char *symbol = catalog_text(catalog_functions[i].symbol);
		struct catalog_spelling spelling;

		cr_assert(catalog_recognise(symbol, &spelling), "%s", symbol);
		cr_assert_eq(spelling.function, find(symbol), "%s", symbol);
	}
}

Test(catalog_lookup, reads_only_the_given_length)
{
	cr_expect_eq(catalog_find("dgesvd", 5), find("dgesv"));
	cr_expect_null(catalog_find("dgemm", 4));
	cr_expect_null(catalog_find("dgemm", 0));
	cr_expect_null(catalog_find("dgemm_", 6));
}

Test(catalog_lookup, recognises_the_spellings_in_use)
{
	static const struct {
		const char *spelled, *symbol;
		bool wide_integers, bare;
	} cases[] = {
		{"dgemm_", "dgemm", false, false},
		{"dgemm", "dgemm", false, true},
		{"DGEMM", "dgemm", false, false},
		{"DGEMM_", "dgemm", false, false},
		{"dgemm_64_", "dgemm", true, false},
		{"dgemm_64", "dgemm", true, false},
		{"dgemm64_", "dgemm", true, false},
		{"DGEMM_64", "dgemm", true, false},
		{"scipy_dgemm_", "dgemm", false, false},
		{"scipy_dgemm_64_", "dgemm", true, false},
		{"dsytrs_3_64_", "dsytrs_3", true, false},
		{"__hipRegisterFunction", "__hipRegisterFunction", false, false},
		{"dlasq6_", "dlasq6", false, false},
		{"cblas_dgemm", "cblas_dgemm", false, false},
		{"cblas_dgemm_64", "cblas_dgemm", true, false},
		{"cblas_dgemm64_", "cblas_dgemm", true, false},
		{"scipy_cblas_dgemm", "cblas_dgemm", false, false},
		{"scipy_cblas_dgemm64_", "cblas_dgemm", true, false},
		{"scipy_LAPACKE_dgesv64_", "LAPACKE_dgesv", true, false},
		{"LAPACKE_dgesv_work_64", "LAPACKE_dgesv_work", true, false},
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		struct catalog_spelling spelling;

		cr_assert(catalog_recognise(cases[i].spelled, &spelling), "%s", cases[i].spelled);
		cr_expect_str_eq(catalog_text(spelling.function->symbol), cases[i].symbol);
		cr_expect_eq(spelling.wide_integers, cases[i].wide_integers, "%s",
			     cases[i].spelled);
		cr_expect_eq(spelling.bare, cases[i].bare, "%s", cases[i].spelled);
	}
}

/* As the GNU hash section has it. */
static uint32_t gnu_hash(const char *name)
{
	uint32_t hash = 5381;

	for (; *name; name++)
		hash = hash * 33 + (uint8_t)*name;
	return hash;
}

static void check_filter(const char *stem, uint32_t *recognised)
{
	static const char *const suffixes[] = {"", "_", "__", "64", "_64", "64_", "_64_"};
	struct catalog_spelling spelling;
	char name[256];

	for (size_t i = 0; i < 2 * COUNT(suffixes); i++) {
		snprintf(name, sizeof name, "%s%s%s", i % 2 ? "scipy_" : "", stem, suffixes[i / 2]);
		if (!catalog_recognise(name, &spelling))
			continue;
		++*recognised;
		if (!catalog_may_recognise(gnu_hash(name)) ||
		    !catalog_may_recognise(gnu_hash(name) ^ 1))
			cr_assert_fail("%s is filtered out", name);
	}
}

Test(catalog_lookup, the_filter_passes_every_spelling_and_few_strangers)
{
	uint32_t recognised = 0;
	uint32_t strangers_passed = 0;

	cr_assert_eq(gnu_hash("printf"), 0x156b2bb8);
	for (uint32_t i = 0; i < catalog_function_count; i++) {
		char name[256];

		snprintf(name, sizeof name, "%s_kernel", catalog_text(catalog_functions[i].symbol));
		strangers_passed += catalog_may_recognise(gnu_hash(name));
		name[strlen(name) - strlen("_kernel")] = '\0';
		check_filter(name, &recognised);
		for (char *letter = name; *letter; letter++)
			*letter = (char)toupper(*letter);
		check_filter(name, &recognised);
	}
	cr_expect_gt(recognised, 5 * catalog_function_count);
	cr_expect_lt(strangers_passed, catalog_function_count / 10);
}

Test(catalog_lookup, rejects_strangers)
{
	static const char *const strangers[] = {
		"",
		"_",
		"scipy_",
		"scipy_64_",
		"_ZN3foo5dgemmEv",
		"malloc",
		"dgemm_kernel",
		"dgemm__",
		"dgemm64",
		"Dgemm_",
		"qdgemm_",
		"cblas_dgemm_",
		"CBLAS_DGEMM",
		"lapacke_dgesv",
		"scipy_scipy_dgemm_",
		"dgemm_64_64_",
		"\xc3\xa9gemm_",
	};
	struct catalog_spelling spelling;
	char long_name[300] = "";

	for (size_t i = 0; i < COUNT(strangers); i++)
		cr_expect_not(catalog_recognise(strangers[i], &spelling), "%s", strangers[i]);
	for (size_t i = 0; i + 1 < sizeof(long_name); i++) {
		long_name[i] = 'D';
		cr_assert_not(catalog_recognise(long_name, &spelling));
	}
}

Test(catalog_lookup, turns_off_only_helpers)
{
	static const char *const off[] = {
		"lsame",  "ilaenv", "dlamch",	     "disnan",
		"dlartg", "dcabs1", "LAPACKE_lsame", "LAPACKE_dge_nancheck"};
	static const char *const computing[] = {"drotg", "cblas_drotg", "dlaswp", "LAPACKE_dgesv"};
	static const char *const reporting[] = {"xerbla", "cblas_xerbla", "LAPACKE_xerbla"};

	for (size_t i = 0; i < COUNT(off); i++)
		cr_expect(find(off[i])->flags & CATALOG_OFF_BY_DEFAULT, "%s", off[i]);
	for (size_t i = 0; i < COUNT(computing); i++)
		cr_expect_eq(find(computing[i])->flags, 0, "%s", computing[i]);
	for (size_t i = 0; i < COUNT(reporting); i++)
		cr_expect_eq(find(reporting[i])->flags & ~CATALOG_VARIADIC, CATALOG_NO_BENCH, "%s",
			     reporting[i]);
}

Test(catalog_lookup, relates_families)
{
	const struct catalog_family *lapacke = &catalog_families[find("LAPACKE_dgesv")->family];

	cr_expect_str_eq(catalog_text(lapacke->name), "lapacke");
	cr_expect_eq(lapacke->parent, find("dgesv")->family);
	cr_expect_eq(lapacke->group, find("dgemm")->family);
	cr_expect_eq(catalog_families[find("cblas_dgemm")->family].parent, find("dgemm")->family);
}

static bool serves(const char *soname, const char *symbol)
{
	return is_served_by(&catalog_families[find(symbol)->family], soname);
}

Test(catalog_lookup, knows_libraries_by_soname)
{
	static const char *const blas[] = {
		"libblas.so.3",
		"libblas64.so.3",
		"libopenblas.so.0",
		"libblis.so.4",
		"libscipy_openblas64_-56d6093b.so",
		"libmkl_rt.so.2",
		"libmkl_intel_lp64.so.2",
		"libtatlas.so.3",
		"libflexiblas.so.3",
		"libblastrampoline.so.5",
		"libRblas.so",
		"libarmpl_lp64_mp.so",
		"libnvpl_blas_lp64_gomp.so.0",
	};

	for (size_t i = 0; i < COUNT(blas); i++)
		cr_expect(serves(blas[i], "dgemm") && serves(blas[i], "cblas_dgemm"), "%s",
			  blas[i]);
	cr_expect(serves("libRlapack.so", "dgesv"));
	cr_expect(serves("libopenblas.so.0", "LAPACKE_dgesv"));
	cr_expect(serves("liblapacke.so.3", "LAPACKE_dgesv"));
	cr_expect_not(serves("libblasfeo.so", "dgemm"));
	cr_expect_not(serves("libcublas.so.12", "dgemm"));
	cr_expect_not(serves("liblapackpp.so.1", "dgesv"));
}
