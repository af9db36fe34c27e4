#include <criterion/criterion.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "catalog_support.h"
#include "support/skip.h"

Test(catalog_mpi, agrees_with_both_headers)
{
	leave_out_of_quick_tier();
	if (access("/usr/bin/mpicc.openmpi", X_OK) != 0 ||
	    access("/usr/bin/mpicc.mpich", X_OK) != 0)
		skip_test("MPI's headers are missing: install libopenmpi-dev and libmpich-dev");
	signal(SIGPIPE, SIG_IGN);
	const char *command = "python3 -B '" SOURCE_DIR "/tests/catalog/check_mpi_headers.py'";
	FILE *checker = popen(command, "w"); /* NOLINT(cert-env33-c): it is a constant */

	cr_assert_not_null(checker);
	for (uint32_t i = 0; i < catalog_function_count; i++) {
		const struct catalog_function *function = &catalog_functions[i];
		const struct catalog_arg *args = catalog_args_of(function);

		fprintf(checker, "%s %s -", catalog_text(catalog_family_of(function)->name),
			catalog_text(function->symbol));
		for (size_t j = 0; j < function->arg_count && args[j].passing != CATALOG_DERIVED;
		     j++)
			fprintf(checker, " %s", type_name(args[j].type, args[j].enumeration));
		fputc('\n', checker);
	}
	cr_assert_eq(pclose(checker), 0);
}
