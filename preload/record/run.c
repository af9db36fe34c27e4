#include "record/run.h"

#include "common/launcher.h"
#include "common/trace_format.h"
#include "record/clock.h"
#include "record/environment.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

struct run this_run = {.rank = TRACE_NO_RANK};

void run_join(void)
{
	const struct launched *launched = launched_as();
	if (launched->size > 1) {
		this_run.rank = launched->rank;
		this_run.job = launched->job;
	}
	const char *inherited = environment_get("DIAGTRACE_RUN");
	if (inherited) {
		(void)snprintf(this_run.id, sizeof this_run.id, "%s", inherited);
		return;
	}
	if (launched->agent)
		(void)snprintf(this_run.id, sizeof this_run.id, "%" PRIx64, launched->agent);
	else
		(void)snprintf(this_run.id, sizeof this_run.id, "%" PRIx64 "-%x",
			       clock_start_unix_ns(), (unsigned)getpid());
	environment_set("DIAGTRACE_RUN", this_run.id);
}
