/* Holds NVIDIA's families against the headers in $CUDA_HOME/include, of any release. */
#include <criterion/criterion.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "catalog_support.h"
#include "support/skip.h"

#define CHECKER "python3 -B '" SOURCE_DIR "/tests/catalog/check_cuda.py' \"$CUDA_HOME/include\""

static void print_argument(FILE *out, const struct catalog_arg *arg)
{
	fputc(' ', out);
	if (arg->passing != CATALOG_BY_VALUE)
		fputc(arg->direction & CATALOG_OUT ? '<' : '>', out);
	fputs(type_name(arg->type, arg->enumeration), out);
	if (arg->struct_size)
		fprintf(out, "%u", arg->struct_size);
}

static void print_function(FILE *out, const struct catalog_function *function)
{
	const struct catalog_arg *args = catalog_args_of(function);

	fprintf(out, "function %s %s %s", catalog_text(catalog_families[function->family].name),
		catalog_text(function->symbol),
		type_name(function->result_type, function->result_enumeration));
	for (size_t i = 0; i < function->arg_count && args[i].passing != CATALOG_DERIVED; i++)
		print_argument(out, &args[i]);
	fputc('\n', out);
}

static void print_enumeration(FILE *out, const struct catalog_enumeration *enumeration)
{
	const struct catalog_enumerator *first =
		&catalog_enumerators[enumeration->first_enumerator];

	fprintf(out, "enum %s", catalog_text(enumeration->name));
	for (uint32_t i = 0; i < enumeration->count; i++)
		fprintf(out, " %s=%d", catalog_text(first[i].name), first[i].value);
	fputc('\n', out);
}

Test(catalog_cuda_headers, agree_with_the_catalog)
{
	char header[PATH_MAX];

	leave_out_of_quick_tier();
	setenv("CUDA_HOME", "/usr/local/cuda", 0);
	snprintf(header, sizeof(header), "%s/include/cuda.h", getenv("CUDA_HOME"));
	if (access(header, R_OK) != 0)
		skip_without_cuda("%s is missing; set CUDA_HOME to a CUDA toolkit", header);
	signal(SIGPIPE, SIG_IGN);
	FILE *checker = popen(CHECKER, "w"); /* NOLINT(cert-env33-c): the command is a constant */

	cr_assert_not_null(checker);
	for (uint32_t i = 0; i < catalog_function_count; i++)
		if (catalog_families[catalog_functions[i].family].is_gpu)
			print_function(checker, &catalog_functions[i]);
	for (uint32_t i = 1; i < catalog_enumeration_count; i++)
		print_enumeration(checker, &catalog_enumerations[i]);
	cr_assert_eq(pclose(checker), 0);
}
