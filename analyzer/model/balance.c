#include "model/balance.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "model/communication.h"
#include "model/facts.h"

#include <stdlib.h>
#include <sys/param.h>

static int by_rank(const void *left, const void *right)
{
	const struct rank_load *a = left;
	const struct rank_load *b = right;
	return (a->rank > b->rank) - (a->rank < b->rank);
}

/* 0 if the trace does not say, as those of earlier releases do not. */
static uint64_t job_size_of(const struct process *process)
{
	const struct fact *fact = fact_of(process, "run", "job_size");
	return fact ? strtoull(fact->value, NULL, 10) : 0;
}

struct balance balance_of(const struct inputs *inputs)
{
	struct balance balance = {.inputs = inputs};
	struct hash_table listed = {0};
	for (size_t i = 0; i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		if (process->rank < 0)
			continue;
		uint64_t size = job_size_of(process);
		size = size > (uint64_t)process->rank ? size : (uint64_t)process->rank + 1;
		balance.job_size = size > balance.job_size ? size : balance.job_size;
		uint64_t key = hash_word(0, (uint64_t)process->rank);
		if (hash_table_find(&listed, key, NULL, NULL))
			continue;
		hash_table_add(&listed, key, (void *)process);
		APPEND(balance.ranks, balance.count,
		       ((struct rank_load){.rank = process->rank, .host = process->host}));
	}
	hash_table_free(&listed, NULL);
	if (balance.count > 1)
		qsort(balance.ranks, balance.count, sizeof *balance.ranks, by_rank);
	return balance;
}

struct rank_load *balance_rank_of(const struct balance *balance, const struct call *call)
{
	if (balance->count == 0 || call->is_logged)
		return NULL;
	const struct rank_load wanted = {.rank = call->thread->process->rank};
	return bsearch(&wanted, balance->ranks, balance->count, sizeof wanted, by_rank);
}

void rank_load_add(struct rank_load *rank, const struct call *call)
{
	numerical_time_add(&rank->numerical, call);
	if (call_level(call) == 1 && !call->function->routine->is_region) {
		rank->calls_ns += call->elapsed_ns;
		rank->device_ns += call->device_ns;
	}
	if (is_outermost_communication(call))
		*(waits_in_background(call) ? &rank->background_ns : &rank->mpi_ns) +=
			call->elapsed_ns;
}

void balance_add(void *context, struct call *call)
{
	struct rank_load *rank = balance_rank_of(context, call);
	if (rank)
		rank_load_add(rank, call);
}

void balance_merge(struct balance *balance, const struct balance *later)
{
	for (size_t i = 0; i < balance->count; i++) {
		balance->ranks[i].calls_ns += later->ranks[i].calls_ns;
		balance->ranks[i].mpi_ns += later->ranks[i].mpi_ns;
		balance->ranks[i].background_ns += later->ranks[i].background_ns;
		balance->ranks[i].device_ns += later->ranks[i].device_ns;
		numerical_time_merge(&balance->ranks[i].numerical, &later->ranks[i].numerical);
	}
}

void spread_add(struct spread_sum *sum, const struct rank_load *rank, uint64_t ns)
{
	if (sum->count == 0 || ns < sum->spread.min_ns)
		sum->spread.min_ns = ns;
	if (sum->count == 0 || ns > sum->spread.max_ns) {
		sum->spread.max_ns = ns;
		sum->spread.slowest = rank;
	}
	sum->total_ns += ns;
	sum->count++;
}

struct spread spread_of(const struct spread_sum *sum, const struct balance *balance)
{
	struct spread spread = sum->spread;
	spread.mean_ns = balance->count ? sum->total_ns / balance->count : 0;
	if (sum->count < balance->count)
		spread.min_ns = 0;
	return spread;
}

/* The rest of a rank's time is what numerical calls and MPI leave of its longest process's life. */
static void split_times(struct balance *balance)
{
	for (size_t i = 0; i < balance->count; i++) {
		struct rank_load *rank = &balance->ranks[i];
		rank->traced_ns =
			rank->calls_ns - MIN(rank->mpi_ns + rank->background_ns, rank->calls_ns);
		rank->numerical_ns = numerical_time_take(&rank->numerical);
	}
	for (size_t i = 0; balance->count > 0 && i < balance->inputs->count; i++) {
		const struct process *process = inputs_process(balance->inputs, i);
		const struct rank_load wanted = {.rank = process->rank};
		struct rank_load *rank =
			bsearch(&wanted, balance->ranks, balance->count, sizeof wanted, by_rank);
		if (!rank)
			continue;
		uint64_t lifetime_ns = process_lifetime_ns(process);
		uint64_t known_ns = rank->numerical_ns + rank->mpi_ns;
		rank->other_ns = MAX(rank->other_ns, lifetime_ns - MIN(known_ns, lifetime_ns));
	}
}

void balance_finish(struct balance *balance)
{
	split_times(balance);
	struct spread_sum traced = {0};
	struct spread_sum numerical = {0};
	struct spread_sum mpi = {0};
	struct spread_sum other = {0};
	struct spread_sum device = {0};
	for (size_t i = 0; i < balance->count; i++) {
		spread_add(&traced, &balance->ranks[i], balance->ranks[i].traced_ns);
		spread_add(&numerical, &balance->ranks[i], balance->ranks[i].numerical_ns);
		spread_add(&mpi, &balance->ranks[i], balance->ranks[i].mpi_ns);
		spread_add(&other, &balance->ranks[i], balance->ranks[i].other_ns);
		spread_add(&device, &balance->ranks[i], balance->ranks[i].device_ns);
	}
	balance->traced = spread_of(&traced, balance);
	balance->numerical = spread_of(&numerical, balance);
	balance->mpi = spread_of(&mpi, balance);
	balance->other = spread_of(&other, balance);
	balance->device = spread_of(&device, balance);
}

void balance_release(struct balance *balance)
{
	for (size_t i = 0; i < balance->count; i++)
		free(balance->ranks[i].numerical.threads);
	free(balance->ranks);
	*balance = (struct balance){0};
}

uint64_t longest_host_wall_ns(const struct inputs *inputs)
{
	struct hash_table first_on_host = {0};
	uint64_t longest = 0;
	for (size_t i = 0; i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		uint64_t key = hash_word(0, (uintptr_t)process->host);
		hash_table_add_first(&first_on_host, key, process);
		const struct process *first = hash_table_find(&first_on_host, key, NULL, NULL);
		if (process->end_ns > first->start_ns + longest)
			longest = process->end_ns - first->start_ns;
	}
	hash_table_free(&first_on_host, NULL);
	return longest;
}
