/* A HIP whose calls succeed, which the real one's do not without a device. */
#include "rocblas_api.h"

#include <stdio.h>
#include <sys/mman.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

int hipMalloc(void **memory, size_t size)
{
	*memory = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return *memory == MAP_FAILED;
}

/* Every function gets the same address, as it may once its module is unloaded. */
int hipModuleGetFunction(void **function, void *module, const char *name)
{
	static char only_function;

	*function = &only_function;
	return 0;
}

void register_function(void **modules, const void *stub, char *device_function, const char *name,
		       unsigned thread_limit, void *tid, void *bid, void *block, void *grid,
		       int *warp_size)
{
	printf("registered %s, warp %d\n", name, warp_size ? *warp_size : 0);
}

int hipMemset3DAsync(struct pitched_pointer memory, int value, struct extent extent, void *stream)
{
	printf("set %zu %zu %zu, %d, %zu %zu %zu, %p\n", memory.pitch, memory.width, memory.height,
	       value, extent.width, extent.height, extent.depth, stream);
	return 0;
}

int hipLaunchKernel(const void *stub, struct dim3 grid, struct dim3 block, void **arguments,
		    size_t shared, void *stream)
{
	printf("launch %u %u %u, %u %u %u, %zu\n", grid.x, grid.y, grid.z, block.x, block.y,
	       block.z, shared);
	return 0;
}

/* One stream can be captured at a time, and its handle serves as that of its graph. */
static void *captured_stream;

int hipStreamBeginCapture(void *stream, int mode)
{
	captured_stream = stream;
	return 0;
}

int hipStreamGetCaptureInfo_v2(void *stream, int *status, unsigned long long *id, void **graph,
			       void *const **nodes, size_t *count)
{
	*status = stream == captured_stream;
	*graph = stream;
	*count = 0;
	return 0;
}

int hipStreamEndCapture(void *stream, void **graph)
{
	*graph = captured_stream;
	captured_stream = NULL;
	return 0;
}

int hipGraphInstantiateWithFlags(void **executable, void *graph, unsigned long long flags)
{
	*executable = (char *)graph + 1;
	return 0;
}

int hipGraphLaunch(void *graph, void *stream)
{
	return 0;
}

int ext_launch(void *function, unsigned global_x, unsigned global_y, unsigned global_z,
	       unsigned local_x, unsigned local_y, unsigned local_z, size_t shared, void *stream,
	       void **arguments, void **extra, void *start, void *stop, unsigned flags)
{
	printf("ext launch %u %u, flags %u\n", global_x, local_z, flags);
	return 0;
}
