/* `known_cudnn_graphs KIND` runs one of cuDNN's graphs three times. KIND is matmul or norm. */
#include <cudnn.h>
#include <string.h>

#include "device_arrays.h"

#include "cudnn_graphs.h"

#define RUNS 3
#define MOST_CONFIGURATIONS 16
#define TENSOR_BYTES (1 << 20)

/* The first of the heuristics' configurations that this GPU can run, or NULL. */
static descriptor plan_for(cudnnHandle_t handle, descriptor whole, cudnnBackendHeurMode_t mode)
{
	descriptor heuristics = NEW(ENGINEHEUR), configurations[MOST_CONFIGURATIONS];
	int64_t count;

	SET(heuristics, ENGINEHEUR_OPERATION_GRAPH, BACKEND_DESCRIPTOR, 1, &whole);
	SET(heuristics, ENGINEHEUR_MODE, HEUR_MODE, 1, &mode);
	if (cudnnBackendFinalize(heuristics) != CUDNN_STATUS_SUCCESS)
		return NULL;
	for (int i = 0; i < MOST_CONFIGURATIONS; i++)
		configurations[i] = NEW(ENGINECFG);
	SUCCEED(cudnnBackendGetAttribute(heuristics, CUDNN_ATTR_ENGINEHEUR_RESULTS,
					 CUDNN_TYPE_BACKEND_DESCRIPTOR, MOST_CONFIGURATIONS, &count,
					 configurations));
	for (int i = 0; i < count && i < MOST_CONFIGURATIONS; i++) {
		descriptor plan = NEW(EXECUTION_PLAN);

		SET(plan, EXECUTION_PLAN_HANDLE, HANDLE, 1, &handle);
		SET(plan, EXECUTION_PLAN_ENGINE_CONFIG, BACKEND_DESCRIPTOR, 1, &configurations[i]);
		if (cudnnBackendFinalize(plan) == CUDNN_STATUS_SUCCESS)
			return plan;
	}
	return NULL;
}

/* `names` are those of the graph's tensors, of which there are at most four. */
static descriptor pack_for(descriptor plan, const char *names)
{
	static float epsilon = 1e-5F;
	descriptor pack = NEW(VARIANT_PACK);
	int64_t ids[4], count = 0, bytes, given;
	void *addresses[4];

	for (; names[count]; count++) {
		ids[count] = (unsigned char)names[count];
		addresses[count] = names[count] == '#' ? &epsilon : device_zeros(TENSOR_BYTES);
	}
	SUCCEED(cudnnBackendGetAttribute(plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
					 CUDNN_TYPE_INT64, 1, &given, &bytes));

	void *workspace = device_zeros((size_t)bytes + 1);

	SET(pack, VARIANT_PACK_UNIQUE_IDS, INT64, count, ids);
	SET(pack, VARIANT_PACK_DATA_POINTERS, VOID_PTR, count, addresses);
	SET(pack, VARIANT_PACK_WORKSPACE, VOID_PTR, 1, &workspace);
	SUCCEED(cudnnBackendFinalize(pack));
	return pack;
}

int main(int argc, char **argv)
{
	cudnnHandle_t handle;

	SUCCEED(argc != 2);
	use_first_device();
	SUCCEED(cudnnCreate(&handle));

	bool is_norm = strcmp(argv[1], "norm") == 0;

	channels_last = is_norm;
	if (is_norm)
		normalise(64, 1024);
	else
		multiply("ABC", SIZES(3, 128, 256), SIZES(3, 256, 64), SIZES(3, 128, 64));

	descriptor whole = graph(handle);
	descriptor plan = plan_for(handle, whole, CUDNN_HEUR_MODE_A)
				  ?: plan_for(handle, whole, CUDNN_HEUR_MODE_FALLBACK);

	SUCCEED(!plan);

	descriptor pack = pack_for(plan, is_norm ? "XYS#" : "ABC");

	for (int i = 0; i < RUNS; i++)
		SUCCEED(cudnnBackendExecute(handle, plan, pack));
	SUCCEED(cuCtxSynchronize());
	return 0;
}
