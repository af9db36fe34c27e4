#include "record/run.h"

#include "common/trace_encoding.h"
#include "record/clock.h"
#include "record/environment.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define JOB_VARIABLES 3

struct launcher {
	const char *rank;
	const char *size;
	const char *step; /* must be a number too, if named */
	const char *job[JOB_VARIABLES];
};

/* Inner launchers come first, since their workers inherit an outer launcher's variables. */
static const struct launcher launchers[] = {
	{"RANK", "WORLD_SIZE", NULL, {NULL}},
	{"OMPI_COMM_WORLD_RANK",
	 "OMPI_COMM_WORLD_SIZE",
	 NULL,
	 {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"}},
	{"PMI_RANK", "PMI_SIZE", NULL, {NULL}},
	{"SLURM_PROCID", "SLURM_NTASKS", "SLURM_STEP_ID", {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
};

struct run this_run = {.rank = TRACE_NO_RANK};

/* Slurm numbers its batch and interactive steps from just under 2^32, so they give -1 too. */
static int32_t count_in(const char *name)
{
	const char *text = environment_get(name);
	if (!text)
		return -1;
	char *end;
	long long count = strtoll(text, &end, 10);
	return *end || count < 0 || count > INT32_MAX ? -1 : (int32_t)count;
}

static uint64_t job_of(const struct launcher *launcher)
{
	uint64_t job = 0;
	for (size_t i = 0; i < JOB_VARIABLES && launcher->job[i]; i++) {
		const char *value = environment_get(launcher->job[i]);
		if (value)
			job = hash_bytes(job, value, strlen(value));
	}
	return job;
}

static void find_rank(void)
{
	for (size_t i = 0; i < sizeof launchers / sizeof *launchers && !this_run.job; i++) {
		const struct launcher *launcher = &launchers[i];
		int32_t rank = count_in(launcher->rank);
		if (rank < 0 || count_in(launcher->size) <= 1 ||
		    (launcher->step && count_in(launcher->step) < 0))
			continue;
		if (this_run.rank == TRACE_NO_RANK)
			this_run.rank = rank;
		this_run.job = job_of(launcher);
	}
}

void run_join(void)
{
	find_rank();
	const char *inherited = environment_get("DIAGTRACE_RUN");
	if (inherited) {
		(void)snprintf(this_run.id, sizeof this_run.id, "%s", inherited);
		return;
	}
	(void)snprintf(this_run.id, sizeof this_run.id, "%" PRIx64 "-%x", clock_start_unix_ns(),
		       (unsigned)getpid());
	environment_set("DIAGTRACE_RUN", this_run.id);
}
