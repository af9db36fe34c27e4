/* Which vendor's client repeats which family's calls. */
#include "common/client/bench_line.h"
#include "common/client/client_form.h"
#include "common/client/miopen_driver.h"

#include <string.h>

static const struct client {
	const char *family;
	bench_printer *print;
} clients[] = {
	{"rocblas", print_rocblas_command},
	{"rocsolver", print_rocsolver_command},
	{"hipblaslt", print_hipblaslt_command},
	{"miopen", print_miopen_command},
	{NULL, print_own_command},
};

static const struct client *client_of(const char *family)
{
	const struct client *client = clients;
	while (client->family && strcmp(client->family, family) != 0)
		client++;
	return client;
}

bool family_has_client(const char *family)
{
	return client_of(family)->family != NULL;
}

bool print_native_command(FILE *out, const struct bench_command *command, uint64_t *missing)
{
	return !command->routine->is_named_by_log &&
	       client_of(command->routine->family)->print(out, command, missing);
}
