/* `solve N` runs a kernel of its own, cuBLAS in both pointer modes and four of cuSOLVER's routines,
 * and prints a hash of each result. */
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cusolverDn.h>

#include <vector>

#include "kernel_count.h"

/* Symmetric and diagonally dominant, and so positive definite. */
template <typename Real> __global__ void fill_matrix(Real *a, int n)
{
	int row = blockIdx.x * blockDim.x + threadIdx.x;
	int column = blockIdx.y;

	if (row < n)
		a[row + (size_t)column * n] =
			Real(1) / (1 + row + column) + (row == column ? n : 0);
}

template <typename Element> static Element *allocate(size_t count)
{
	Element *address;

	SUCCEED(cudaMalloc(&address, count * sizeof(Element)));
	return address;
}

static double *new_matrix(int n)
{
	double *a = allocate<double>((size_t)n * n);

	fill_matrix<<<dim3((n + 127) / 128, n), 128>>>(a, n);
	SUCCEED(cudaGetLastError());
	return a;
}

static void print_hash(const char *name, const double *values, size_t count, const int *device_info)
{
	std::vector<unsigned char> bytes(count * sizeof(double));
	unsigned long long hash = 14695981039346656037ULL;
	int info = 0;

	if (device_info)
		SUCCEED(cudaMemcpy(&info, device_info, sizeof(info), cudaMemcpyDeviceToHost));
	SUCCEED(info);
	SUCCEED(cudaMemcpy(bytes.data(), values, bytes.size(), cudaMemcpyDeviceToHost));
	for (unsigned char byte : bytes)
		hash = (hash ^ byte) * 1099511628211ULL;
	printf("%s %016llx\n", name, hash);
}

static void multiply(int n)
{
	const double scalars[] = {1.5, 0.5};
	double *device_scalars = allocate<double>(2);
	double *a = new_matrix(n);
	double *c = new_matrix(n);
	cublasHandle_t handle;

	SUCCEED(cudaMemcpy(device_scalars, scalars, sizeof(scalars), cudaMemcpyHostToDevice));
	SUCCEED(cublasCreate(&handle));
	SUCCEED(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, n, n, n, scalars, a, n, a, n,
			    scalars + 1, c, n));
	SUCCEED(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
	SUCCEED(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, n, n, n, device_scalars, a, n, a, n,
			    device_scalars + 1, c, n));
	SUCCEED(cublasDnrm2(handle, n, c, 1, device_scalars));
	print_hash("gemm", c, (size_t)n * n, nullptr);
	print_hash("nrm2", device_scalars, 1, nullptr);
	SUCCEED(cublasDestroy(handle));
}

static void factor(int n)
{
	const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
	const cusolverEigMode_t vectors = CUSOLVER_EIG_MODE_VECTOR;
	int *pivots = allocate<int>(n);
	int *info = allocate<int>(1);
	double *eigenvalues = allocate<double>(n);
	double *a = new_matrix(n);
	double *b = new_matrix(n);
	cusolverDnHandle_t handle;
	int size;

	SUCCEED(cusolverDnCreate(&handle));
	SUCCEED(cusolverDnDgetrf_bufferSize(handle, n, n, a, n, &size));
	SUCCEED(cusolverDnDgetrf(handle, n, n, a, n, allocate<double>(size), pivots, info));
	print_hash("getrf", a, (size_t)n * n, info);
	SUCCEED(cusolverDnDgetrs(handle, CUBLAS_OP_N, n, n, a, n, pivots, b, n, info));
	print_hash("getrs", b, (size_t)n * n, info);

	a = new_matrix(n);
	SUCCEED(cusolverDnDpotrf_bufferSize(handle, lower, n, a, n, &size));
	SUCCEED(cusolverDnDpotrf(handle, lower, n, a, n, allocate<double>(size), size, info));
	print_hash("potrf", a, (size_t)n * n, info);

	a = new_matrix(n);
	SUCCEED(cusolverDnDsyevd_bufferSize(handle, vectors, lower, n, a, n, eigenvalues, &size));
	SUCCEED(cusolverDnDsyevd(handle, vectors, lower, n, a, n, eigenvalues,
				 allocate<double>(size), size, info));
	print_hash("syevd", eigenvalues, n, info);
	SUCCEED(cusolverDnDestroy(handle));
}

int main(int argc, char **argv)
{
	int n = argc == 2 ? atoi(argv[1]) : 0;

	SUCCEED(n <= 0);
	start_counting();
	multiply(n);
	factor(n);
	SUCCEED(cudaDeviceSynchronize());
	write_count();
	return 0;
}
