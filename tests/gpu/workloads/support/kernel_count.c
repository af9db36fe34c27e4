#include "kernel_count.h"

#include <cupti.h>
#include <dlfcn.h>
#include <inttypes.h>

#define BUFFER_SIZE (8 << 20)

/* CUPTI is loaded only when it is wanted. Otherwise the tracer would never have to find one. */
#define CUPTI(function) ((__typeof__(function) *)cupti_function(#function))

static FILE *list;

static void *cupti_function(const char *name)
{
	void *library = dlopen("libcupti.so.13", RTLD_NOW);
	void *function = library ? dlsym(library, name) : NULL;

	if (!function) {
		fprintf(stderr, "%s\n", dlerror());
		exit(1);
	}
	return function;
}

/* The callbacks must not enter the loader, whose lock may be held by a thread that waits for them.
 */
static __typeof__(cuptiActivityGetNextRecord) *next_record;
static __typeof__(cuptiActivityGetNumDroppedRecords) *count_dropped;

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
	while (next_record(buffer, used, &record) == CUPTI_SUCCESS) {
		const CUpti_ActivityKernel10 *kernel = (const void *)record;

		if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
			fprintf(list, "%" PRIu64 " %s\n", kernel->end - kernel->start,
				kernel->name ? kernel->name : "?");
	}
	free(buffer);
	SUCCEED(count_dropped(context, stream, &dropped));
	SUCCEED(dropped > 0);
}

void start_counting(void)
{
	const char *path = getenv("KERNEL_LIST");

	if (!path)
		return;
	list = fopen(path, "w");
	SUCCEED(list == NULL);
	next_record = CUPTI(cuptiActivityGetNextRecord);
	count_dropped = CUPTI(cuptiActivityGetNumDroppedRecords);
	SUCCEED(CUPTI(cuptiActivityRegisterCallbacks)(give_buffer, read_buffer));
	SUCCEED(CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
}

void write_count(void)
{
	if (!list)
		return;
	SUCCEED(CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
	SUCCEED(fflush(list));
}
