/* An NCCL that moves no data, and reuses a communicator's address at once. A split halves its
 * parent, and as in the real one is complete only when its group ends. */
#include <nccl.h>
#include <stddef.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static struct ncclComm {
	int ranks;
} communicators[16];

static ncclComm_t *split_result;
static int split_ranks;

static ncclComm_t make(int ranks)
{
	ncclComm_t comm = communicators;

	while (comm->ranks)
		comm++;
	comm->ranks = ranks;
	return comm;
}

ncclResult_t ncclCommInitRank(ncclComm_t *comm, int ranks, ncclUniqueId id, int rank)
{
	*comm = make(ranks);
	return ncclSuccess;
}

ncclResult_t ncclCommInitAll(ncclComm_t *comms, int count, const int *devices)
{
	for (int i = 0; i < count; i++)
		comms[i] = make(count);
	return ncclSuccess;
}

ncclResult_t ncclCommSplit(ncclComm_t comm, int color, int key, ncclComm_t *part,
			   ncclConfig_t *config)
{
	*part = NULL;
	split_result = part;
	split_ranks = (comm->ranks + 1) / 2;
	return ncclSuccess;
}

ncclResult_t ncclGroupStart(void)
{
	return ncclSuccess;
}

ncclResult_t ncclGroupEnd(void)
{
	*split_result = make(split_ranks);
	return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm)
{
	comm->ranks = 0;
	return ncclSuccess;
}

ncclResult_t ncclCommCount(ncclComm_t comm, int *count)
{
	*count = comm->ranks;
	return ncclSuccess;
}

#define SUCCEEDS(function, ...) \
	ncclResult_t function(__VA_ARGS__, ncclComm_t comm, cudaStream_t stream) \
	{ \
		return ncclSuccess; \
	}
#define SENDS const void *sent
#define SIZED size_t count, ncclDataType_t type

SUCCEEDS(ncclAllReduce, SENDS, void *received, SIZED, ncclRedOp_t op)
SUCCEEDS(ncclReduceScatter, SENDS, void *received, SIZED, ncclRedOp_t op)
SUCCEEDS(ncclAllGather, SENDS, void *received, SIZED)
SUCCEEDS(ncclSend, SENDS, SIZED, int peer)
// NOLINTEND(misc-unused-parameters)
