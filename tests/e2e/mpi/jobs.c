#include "mpi/jobs.h"

#include <string.h>

const char *const *mpi_launcher(const char *mpi, int ranks)
{
	const char *const *words =
		strcmp(mpi, "mpich") == 0
			? EXTENDED(NULL, "env", "UCX_TLS=self,sm",
				   require_command("mpirun.mpich", "mpich"), "-launcher", "fork")
			: EXTENDED(NULL, require_command("mpirun.openmpi", "openmpi-bin"),
				   "--allow-run-as-root", "--oversubscribe", "--bind-to", "none",
				   "--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca",
				   "oob_tcp_if_include", "lo", "--mca", "odls_base_sigkill_timeout",
				   "0", "--mca", "mpi_yield_when_idle", ranks > 1 ? "1" : "0");
	return EXTENDED(words, "-n", formatted("%d", ranks));
}

const char *mpi_program(const char *mpi, const char *name)
{
	return program_path(formatted("mpi-%s-%s", name, mpi));
}

struct command mpi_job(const char *mpi, int ranks, const char *const *words)
{
	if (!file_exists(mpi))
		make_folder(mpi);
	return COMMAND(.argv = joined_lists(mpi_launcher(mpi, ranks), words), .folder = mpi,
		       .traced = true);
}

const cJSON *findings_of_kind(const char *input, const char *kind)
{
	cJSON *found = cJSON_CreateArray();
	const cJSON *all = parse_json(analyze("check", "--format", "json", input).out);

	for (cJSON *each = json_at(all, "findings")->child; each; each = each->next)
		if (strcmp(json_string(each, "kind"), kind) == 0)
			cJSON_AddItemToArray(found, cJSON_Duplicate(each, true));
	return found;
}
