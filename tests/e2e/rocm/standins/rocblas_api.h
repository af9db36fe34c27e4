/* The part of HIP, rocBLAS and rocSOLVER that the stand-ins implement, with AMD's constants. */
#ifndef DIAGTRACE_STANDIN_ROCBLAS_API_H
#define DIAGTRACE_STANDIN_ROCBLAS_API_H

#include <complex.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	NO_TRANSPOSE = 111,
	TRANSPOSE = 112,
	LOWER = 122,
	UNIT = 132,
	RIGHT = 142,
	F16_R = 150,
	F32_R = 151,
	F64_C = 155,
	I8_R = 160,
	I32_R = 162,
};

enum {
	HOST_MODE = 0,
	DEVICE_MODE = 1,
};

enum {
	INVALID_HANDLE = 1,
	INVALID_SIZE = 4,
	SIZE_INCREASED = 9,
};

struct dim3 {
	unsigned x, y, z;
};

struct handle {
	bool in_use;
	bool size_query;
	int pointer_mode;
	void *stream;
};

/* Any access to this memory faults. */
int hipMalloc(void **memory, size_t size);
int hipModuleGetFunction(void **function, void *module, const char *name);

struct pitched_pointer {
	void *address;
	size_t pitch, width, height;
};

struct extent {
	size_t width, height, depth;
};

int hipMemset3DAsync(struct pitched_pointer memory, int value, struct extent extent, void *stream);
int hipStreamBeginCapture(void *stream, int mode);
int hipStreamGetCaptureInfo_v2(void *stream, int *status, unsigned long long *id, void **graph,
			       void *const **nodes, size_t *count);
int hipStreamEndCapture(void *stream, void **graph);
int hipGraphInstantiateWithFlags(void **executable, void *graph, unsigned long long flags);
int hipGraphLaunch(void *graph, void *stream);
int hipLaunchKernel(const void *stub, struct dim3 grid, struct dim3 block, void **arguments,
		    size_t shared, void *stream);

void register_function(void **modules, const void *stub, char *device_function, const char *name,
		       unsigned thread_limit, void *tid, void *bid, void *block, void *grid,
		       int *warp_size) __asm__("__hipRegisterFunction");

int ext_launch(void *function, unsigned global_x, unsigned global_y, unsigned global_z,
	       unsigned local_x, unsigned local_y, unsigned local_z, size_t shared, void *stream,
	       void **arguments, void **extra, void *start, void *stop,
	       unsigned flags) __asm__("_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_"
				       "tjjjjjjmP12ihipStream_tPPvS4_"
				       "P11ihipEvent_tS6_j");

int rocblas_create_handle(struct handle **handle);
int rocblas_destroy_handle(struct handle *handle);
int rocblas_set_stream(struct handle *handle, void *stream);
int rocblas_get_pointer_mode(struct handle *handle, int *mode);
int rocblas_set_pointer_mode(struct handle *handle, int mode);
int rocblas_set_math_mode(struct handle *handle, int mode);
int rocblas_sgemm(struct handle *handle, int transa, int transb, int m, int n, int k,
		  const float *alpha, const float *a, int lda, const float *b, int ldb,
		  const float *beta, float *c, int ldc);
int rocblas_set_atomics_mode(struct handle *handle, int mode);
int rocblas_start_device_memory_size_query(struct handle *handle);
int rocblas_stop_device_memory_size_query(struct handle *handle, size_t *size);
int rocblas_set_optimal_device_memory_size_impl(struct handle *handle, size_t count, ...);

int rocblas_ddot(struct handle *handle, int n, const double *x, int incx, const double *y, int incy,
		 double *result);
int rocblas_zaxpy_64(struct handle *handle, int64_t n, const double complex *alpha, const void *x,
		     int64_t incx, void *y, int64_t incy);
int rocblas_dgemm(struct handle *handle, int transa, int transb, int m, int n, int k,
		  const double *alpha, const double *a, int lda, const double *b, int ldb,
		  const double *beta, double *c, int ldc);
int rocblas_gemm_ex(struct handle *handle, int transa, int transb, int m, int n, int k,
		    const void *alpha, const void *a, int a_type, int lda, const void *b,
		    int b_type, int ldb, const void *beta, const void *c, int c_type, int ldc,
		    void *d, int d_type, int ldd, int compute_type, int algo, int solution_index,
		    unsigned flags);

#ifdef TRMM_IN_PLACE
#define SINCE_ROCM_6(...)
#else
#define SINCE_ROCM_6(...) __VA_ARGS__
#endif

int rocblas_dtrmm_strided_batched(struct handle *handle, int side, int uplo, int transa, int diag,
				  int m, int n, const double *alpha, const double *a, int lda,
				  int64_t stride_a, double *b, int ldb, int64_t stride_b,
				  SINCE_ROCM_6(double *c, int ldc, int64_t stride_c, ) int count);

int rocsolver_dgetrf(struct handle *handle, int m, int n, double *a, int lda, int *pivots,
		     int *info);

#endif
