/* Reduces 1,000 floats on a communicator of one device, and 500 on one that is split from it. */
#include <nccl.h>

#include "device_arrays.h"

int main(void)
{
	ncclComm_t whole, part;

	use_first_device();

	void *in = device_zeros(sizeof(float[1000]));
	void *out = device_zeros(sizeof(float[1000]));

	SUCCEED(ncclCommInitAll(&whole, 1, NULL));
	SUCCEED(ncclAllReduce(in, out, 1000, ncclFloat, ncclSum, whole, NULL));
	SUCCEED(ncclGroupStart());
	SUCCEED(ncclCommSplit(whole, 0, 0, &part, NULL));
	SUCCEED(ncclGroupEnd());
	SUCCEED(ncclAllReduce(in, out, 500, ncclFloat, ncclSum, part, NULL));
	SUCCEED(cuCtxSynchronize());
	SUCCEED(ncclCommDestroy(part));
	SUCCEED(ncclCommDestroy(whole));
	return 0;
}
