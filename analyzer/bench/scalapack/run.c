#include "bench/scalapack/run.h"

#include "bench/base/shared_memory.h"
#include "bench/job/defaults.h"
#include "bench/job/timing.h"
#include "bench/scalapack/operands.h"
#include "common/base/allocate.h"
#include "common/catalog/replay_rules.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An info of -(100*N + E) blames element E of argument N. */
#define ELEMENTS_PER_ARGUMENT 100
/* From p?syevx: the results are there, but those of a cluster are less orthogonal. */
#define CLUSTER_INFO 2

struct timing {
	struct distributed_call *call;
	int64_t seed;
};

bool is_scalapack_job(const struct job *job)
{
	const struct catalog_function *function = job->line.function->routine->catalog;
	return function && strcmp(parent_family_of(function), "scalapack") == 0;
}

static int64_t input(const struct call_draft *draft, const char *name)
{
	return routine_input(draft->function->routine, draft->inputs, name).integer;
}

static uint64_t supply(struct call_draft *draft, const char *name, int64_t value)
{
	const struct field *field = draft_field(draft, name);
	if (!is_unknown_input(draft, field))
		return 0;
	draft_set(draft, field, integer_value(value > 1 ? value : 1));
	return (uint64_t)1 << field->word;
}

/* Without either side, the grid is the squarest that uses all the ranks. */
static uint64_t supply_grid(struct call_draft *draft, int64_t ranks)
{
	int64_t rows = (int64_t)sqrt((double)ranks);
	while (ranks % rows != 0)
		rows--;
	if (!is_unknown_input(draft, draft_field(draft, "npcol")) && input(draft, "npcol") > 0)
		rows = ranks / input(draft, "npcol");
	uint64_t supplied = supply(draft, "nprow", rows);
	rows = input(draft, "nprow");
	return supplied | supply(draft, "npcol", rows > 0 ? ranks / rows : 1);
}

/* The PBLAS end the whole job on an illegal argument, so the catalog's refusals come first. */
static bool is_legal(const struct call_draft *draft, struct problem *problem)
{
	const struct routine *routine = draft->function->routine;
	double numbers[CATALOG_MAX_ARGS];
	routine_numbers(routine, draft->inputs, numbers);
	for (const struct catalog_rule *rule = catalog_rules_of(routine->catalog); rule->kind;
	     rule++)
		if (rule->kind == RULE_REFUSE && catalog_evaluate(rule->first, numbers) > 0)
			return FAIL(problem, "%s cannot be repeated: %s", routine->name,
				    catalog_text(rule->second));
	return true;
}

static bool fits_ranks(const struct call_draft *draft, int64_t ranks, struct problem *problem)
{
	int64_t rows = input(draft, "nprow");
	int64_t columns = input(draft, "npcol");
	double needed = (double)rows * (double)columns;
	return needed <= (double)ranks ||
	       FAIL(problem,
		    "a %" PRId64 " by %" PRId64 " grid needs %.0f ranks, and this job has %" PRId64
		    "; put `mpirun -n %.0f` before " OWN_CLIENT ", or change --nprow and --npcol",
		    rows, columns, needed, ranks, needed);
}

static bool prepare(const struct job *job, struct invocation *invocation, struct outcome *outcome)
{
	struct problem *problem = &outcome->problem;
	struct call_draft *draft = &invocation->draft;
	const struct catalog_function *function = function_of(invocation);
	int64_t ranks = 1;
	if (job->options.data)
		return FAIL(problem, "--data does not work for ScaLAPACK");
	if (!library_find(function, &invocation->entry, problem))
		return false;
	outcome->served_by = share_text(invocation->entry.path);
	outcome->is_fallback = library_is_fallback(function, &invocation->entry);
	if (!grid_start_mpi(&ranks, problem))
		return false;
	outcome->defaulted = supply_grid(draft, ranks);
	outcome->defaulted |= apply_defaults(draft);
	memcpy(outcome->inputs, draft->inputs, sizeof outcome->inputs);
	return check_arguments(draft, workspace_lengths(draft->function->routine), problem) &&
	       is_legal(draft, problem) && fits_ranks(draft, ranks, problem);
}

static bool has_succeeded(const struct invocation *invocation, struct problem *problem)
{
	const struct catalog_function *function = function_of(invocation);
	const char *name = catalog_text(function->name);
	int64_t info = invocation_status(invocation);
	int64_t position = -info > ELEMENTS_PER_ARGUMENT ? -info / ELEMENTS_PER_ARGUMENT : -info;
	if (position > 0 && position <= function->arg_count)
		return FAIL(problem, "%s rejected argument %" PRId64 ", %s, with info=%" PRId64,
			    name, position,
			    catalog_text(catalog_args_of(function)[position - 1].name), info);
	return info == 0 || (info == CLUSTER_INFO && draft_field(&invocation->draft, "orfac")) ||
	       FAIL(problem, "%s gave info=%" PRId64, name, info);
}

/* Gives the slowest rank's time. */
static uint64_t call_together(const struct timing *timing)
{
	struct distributed_call *call = timing->call;
	operands_fill(call, timing->seed);
	grid_barrier(&call->grid);
	uint64_t start = now_ns();
	invocation_call(&call->invocation);
	uint64_t ns = now_ns() - start;
	invocation_collect(&call->invocation);
	return (uint64_t)grid_largest(&call->grid, (double)ns);
}

static enum job_state lead_call(void *context, uint64_t *ns, struct problem *problem)
{
	const struct timing *timing = context;
	grid_largest(&timing->call->grid, true);
	*ns = call_together(timing);
	return has_succeeded(&timing->call->invocation, problem) ? JOB_RAN : JOB_FAILED;
}

/* The ranks' clocks would not agree on the number of calls, so rank 0 announces each one. */
static enum job_state measure(struct distributed_call *call, const struct job_options *options,
			      struct outcome *outcome)
{
	struct timing timing = {call, options->seed};
	enum job_state state = JOB_RAN;
	if (grid_my_rank(&call->grid) == 0)
		state = job_repeat(lead_call, &timing, options, outcome);
	while (grid_largest(&call->grid, false) != 0)
		call_together(&timing);
	outcome->checksum = operands_checksum(call);
	memcpy(outcome->outputs, call->invocation.draft.outputs, sizeof outcome->outputs);
	return state;
}

static enum job_state run_on_grid(const struct job *job, struct distributed_call *call,
				  struct outcome *outcome)
{
	const struct call_draft *draft = &call->invocation.draft;
	call->grid = grid_open(input(draft, "nprow"), input(draft, "npcol"));
	if (call->grid.context < 0)
		return JOB_RAN;
	bool is_ready = operands_make(call, &job->options, &outcome->problem);
	FOR_EACH_FIELD(field, draft->function->routine)
		if (is_ready && field->role == FIELD_INPUT &&
		    outcome->inputs[field->word] != draft->inputs[field->word])
			outcome->queried |= (uint64_t)1 << field->word;
	if (is_ready)
		memcpy(outcome->inputs, draft->inputs, sizeof outcome->inputs);
	enum job_state state = is_ready ? measure(call, &job->options, outcome) : JOB_REFUSED;
	operands_free(call);
	grid_close(&call->grid);
	return state;
}

void scalapack_job_run(const struct job *job, struct outcome *outcome)
{
	struct distributed_call *call = allocate(sizeof *call);
	call->invocation.draft = job->line;
	(void)FAIL(&outcome->verdict, "ScaLAPACK's results are not checked");
	outcome->state = prepare(job, &call->invocation, outcome) ? run_on_grid(job, call, outcome)
								  : JOB_REFUSED;
	free(call);
}
