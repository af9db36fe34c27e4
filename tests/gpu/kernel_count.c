#include "kernel_count.h"

#include <cupti.h>
#include <stdatomic.h>

#define BUFFER_SIZE (8 << 20)

static atomic_ullong kernels;

static void give_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
	*buffer = malloc(BUFFER_SIZE);
	*size = BUFFER_SIZE;
	*max_records = 0;
	SUCCEED(*buffer == NULL);
}

static void read_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
			size_t used)
{
	CUpti_Activity *record = NULL;
	size_t dropped = 0;

	(void)size;
	while (cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS)
		kernels += record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
	free(buffer);
	SUCCEED(cuptiActivityGetNumDroppedRecords(context, stream, &dropped));
	SUCCEED(dropped > 0);
}

void start_counting(void)
{
	if (!getenv("KERNEL_COUNT"))
		return;
	SUCCEED(cuptiActivityRegisterCallbacks(give_buffer, read_buffer));
	SUCCEED(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
}

void write_count(void)
{
	const char *path = getenv("KERNEL_COUNT");

	if (!path)
		return;
	SUCCEED(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));

	FILE *file = fopen(path, "w");

	SUCCEED(file == NULL);
	fprintf(file, "%llu\n", atomic_load(&kernels));
	SUCCEED(fclose(file));
}
