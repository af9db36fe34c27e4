/* NCCL's calls, whose buffers no one may read. */
#include <nccl.h>

#include "support/programs/steps.h"

#define BUFFER ((void *)0x10000)

static ncclComm_t comm;

STEP(init_rank)
{
	REQUIRE(ncclCommInitRank(&comm, number(operand), (ncclUniqueId){{0}}, 0) == ncclSuccess);
}

STEP(init_all)
{
	ncclComm_t all[3];

	REQUIRE(ncclCommInitAll(all, 3, NULL) == ncclSuccess);
	comm = all[2];
}

STEP(split)
{
	ncclGroupStart();
	REQUIRE(ncclCommSplit(comm, 0, 0, &comm, NULL) == ncclSuccess);
	ncclGroupEnd();
}

STEP(destroy)
{
	ncclCommDestroy(comm);
}

STEP(reduce)
{
	ncclAllReduce(BUFFER, BUFFER, 1000, ncclBfloat16, ncclSum, comm, NULL);
}

STEP(others)
{
	ncclReduceScatter(BUFFER, BUFFER, 10, ncclDouble, ncclSum, comm, NULL);
	ncclAllGather(BUFFER, BUFFER, 3000000000, ncclFloat, comm, NULL);
	ncclSend(BUFFER, 7, ncclUint8, 1, comm, NULL);
}

int main(__attribute__((unused)) int argc, char **argv)
{
	static const struct step steps[] = {
		{"init", init_rank},
		{"init_all", init_all},
		{"split", split},
		{"destroy", destroy},
		{"reduce", reduce},
		{"others", others},
		{0},
	};

	return take_steps(steps, argv);
}
