#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/cxx_name.h"

/* c++filt gives these names, before their parameters. */
static const char *const samples[][2] = {
	{"_Z5solvePdi", "solve"},
	{"_ZNK4mesh4Grid6refineEi", "mesh::Grid::refine"},
	{"_ZN4mesh4GridC2Ev", "mesh::Grid::Grid"},
	{"_ZN4mesh4GridD1Ev", "mesh::Grid::~Grid"},
	{"_ZN4mesh4nameB5cxx11Ev", "mesh::name"},
	{"_ZN4mesh4GridpLERKS0_", "mesh::Grid::operator"},
	{"_ZN4mesh5FieldIdE4fillEd", "mesh::Field"},
	{"_ZSt9terminatev", "std::terminate"},
};

enum {
	SAMPLES = sizeof samples / sizeof *samples
};

Test(cxx_name, qualified_names)
{
	char name[64];

	for (size_t i = 0; i < SAMPLES; i++) {
		cr_assert(cxx_qualified_name(samples[i][0], name, sizeof name));
		cr_assert_str_eq(name, samples[i][1]);
	}
	cr_assert_not(cxx_qualified_name("deflate", name, sizeof name));
	cr_assert_not(cxx_qualified_name("_Z99999999999999999999999a", name, sizeof name));
}

Test(cxx_name, damaged_symbols_stay_in_bounds)
{
	unsigned seed = 1;

	for (int round = 0; round < 100000; round++) {
		char *symbol = strdup(samples[round % SAMPLES][0]);
		size_t length = strlen(symbol);
		size_t size = (size_t)rand_r(&seed) % 32;
		char name[33];

		for (int i = 0; i < 2; i++)
			symbol[rand_r(&seed) % length] = "0159NBCDEISt"[rand_r(&seed) % 13];
		memset(name, '#', sizeof name);
		if (cxx_qualified_name(symbol, name, size))
			cr_assert_lt(strnlen(name, sizeof name), size);
		if (name[size] != '#')
			cr_assert_fail("%s overran %zu bytes", symbol, size);
		free(symbol);
	}
}
