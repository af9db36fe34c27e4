/* A program that is linked with no CUDA library, and finds functions as cudart and JAX do. */
#include <cuda.h>
#include <dlfcn.h>

#include "support/programs/steps.h"

static void *library;
static __typeof__(cuGetProcAddress) *get_address;
static CUresult (*get_address_v1)(const char *, void **, int, cuuint64_t);
static cuuint64_t flags;
static void *found;
static void *handle;

STEP(open_library)
{
	library = dlopen(operand, RTLD_NOW | RTLD_LOCAL);
	if (!library)
		require(false, dlerror());
}

STEP(find_symbol)
{
	found = dlsym(library, operand);
	REQUIRE(found);
}

/* Takes the function that was found last as cuGetProcAddress for later queries. The operand is its
 * version, 1 or 2. */
STEP(adopt)
{
	get_address = number(operand) == 2 ? found : NULL;
	get_address_v1 = number(operand) == 1 ? found : NULL;
}

STEP(per_thread)
{
	flags = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
}

/* The operand is VERSION:NAME. */
STEP(query)
{
	const char *name = strchr(operand, ':') + 1;
	CUdriverProcAddressQueryResult outcome = CU_GET_PROC_ADDRESS_SUCCESS;
	CUresult status = get_address ? get_address(name, &found, number(operand), flags, &outcome)
				      : get_address_v1(name, &found, number(operand), flags);

	if (!found)
		printf("null %d %d\n", status, outcome);
}

STEP(query_badly)
{
	printf("%d\n", get_address("cuInit", NULL, 2000, 0, NULL));
}

STEP(compare_with_symbol)
{
	puts(found == dlsym(library, operand) ? "same" : "different");
}

STEP(call_with_zero)
{
	printf("%d\n", ((int (*)(long))found)(0));
}

STEP(create)
{
	printf("%d\n", ((int (*)(void **))found)(&handle));
}

/* The next three steps call the function that was found last, as cuMemcpyHtoD, cudnnAddTensor and
 * ncclAllReduce. */
STEP(upload)
{
	static const char bytes[24];
	char target[sizeof(bytes)];

	printf("%d\n", ((__typeof__(cuMemcpyHtoD) *)found)((CUdeviceptr)target, bytes, 24));
}

STEP(add_tensor)
{
	int (*add)(void *, void *, void *, void *, void *, void *, void *) = found;
	void *unreadable = (void *)64;

	printf("%d\n", add(handle, unreadable, NULL, unreadable, unreadable, NULL, unreadable));
}

STEP(reduce)
{
	int (*all_reduce)(void *, void *, size_t, int, int, void *, void *) = found;

	printf("%d\n", all_reduce(NULL, NULL, 1, 0, 0, NULL, NULL));
}

int main(__attribute__((unused)) int argc, char **argv)
{
	static const struct step steps[] = {
		{"open", open_library},
		{"dlsym", find_symbol},
		{"adopt", adopt},
		{"per_thread", per_thread},
		{"query", query},
		{"query_badly", query_badly},
		{"compare", compare_with_symbol},
		{"call", call_with_zero},
		{"create", create},
		{"upload", upload},
		{"add_tensor", add_tensor},
		{"reduce", reduce},
		{0},
	};

	return take_steps(steps, argv);
}
