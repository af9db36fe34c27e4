/* A cuDNN 8 that supports no engine, or has the status in STANDIN_CUDNN_STATUS. */
#include <stdlib.h>

#define NOT_SUPPORTED 9

int cudnnBackendFinalize(__attribute__((unused)) void *descriptor)
{
	const char *chosen = getenv("STANDIN_CUDNN_STATUS");

	return chosen ? (int)strtol(chosen, NULL, 10) : NOT_SUPPORTED;
}
