/* An NCCL whose version is the number in STANDIN_NCCL_VERSION. */
#include <stdlib.h>

int ncclGetVersion(int *version)
{
	const char *chosen = getenv("STANDIN_NCCL_VERSION");

	*version = chosen ? (int)strtol(chosen, NULL, 10) : 0;
	return 0;
}

int ncclGroupStart(void)
{
	return 0;
}
