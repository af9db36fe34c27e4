#include "features/blind_spots/untraced_libraries.h"

#include "common/base/count.h"
#include "common/format/coverage.h"
#include "runtime/filter.h"
#include "writer/definitions.h"

#include <string.h>

/* A wheel's copy has a hash in its name, and a Python module has no soname but its file's name. */
static const struct {
	char name[24];
	char files[88];
} libraries[] = {
	{"FFTW", "libfftw3* pyfftw.*"},
	{"pocketfft", "pypocketfft.* _pocketfft_*"},
	{"ducc", "pyduccfft.* ducc0.*"},
	{"SuperLU", "libsuperlu* _superlu.*"},
	{"SciPy's sparse products", "_sparsetools.*"},
	{"SuiteSparse",
	 "libcholmod[.-]* libumfpack[.-]* libspqr[.-]* libklu[.-]* libgraphblas[.-]*"},
	{"METIS", "libmetis[.-]* libparmetis[.-]*"},
	{"ARPACK", "libarpack* libparpack* _arpack.* _arpacklib.*"},
	{"PETSc", "libpetsc*"},
	{"SLEPc", "libslepc*"},
	{"hypre", "libHYPRE*"},
	{"Trilinos", "libtrilinos_* libepetra.* libtpetra.*"},
	{"MUMPS", "lib[sdcz]mumps* libmumps_common*"},
	{"ScaLAPACK", "libscalapack* libmkl_scalapack_*"},
	{"ELPA", "libelpa[._-]*"},
	{"MAGMA", "libmagma[.-]*"},
	{"GSL", "libgsl[.-]*"},
	{"SUNDIALS", "libsundials_*"},
	{"MPI", "libmpi[.-]* libmpich[.-]* libmpi_cray* libmpi_gnu* libmpi_intel* libmpi_ibm*"},
	{"oneDNN", "libdnnl[.-]* libmkldnn[.-]*"},
	{"libtorch", "libtorch_cpu.*"},
	{"TensorFlow", "libtensorflow*"},
	{"XLA", "xla_extension.* libjax_common.*"},
	{"LIBXSMM", "libxsmm[.-]*"},
};

/* Each list supersedes the one before it. */
void note_untraced_library(const char *soname)
{
	static bool is_loaded[COUNT(libraries)];
	static char list[COUNT(libraries) * sizeof libraries->name];

	size_t found = 0;
	while (found < COUNT(libraries) && !soname_is_among(libraries[found].files, soname))
		found++;
	if (found == COUNT(libraries) || is_loaded[found])
		return;
	is_loaded[found] = true;
	char *end = list;
	for (size_t i = 0; i < COUNT(libraries); i++)
		if (is_loaded[i])
			end = stpcpy(end, libraries[i].name) + 1;
	define_whole_late_fact(&(struct fact){COVERAGE_SECTION, COVERAGE_LIBRARIES, FACT_LIST, list,
					      (size_t)(end - list)});
}
