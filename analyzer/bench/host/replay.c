#include "bench/host/replay.h"

#include "bench/base/memory_limit.h"

#include <stdlib.h>
#include <string.h>

/* Linux overcommits: mmap would succeed, and the process be killed when it touched the memory. */
static bool check_memory(const struct replay *replay, struct problem *problem)
{
	double needed = 0;
	for (size_t i = 0; i < replay->operand_count; i++)
		needed += (double)operand_size(replay->operands[i]) *
				  (replay->operands[i]->is_restored ? 2 : 1) +
			  (double)(replay->operands[i]->members.count * sizeof(void *));
	double available = available_memory();
	return needed <= available ||
	       FAIL(problem,
		    "not enough memory: the operands need %.1f GiB, and %.1f GiB is available",
		    needed / (1 << 30), available / (1 << 30));
}

/* A preparing call's status is ignored. If it rejects the line's sizes, the timed call will too. */
bool replay_prepare(struct replay *replay, struct problem *problem)
{
	fill_seed(replay->settings.seed);
	if (!check_memory(replay, problem))
		return false;
	for (size_t i = 0; i < replay->operand_count; i++) {
		if (!operand_allocate(replay->operands[i], replay->settings.guarded, problem))
			return false;
		operand_fill(replay->operands[i]);
	}
	for (size_t i = 0; i < replay->earlier_count; i++) {
		if (!invocation_load(replay->earlier[i], problem))
			return false;
		invocation_call(replay->earlier[i]);
	}
	return true;
}

bool replay_save(struct replay *replay, struct problem *problem)
{
	for (size_t i = 0; i < replay->operand_count; i++) {
		struct operand *operand = replay->operands[i];
		if (!operand->is_restored)
			continue;
		operand->saved = malloc(operand_size(operand));
		if (!operand->saved)
			return FAIL(problem, "not enough memory for a copy of %s", operand->name);
		memcpy(operand->saved, operand->data, operand_size(operand));
	}
	return true;
}

bool replay_restore(struct replay *replay, struct problem *problem)
{
	for (size_t i = 0; i < replay->operand_count; i++)
		if (replay->operands[i]->saved)
			memcpy(replay->operands[i]->data, replay->operands[i]->saved,
			       operand_size(replay->operands[i]));
	return invocation_load(replay->call, problem);
}

void replay_free(struct replay *replay)
{
	for (size_t i = 0; i < replay->operand_count; i++) {
		operand_free(replay->operands[i]);
		free(replay->operands[i]);
	}
	for (size_t i = 0; i < replay->earlier_count; i++)
		free(replay->earlier[i]);
	free(replay->operands);
	free(replay->earlier);
	free(replay->call);
}
