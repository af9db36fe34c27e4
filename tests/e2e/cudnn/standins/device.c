/* The part of cuDNN that needs a device. It goes in front of the real library, which keeps the
 * descriptors and says how large their tensors are. See cuda/standins/strict.h. */
#include <cudnn.h>
#include <string.h>

#include "cuda/standins/strict.h"

#define FASTEST 1
#define ENGINE_CONFIGS 2
#define WORKSPACE(algo) (1000 * ((size_t)(algo) + 1))

cudnnStatus_t cudnnCreate(cudnnHandle_t *handle)
{
	*handle = (cudnnHandle_t)0xd100;
	return start_device() ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_NOT_INITIALIZED;
}

cudnnStatus_t cudnnDestroy(UNUSED cudnnHandle_t handle)
{
	return CUDNN_STATUS_SUCCESS;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): bodies are shared.

/* Heuristics write into descriptors that the program made, and may have fewer than it asks for. */
cudnnStatus_t cudnnBackendGetAttribute(UNUSED cudnnBackendDescriptor_t descriptor,
				       cudnnBackendAttributeName_t name,
				       UNUSED cudnnBackendAttributeType_t type,
				       UNUSED int64_t requested, int64_t *count,
				       UNUSED void *values)
{
	REQUIRE(name == CUDNN_ATTR_ENGINEHEUR_RESULTS);
	*count = ENGINE_CONFIGS;
	return CUDNN_STATUS_SUCCESS;
}

static bool has_tensor(cudnnTensorDescriptor_t descriptor, const void *address)
{
	size_t size;
	return cudnnGetTensorSizeInBytes(descriptor, &size) == 0 &&
	       has_bytes(address, (int64_t)size);
}

static bool has_filter(cudnnFilterDescriptor_t descriptor, const void *address)
{
	size_t size;
	return cudnnGetFilterSizeInBytes(descriptor, &size) == 0 &&
	       has_bytes(address, (int64_t)size);
}

static bool agree(cudnnTensorDescriptor_t x, cudnnFilterDescriptor_t w,
		  cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t y)
{
	int rank, lengths[5], strides[5], expected[5];
	cudnnDataType_t type;
	return cudnnGetTensorNdDescriptor(y, 5, &type, &rank, lengths, strides) == 0 &&
	       cudnnGetConvolutionNdForwardOutputDim(convolution, x, w, rank, expected) == 0 &&
	       memcmp(lengths, expected, (size_t)rank * sizeof(int)) == 0;
}

/* A and B are the kinds of the two inputs, and C that of the result. */
#define has_Tensor has_tensor
#define has_Filter has_filter
#define DIRECTION(name, algo_type, A, B, C, x, w, y) \
	cudnnStatus_t cudnnFindConvolution##name##Algorithm( \
		UNUSED cudnnHandle_t handle, cudnn##A##Descriptor_t a, cudnn##B##Descriptor_t b, \
		cudnnConvolutionDescriptor_t convolution, cudnn##C##Descriptor_t c, int requested, \
		int *found, algo_type##Perf_t *results) \
	{ \
		REQUIRE(requested == 1); \
		memset(results, 0xff, sizeof(*results)); \
		results->algo = FASTEST; \
		results->status = CUDNN_STATUS_SUCCESS; \
		*found = 1; \
		return agree(x, w, convolution, y) ? CUDNN_STATUS_SUCCESS \
						   : CUDNN_STATUS_BAD_PARAM; \
	} \
	cudnnStatus_t cudnnGetConvolution##name##WorkspaceSize( \
		UNUSED cudnnHandle_t handle, cudnn##A##Descriptor_t a, cudnn##B##Descriptor_t b, \
		cudnnConvolutionDescriptor_t convolution, cudnn##C##Descriptor_t c, \
		algo_type##_t algo, size_t *size) \
	{ \
		*size = WORKSPACE(algo); \
		return agree(x, w, convolution, y) ? CUDNN_STATUS_SUCCESS \
						   : CUDNN_STATUS_BAD_PARAM; \
	} \
	cudnnStatus_t cudnnConvolution##name( \
		UNUSED cudnnHandle_t handle, const void *alpha, cudnn##A##Descriptor_t a, \
		const void *first, cudnn##B##Descriptor_t b, const void *second, \
		cudnnConvolutionDescriptor_t convolution, algo_type##_t algo, void *workspace, \
		size_t size, const void *beta, cudnn##C##Descriptor_t c, void *result) \
	{ \
		REQUIRE(is_on_host(alpha) && is_on_host(beta) && agree(x, w, convolution, y)); \
		REQUIRE(has_##A(a, first) && has_##B(b, second) && has_##C(c, result)); \
		REQUIRE(size >= WORKSPACE(algo) && has_bytes(workspace, (int64_t)size)); \
		return launch(); \
	}

DIRECTION(Forward, cudnnConvolutionFwdAlgo, Tensor, Filter, Tensor, a, b, c)
DIRECTION(BackwardData, cudnnConvolutionBwdDataAlgo, Filter, Tensor, Tensor, c, a, b)
DIRECTION(BackwardFilter, cudnnConvolutionBwdFilterAlgo, Tensor, Tensor, Filter, a, c, b)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
