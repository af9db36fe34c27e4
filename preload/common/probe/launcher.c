#include "common/probe/launcher.h"

#include "common/base/count.h"
#include "common/base/hash.h"
#include "common/format/trace_identity.h"
#include "common/probe/probe.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_ANCESTORS 32
#define STAT_PARENT 4
#define STAT_START_TIME 22

struct launcher {
	const char *rank;
	const char *size;
	const char *step; /* must be a number too, if named */
	void (*identify)(struct launched *process);
};

/* A variable's value, or -1 if it is not a count. Slurm numbers its batch and interactive steps
 * from just under 2^32, so those give -1 too. */
static int32_t count_in(const char *name)
{
	const char *text = probe_variable(name);
	if (!text)
		return -1;
	char *end;
	long long count = strtoll(text, &end, 10);
	return *end || count < 0 || count > INT32_MAX ? -1 : (int32_t)count;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
	return text ? hash_bytes(hash, text, strlen(text)) : hash;
}

static uint64_t hash_variables(const char *const *names)
{
	uint64_t hash = 0;
	while (*names)
		hash = hash_text(hash, probe_variable(*names++));
	return hash;
}

#define HASH_VARIABLES(...) hash_variables((const char *const[]){__VA_ARGS__, NULL})

/* The address at which ranks meet may be reused by the next job. If all the ranks are on one host,
 * the launcher's agent there identifies the job for certain. */
static void identify_by_address(struct launched *process, uint64_t address, const char *local_size)
{
	uint64_t job = hash_word(address, (uint64_t)process->size);
	bool on_one_host = process->agent && count_in(local_size) == process->size;
	process->job = on_one_host ? process->agent : job | TRACE_JOB_MAY_REPEAT;
}

static void identify_by_store(struct launched *process)
{
	if (probe_variable("MASTER_ADDR"))
		identify_by_address(process,
				    HASH_VARIABLES("TORCHELASTIC_RUN_ID", "MASTER_ADDR",
						   "MASTER_PORT", "SLURM_JOB_ID"),
				    "LOCAL_WORLD_SIZE");
}

/* torchrun's run id is "none" unless the user chose one, so it may repeat. But each agent makes a
 * folder with mkdtemp, and a worker's error file is FOLDER/attempt_N/LOCAL_RANK/error.json. */
static void identify_torchrun(struct launched *process)
{
	if (!probe_variable("TORCHELASTIC_RUN_ID"))
		return;
	const char *file = probe_variable("TORCHELASTIC_ERROR_FILE");
	for (const char *end = file; end && (end = strstr(end, "/attempt_")); end++)
		process->agent = hash_bytes(0, file, end - file);
	identify_by_store(process);
}

static void identify_open_mpi(struct launched *process)
{
	process->job = HASH_VARIABLES("PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid",
				      "OMPI_MCA_orte_precondition_transports");
}

/* The text lasts until the next call, and ends in two zero bytes. */
static const char *read_of_process(long pid, const char *name)
{
	static char text[2048];

	(void)snprintf(text, sizeof text, "/proc/%ld/%s", pid, name);
	int descriptor = open(text, O_RDONLY | O_CLOEXEC);
	memset(text, 0, sizeof text);
	if (descriptor < 0)
		return text;
	ssize_t length = read(descriptor, text, sizeof text - 2);
	close(descriptor);
	return length > 0 ? text : "\0";
}

/* Fields count from 1, as in proc(5). The second is a name in brackets, and may hold anything. */
static long stat_field(long pid, int field)
{
	const char *text = strrchr(read_of_process(pid, "stat"), ')');
	for (int i = 2; text && i < field; i++)
		text = strchr(text + 1, ' ');
	return text ? strtol(text, NULL, 10) : 0;
}

static uint64_t control_port_of(long pid)
{
	for (const char *word = read_of_process(pid, "cmdline"); *word; word += strlen(word) + 1)
		if (strcmp(word, "--control-port") == 0)
			return hash_text(0, word + strlen(word) + 1);
	return 0;
}

/* Hydra puts no job id in the environment, and asking over PMI_FD would disturb the program's own
 * dialogue. A rank descends from its host's proxy, whose arguments say where mpiexec listens. */
static void identify_hydra(struct launched *process)
{
	if (!probe_variable("MPI_LOCALNRANKS"))
		return;
	long pid = getppid();
	for (int i = 0; i < MOST_ANCESTORS && pid > 0; i++, pid = stat_field(pid, STAT_PARENT)) {
		uint64_t port = control_port_of(pid);
		if (!port)
			continue;
		process->agent = hash_word(hash_word(port, (uint64_t)pid),
					   (uint64_t)stat_field(pid, STAT_START_TIME));
		identify_by_address(process, port, "MPI_LOCALNRANKS");
		return;
	}
}

/* A job that is requeued keeps its id, and numbers its steps from 0 again. */
static void identify_slurm(struct launched *process)
{
	process->job = HASH_VARIABLES("SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT");
}

/* Inner launchers come first, since their workers inherit an outer launcher's variables. Scripts
 * also set RANK by hand, under another launcher or under none. */
static const struct launcher launchers[] = {
	{"RANK", "WORLD_SIZE", NULL, identify_torchrun},
	{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", NULL, identify_open_mpi},
	{"PMI_RANK", "PMI_SIZE", NULL, identify_hydra},
	{"SLURM_PROCID", "SLURM_NTASKS", "SLURM_STEP_ID", identify_slurm},
	{"RANK", "WORLD_SIZE", NULL, identify_by_store},
};

static void find_launcher(struct launched *process)
{
	for (size_t i = 0; i < COUNT(launchers) && !process->job; i++) {
		const struct launcher *launcher = &launchers[i];
		int32_t rank = count_in(launcher->rank);
		int32_t size = count_in(launcher->size);
		if (rank < 0 || rank >= size || (launcher->step && count_in(launcher->step) < 0))
			continue;
		if (process->size <= 1)
			*process = (struct launched){.rank = rank, .size = size};
		if (size > 1)
			launcher->identify(process);
	}
}

const struct launched *launched_as(void)
{
	static struct launched process = {.rank = TRACE_NO_RANK};
	static bool is_known;

	if (!is_known) {
		int saved = errno;
		find_launcher(&process);
		errno = saved;
	}
	is_known = true;
	return &process;
}
