#include "features/gpu/cuda_driver.h"

#include "common/base/count.h"
#include "common/catalog/cuda_abi.h"
#include "features/gpu/capture_state.h"
#include "features/gpu/cupti.h"
#include "features/gpu/device_work.h"
#include "hook/libraries.h"
#include "hook/scan.h"
#include "runtime/modules.h"
#include "writer/definitions.h"
#include "writer/texts.h"

#include <stdio.h>

typedef int name_getter(const char **name, int64_t kernel);

/* Both are from CUDA 12.3. Each refuses the other's kind of handle. */
static name_getter *name_getters[2];

struct rule_value cuda_kernel_name(const struct rule_call *call, int64_t operand)
{
	(void)call;
	for (size_t i = 0; i < COUNT(name_getters) && operand; i++) {
		name_getter *get_name = __atomic_load_n(&name_getters[i], __ATOMIC_RELAXED);
		const char *name = NULL;
		if (get_name && get_name(&name, operand) == 0 && name)
			return KNOWN_VALUE((uintptr_t)text_keep(name, SIZE_MAX));
	}
	return UNKNOWN_VALUE;
}

static const char *device_key(char key[48], int ordinal, const char *member)
{
	snprintf(key, 48, "devices.%d.%s", ordinal, member);
	return key;
}

static void describe_device(const struct module *driver, int ordinal)
{
	int (*get_device)(int *device, int ordinal) = library_function(driver, "cuDeviceGet");
	int (*get_name)(char *name, int size, int device) =
		library_function(driver, "cuDeviceGetName");
	int (*get_attribute)(int *value, int attribute, int device) =
		library_function(driver, "cuDeviceGetAttribute");
	int (*get_memory)(size_t * bytes, int device) =
		library_function(driver, "cuDeviceTotalMem_v2");
	char key[48];
	char name[256] = "";
	int device;
	int major;
	int minor;
	size_t bytes;

	if (!get_device || get_device(&device, ordinal) != 0)
		return;
	if (get_name && get_name(name, sizeof name - 1, device) == 0)
		note_fact("cuda", device_key(key, ordinal, "name"), FACT_TEXT, "%s", name);
	if (get_attribute && get_attribute(&major, ABI_COMPUTE_CAPABILITY_MAJOR, device) == 0 &&
	    get_attribute(&minor, ABI_COMPUTE_CAPABILITY_MINOR, device) == 0)
		note_fact("cuda", device_key(key, ordinal, "compute_capability"), FACT_TEXT,
			  "%d.%d", major, minor);
	if (get_memory && get_memory(&bytes, device) == 0)
		note_fact("cuda", device_key(key, ordinal, "memory_bytes"), FACT_NUMBER, "%zu",
			  bytes);
}

/* Gives 0 if it is not known. */
static int version_of(const struct module *driver)
{
	int (*get_version)(int *version) = library_function(driver, "cuDriverGetVersion");
	int version;
	return get_version && get_version(&version) == 0 ? version : 0;
}

static void describe_driver(const struct module *driver, int version)
{
	int (*get_count)(int *count) = library_function(driver, "cuDeviceGetCount");
	int count;

	if (version)
		note_fact("cuda", "driver_version", FACT_TEXT, "%d.%d", version / 1000,
			  version % 1000 / 10);
	if (get_count && get_count(&count) == 0)
		for (int ordinal = 0; ordinal < count; ordinal++)
			describe_device(driver, ordinal);
}

static bool is_adopted;

static void adopt(const struct module *driver)
{
	if (__atomic_exchange_n(&is_adopted, true, __ATOMIC_RELAXED))
		return;
	__atomic_store_n(&name_getters[0], library_function(driver, "cuFuncGetName"),
			 __ATOMIC_RELAXED);
	__atomic_store_n(&name_getters[1], library_function(driver, "cuKernelGetName"),
			 __ATOMIC_RELAXED);
	capture_use_driver(driver);
	int version = version_of(driver);
	describe_driver(driver, version);
	if (!device_time_is_wanted())
		return;
	int mode = capture_mode_relax();
	cupti_start(driver, version / 1000);
	capture_mode_restore(mode);
}

struct rule_value cuda_initialised(const struct rule_call *call, int64_t operand)
{
	(void)operand;
	adopt(call->spec->module);
	return UNKNOWN_VALUE;
}

/* Until cuInit the driver refuses to count its devices, and being asked does not start it. */
void cuda_adopt_running_driver(void)
{
	if (!scan_late_path() || __atomic_load_n(&is_adopted, __ATOMIC_RELAXED))
		return;
	for (const struct module *module = modules_newest(); module; module = module->older) {
		int (*get_count)(int *count) =
			module->end ? library_function(module, "cuDeviceGetCount") : NULL;
		int count;
		if (get_count && get_count(&count) == 0)
			adopt(module);
	}
}
