/* `loops KIND` runs a loop whose fault is known, and prints the line that is to blame and the
 * nanoseconds that the host spent asleep. Its long kernel takes a millisecond by the device's own
 * clock. Every kind starts slowly, as real programs do.
 *
 * KIND is healthy, pinned, sleep, launches, wait or pageable. The first two have no fault. */
#include <cuda.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "kernel_count.h"
#include "spin_kernel.h"

#define TURNS 50
#define BRIEF_LAUNCHES 20000
#define BYTES (1 << 20)
#define COPIES 8

static const char ptx[] = SPIN_PTX ".visible .entry brief() { ret; }\n";

static CUfunction spin, brief;
static CUdeviceptr on_device;
static int blamed_line;
static int64_t slept_ns;

#define LAUNCH(kernel) SUCCEED(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL))
#define BLAMED(statement) \
	do { \
		blamed_line = __LINE__; \
		statement; \
	} while (0)

static int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void sleep_for(unsigned microseconds)
{
	slept_ns -= now_ns();
	usleep(microseconds);
	slept_ns += now_ns();
}

static void take_turn(const char *kind, const char *pinned)
{
	static char pageable[BYTES];

	if (strcmp(kind, "healthy") == 0) {
		LAUNCH(spin);
		LAUNCH(spin);
	} else if (strcmp(kind, "pinned") == 0) {
		SUCCEED(cuMemcpyHtoDAsync(on_device, pinned, BYTES, NULL));
		LAUNCH(spin);
	} else if (strcmp(kind, "sleep") == 0) {
		sleep_for(5000);
		BLAMED(LAUNCH(spin));
	} else if (strcmp(kind, "launches") == 0) {
		for (int i = 0; i < BRIEF_LAUNCHES / TURNS; i++)
			BLAMED(LAUNCH(brief));
	} else if (strcmp(kind, "wait") == 0) {
		for (int i = 0; i < 4; i++)
			LAUNCH(spin);
		BLAMED(SUCCEED(cuStreamSynchronize(NULL)));
		sleep_for(1500);
	} else {
		SUCCEED(strcmp(kind, "pageable"));
		for (int i = 0; i < COPIES; i++)
			BLAMED(SUCCEED(cuMemcpyHtoDAsync(on_device, pageable, BYTES, NULL)));
		LAUNCH(brief);
	}
}

int main(int argc, char **argv)
{
	CUdevice device;
	CUcontext context;
	CUmodule module;
	void *pinned;

	SUCCEED(argc != 2);
	SUCCEED(cuInit(0));
	SUCCEED(cuDeviceGet(&device, 0));
	SUCCEED(cuDevicePrimaryCtxRetain(&context, device));
	SUCCEED(cuCtxSetCurrent(context));
	SUCCEED(cuModuleLoadData(&module, ptx));
	SUCCEED(cuModuleGetFunction(&spin, module, "spin"));
	SUCCEED(cuModuleGetFunction(&brief, module, "brief"));
	SUCCEED(cuMemAlloc(&on_device, BYTES));
	SUCCEED(cuMemAllocHost(&pinned, BYTES));
	usleep(100000);
	for (int turn = 0; turn < TURNS; turn++)
		take_turn(argv[1], pinned);
	SUCCEED(cuCtxSynchronize());
	printf("%d %" PRId64 "\n", blamed_line, slept_ns);
	return 0;
}
