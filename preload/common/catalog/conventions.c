#include "common/catalog/conventions.h"

#include "common/base/count.h"

#include <fnmatch.h>
#include <stddef.h>

static bool matches(const char *glob, const char *soname)
{
	return fnmatch(glob, soname, 0) == 0;
}

bool soname_has_wide_integers(const char *soname)
{
	static const char *const globs[] = {"lib*blas64[._-]*", "lib*lapack64[._-]*",
					    "lib*lapacke64[._-]*", "libblis64[._-]*",
					    "lib*_ilp64[._-]*"};
	for (size_t i = 0; i < COUNT(globs); i++)
		if (matches(globs[i], soname))
			return true;
	return false;
}

enum fortran_results fortran_results_of(const char *soname,
					bool (*mentions)(const void *library, const char *symbol),
					const void *library)
{
	if (matches("libmkl_rt[.-]*", soname))
		return RESULTS_COMPLEX_UNKNOWN;
	bool is_mkl = mentions(library, "MKL_Get_Version") || mentions(library, "mkl_get_version");
	if (is_mkl && !matches("libmkl_gf_*", soname))
		return RESULTS_COMPLEX_BY_POINTER;
	bool uses_f2c_runtime = mentions(library, "s_wsfe") || mentions(library, "d_cnjg") ||
				mentions(library, "r_cnjg");
	return uses_f2c_runtime ? RESULTS_AS_F2C : RESULTS_IN_REGISTERS;
}
