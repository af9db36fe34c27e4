/* Builds cuDNN's graphs, for the kit and for tests/e2e/cudnn. Define SUCCEED first. Each descriptor
 * is destroyed as soon as the next has taken it. */
#ifndef DIAGTRACE_TEST_CUDNN_GRAPHS_H
#define DIAGTRACE_TEST_CUDNN_GRAPHS_H

#include <cudnn.h>
#include <stdbool.h>

#define MOST_OPERATIONS 16
#define NEW(kind) created(CUDNN_BACKEND_##kind##_DESCRIPTOR)
#define SET(descriptor, name, type, count, values) \
	SUCCEED(cudnnBackendSetAttribute(descriptor, CUDNN_ATTR_##name, CUDNN_TYPE_##type, count, \
					 values))
#define GIVE(descriptor, name, part) give(descriptor, CUDNN_ATTR_##name, part)
#define SIZES(...) \
	(sizes) \
	{ \
		sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), \
		{ \
			__VA_ARGS__ \
		} \
	}

typedef cudnnBackendDescriptor_t descriptor;
typedef struct {
	int64_t count, each[6];
} sizes;

static descriptor operations[MOST_OPERATIONS];
static int operation_count;
static bool channels_last;

static inline descriptor created(cudnnBackendDescriptorType_t kind)
{
	descriptor made;
	SUCCEED(cudnnBackendCreateDescriptor(kind, &made));
	return made;
}

static inline void give(descriptor whole, cudnnBackendAttributeName_t name, descriptor part)
{
	SUCCEED(cudnnBackendSetAttribute(whole, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &part));
	SUCCEED(cudnnBackendDestroyDescriptor(part));
}

/* A name in lower case is that of a virtual tensor, and # that of a scalar passed by value. */
static inline descriptor tensor(int64_t name, sizes lengths)
{
	descriptor made = NEW(TENSOR);
	int64_t strides[6], stride = channels_last ? lengths.each[1] : 1;
	for (int64_t i = lengths.count - 1; i >= 0; i--) {
		bool is_channel = channels_last && i == 1;
		strides[i] = is_channel ? 1 : stride;
		stride *= is_channel ? 1 : lengths.each[i];
	}
	cudnnDataType_t type = name == '#' ? CUDNN_DATA_FLOAT : CUDNN_DATA_HALF;
	SET(made, TENSOR_DATA_TYPE, DATA_TYPE, 1, &type);
	SET(made, TENSOR_DIMENSIONS, INT64, lengths.count, lengths.each);
	SET(made, TENSOR_STRIDES, INT64, lengths.count, strides);
	SET(made, TENSOR_UNIQUE_ID, INT64, 1, &name);
	SET(made, TENSOR_BYTE_ALIGNMENT, INT64, 1, &(int64_t){16});
	SET(made, TENSOR_IS_VIRTUAL, BOOLEAN, 1, &(bool){name >= 'a'});
	SET(made, TENSOR_IS_BY_VALUE, BOOLEAN, 1, &(bool){name == '#'});
	SUCCEED(cudnnBackendFinalize(made));
	return made;
}

static inline void add(descriptor operation)
{
	SUCCEED(cudnnBackendFinalize(operation));
	operations[operation_count++] = operation;
}

static inline void multiply(const char *names, sizes a, sizes b, sizes c)
{
	descriptor how = NEW(MATMUL), made = NEW(OPERATION_MATMUL);
	SET(how, MATMUL_COMP_TYPE, DATA_TYPE, 1, &(cudnnDataType_t){CUDNN_DATA_FLOAT});
	SUCCEED(cudnnBackendFinalize(how));
	GIVE(made, OPERATION_MATMUL_DESC, how);
	GIVE(made, OPERATION_MATMUL_ADESC, tensor(names[0], a));
	GIVE(made, OPERATION_MATMUL_BDESC, tensor(names[1], b));
	GIVE(made, OPERATION_MATMUL_CDESC, tensor(names[2], c));
	add(made);
}

static inline void normalise(int64_t rows, int64_t columns)
{
	descriptor made = NEW(OPERATION_NORM_FORWARD);
	SET(made, OPERATION_NORM_FWD_MODE, NORM_MODE, 1, &(cudnnBackendNormMode_t){CUDNN_RMS_NORM});
	SET(made, OPERATION_NORM_FWD_PHASE, NORM_FWD_PHASE, 1,
	    &(cudnnBackendNormFwdPhase_t){CUDNN_NORM_FWD_INFERENCE});
	GIVE(made, OPERATION_NORM_FWD_XDESC, tensor('X', SIZES(rows, columns, 1, 1)));
	GIVE(made, OPERATION_NORM_FWD_YDESC, tensor('Y', SIZES(rows, columns, 1, 1)));
	GIVE(made, OPERATION_NORM_FWD_SCALE_DESC, tensor('S', SIZES(1, columns, 1, 1)));
	GIVE(made, OPERATION_NORM_FWD_EPSILON_DESC, tensor('#', SIZES(1, 1, 1, 1)));
	add(made);
}

/* Takes the operations that were added. Without a handle, cuDNN may refuse to finalize it. */
static inline descriptor graph(cudnnHandle_t handle)
{
	descriptor made = NEW(OPERATIONGRAPH);
	SET(made, OPERATIONGRAPH_OPS, BACKEND_DESCRIPTOR, operation_count, operations);
	if (handle)
		SET(made, OPERATIONGRAPH_HANDLE, HANDLE, 1, &handle);
	cudnnStatus_t status = cudnnBackendFinalize(made);
	if (handle)
		SUCCEED(status);
	while (operation_count > 0)
		SUCCEED(cudnnBackendDestroyDescriptor(operations[--operation_count]));
	return made;
}

#endif
