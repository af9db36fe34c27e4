/* Calls to the stand-ins of HIP, rocBLAS and rocSOLVER. */
#include "rocm/standins/rocblas_api.h"
#include "support/programs/steps.h"

#define STREAM ((void *)0x5700)

static void *executable;
static struct handle *handles[2];
static struct handle *handle;
static void *device;

static void report(int status)
{
	if (status != 0)
		printf("status %d\n", status);
}

STEP(create)
{
	report(rocblas_create_handle(&handles[number(operand)]));
	handle = handles[number(operand)];
}

STEP(use)
{
	handle = handles[number(operand)];
}

STEP(destroy)
{
	report(rocblas_destroy_handle(handle));
}

/* The tracer has not seen this handle made, so it cannot know the pointer mode. */
STEP(unseen)
{
	static struct handle made_elsewhere = {.pointer_mode = DEVICE_MODE};

	handle = &made_elsewhere;
}

STEP(mode)
{
	report(rocblas_set_pointer_mode(handle, number(operand)));
}

STEP(atomics)
{
	report(rocblas_set_atomics_mode(handle, number(operand)));
}

STEP(math)
{
	report(rocblas_set_math_mode(handle, number(operand)));
}

STEP(sgemm)
{
	report(rocblas_sgemm(handle, NO_TRANSPOSE, TRANSPOSE, 72, 56, 40, &(float){1}, device, 72,
			     device, 56, &(float){0}, device, 80));
}

STEP(stream)
{
	report(rocblas_set_stream(handle, STREAM));
}

/* A size query reads no scalar, so any pointer will do for it. */
static void *scalar(void *on_host)
{
	return handle->pointer_mode == HOST_MODE && !handle->size_query ? on_host : device;
}

STEP(gemm)
{
	report(rocblas_dgemm(handle, NO_TRANSPOSE, TRANSPOSE, number(operand), 80, 64,
			     scalar(&(double){1.5}), device, 96, device, 81, scalar(&(double){-2}),
			     device, 97));
}

STEP(dot)
{
	double result = 0;

	report(rocblas_ddot(handle, 7, device, 1, device, 2, scalar(&result)));
	printf("dot %g\n", result);
}

STEP(axpy)
{
	report(rocblas_zaxpy_64(handle, 5000000000, scalar(&(double complex){2 - 0.5 * I}), device,
				1, device, -3));
}

static void gemm_ex(int input, int compute, const void *alpha, const void *beta)
{
	report(rocblas_gemm_ex(handle, TRANSPOSE, NO_TRANSPOSE, 2, 3, 4, alpha, device, input, 5,
			       device, input, 6, beta, device, compute, 7, device, compute, 8,
			       compute, 0, 9, 4));
}

STEP(formats)
{
	gemm_ex(F16_R, F16_R, &(uint16_t){0x3e00}, &(uint16_t){0xc000});
	gemm_ex(F16_R, F32_R, &(float){0.25F}, &(float){3});
	gemm_ex(I8_R, I32_R, &(int32_t){-7}, &(int32_t){1});
	gemm_ex(F64_C, F64_C, &(double complex){1 + 2 * I}, &(double complex){-I * 4 + 3});
}

STEP(trmm)
{
	report(rocblas_dtrmm_strided_batched(handle, RIGHT, LOWER, TRANSPOSE, UNIT, 10, 20,
					     &(double){0.5}, device, 21, 500, device, 11, 600,
					     SINCE_ROCM_6(device, 12, 700, ) 3));
}

STEP(getrf)
{
	report(rocsolver_dgetrf(handle, 90, 70, device, 91, device, device));
}

STEP(ask_size)
{
	report(rocblas_start_device_memory_size_query(handle));
}

STEP(take_size)
{
	size_t size;

	report(rocblas_stop_device_memory_size_query(handle, &size));
}

STEP(variadic)
{
	report(rocblas_set_optimal_device_memory_size_impl(handle, 16, 1UL, 2UL, 3UL, 4UL, 5UL, 6UL,
							   7UL, 8UL, 9UL, 10UL, 11UL, 12UL, 13UL,
							   14UL, 15UL, 16UL));
}

/* The name's memory is reused before the launch. */
STEP(module_kernel)
{
	char name[32];
	void *function;

	snprintf(name, sizeof name, "%s", operand);
	report(hipModuleGetFunction(&function, NULL, name));
	snprintf(name, sizeof name, "overwritten");
	report(ext_launch(function, 1024, 2, 3, 256, 1, 1, 64, NULL, NULL, NULL, NULL, NULL, 1));
}

STEP(capture)
{
	REQUIRE(hipStreamBeginCapture(STREAM, 0) == 0);
}

STEP(end_capture)
{
	void *captured;

	REQUIRE(hipStreamEndCapture(STREAM, &captured) == 0);
	REQUIRE(hipGraphInstantiateWithFlags(&executable, captured, 0) == 0);
}

STEP(graph)
{
	REQUIRE(hipGraphLaunch(executable, NULL) == 0);
}

STEP(touch_device)
{
	printf("%d\n", *(char *)device);
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"create", create},
		{"use", use},
		{"destroy", destroy},
		{"unseen", unseen},
		{"mode", mode},
		{"math", math},
		{"sgemm", sgemm},
		{"atomics", atomics},
		{"stream", stream},
		{"gemm", gemm},
		{"dot", dot},
		{"axpy", axpy},
		{"formats", formats},
		{"trmm", trmm},
		{"getrf", getrf},
		{"ask-size", ask_size},
		{"take-size", take_size},
		{"variadic", variadic},
		{"module-kernel", module_kernel},
		{"capture", capture},
		{"end-capture", end_capture},
		{"graph", graph},
		{"touch-device", touch_device},
		{0},
	};

	(void)argc;
	REQUIRE(hipMalloc(&device, 4096) == 0);
	return take_steps(steps, argv);
}
