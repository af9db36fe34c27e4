/* Steps of a program that has a profiler of its own, as torch.profiler is. */
#include "cuda_steps.h"

#include <cupti.h>
#include <dlfcn.h>
#include <link.h>

#define CUPTI(function) ((__typeof__(function) *)find(#function))

static _Alignas(8) uint8_t own_buffer[1 << 16];
static int callbacks;
static int records;
static uint64_t device_ns;

static void *library;

static void *find(const char *name)
{
	library = library ? library : dlopen("libcupti.so.13", RTLD_LAZY);
	REQUIRE(library);
	return dlsym(library, name);
}

static void count_callback(void *counter, UNUSED CUpti_CallbackDomain domain,
			   UNUSED CUpti_CallbackId id, const void *data)
{
	*(int *)counter += ((const CUpti_CallbackData *)data)->callbackSite == CUPTI_API_ENTER;
}

static void give_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
	*buffer = own_buffer;
	*size = sizeof(own_buffer);
	*max_records = 0;
}

static void read_buffer(UNUSED CUcontext context, UNUSED uint32_t stream_id, uint8_t *buffer,
			UNUSED size_t size, size_t used)
{
	CUpti_Activity *record = NULL;

	REQUIRE(buffer == own_buffer);
	while (CUPTI(cuptiActivityGetNextRecord)(buffer, used, &record) == CUPTI_SUCCESS) {
		const CUpti_ActivityKernel10 *kernel = (const CUpti_ActivityKernel10 *)record;

		REQUIRE(record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
		records++;
		device_ns += kernel->end - kernel->start;
	}
}

STEP(load)
{
	REQUIRE(find("cuptiSubscribe"));
}

/* Later steps use the CUPTI that this library needs. */
STEP(load_through)
{
	library = dlopen(operand, RTLD_NOW);
	if (!library)
		require(false, dlerror());
}

static int print_if_cupti(struct dl_phdr_info *object, UNUSED size_t size, void *count)
{
	const char *name = strstr(object->dlpi_name, "/libcupti.so");

	if (name) {
		puts(name + 1);
		++*(int *)count;
	}
	return 0;
}

STEP(is_loaded)
{
	int count = 0;

	dl_iterate_phdr(print_if_cupti, &count);
	if (count == 0)
		puts("no CUPTI");
}

STEP(subscribe)
{
	CUpti_SubscriberHandle subscriber;

	if (strcmp(operand, "v2") == 0)
		SUCCEED(CUPTI(cuptiSubscribe_v2)(&subscriber, count_callback, &callbacks, NULL));
	else
		SUCCEED(CUPTI(cuptiSubscribe)(&subscriber, count_callback, &callbacks));
	SUCCEED(CUPTI(cuptiEnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
					   CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel));
}

STEP(configure)
{
	SUCCEED(CUPTI(cuptiActivitySetAttribute)(CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER,
						 &(size_t){1}, &(uint8_t){0}));
}

STEP(register_buffers)
{
	SUCCEED(CUPTI(cuptiActivityRegisterCallbacks)(give_buffer, read_buffer));
}

STEP(enable_records)
{
	SUCCEED(CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
}

STEP(print_profile)
{
	SUCCEED(CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
	printf("callbacks=%d records=%d ns=%llu\n", callbacks, records,
	       (unsigned long long)device_ns);
}

const struct step cupti_steps[] = {
	{"cupti_load", load},
	{"cupti_through", load_through},
	{"cupti_is_loaded", is_loaded},
	{"cupti_subscribe", subscribe},
	{"cupti_configure", configure},
	{"cupti_register", register_buffers},
	{"cupti_enable", enable_records},
	{"cupti_print", print_profile},
	{0},
};
