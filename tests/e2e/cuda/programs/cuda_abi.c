/* Prints each of the preload's own constants and offsets that differs from the real headers'. */
#include <cupti.h>
#include <stddef.h>
#include <stdio.h>

#include "common/catalog/cuda_abi.h"

static void compare(const char *name, size_t ours, const char *meaning, size_t theirs)
{
	if (ours != theirs)
		printf("%s is %zu, but %s is %zu\n", name, ours, meaning, theirs);
}

#define SAME(ours, theirs) compare(#ours, ours, #theirs, theirs)
#define MEMBER(ours, type, member, size) \
	(SAME(ours, offsetof(type, member)), SAME(size, sizeof(((type *)0)->member)))
#define RECORD(type, device, stream, correlation, node) \
	(MEMBER(ABI_ACTIVITY_KIND, type, kind, 4), MEMBER(ABI_ACTIVITY_START, type, start, 8), \
	 MEMBER(ABI_ACTIVITY_END, type, end, 8), MEMBER(device, type, deviceId, 4), \
	 MEMBER(stream, type, streamId, 4), MEMBER(correlation, type, correlationId, 4), \
	 MEMBER(node, type, graphNodeId, 8))
#define KERNEL(type) \
	(RECORD(type, ABI_KERNEL_DEVICE, ABI_KERNEL_STREAM, ABI_KERNEL_CORRELATION, \
		ABI_KERNEL_NODE), \
	 MEMBER(ABI_KERNEL_NAME, type, name, 8))
#define MEMORY(type) \
	RECORD(type, ABI_MEMORY_DEVICE, ABI_MEMORY_STREAM, ABI_MEMORY_CORRELATION, ABI_MEMORY_NODE)

static void compare_graphs(void)
{
	SAME(ABI_STREAM_PER_THREAD, (size_t)CU_STREAM_PER_THREAD);
	SAME(ABI_STREAM_LEGACY, (size_t)CU_STREAM_LEGACY);
	SAME(ABI_CAPTURE_NONE, CU_STREAM_CAPTURE_STATUS_NONE);
	SAME(ABI_CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED);
	SAME(ABI_CHILD_MOVED, CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE);
	SAME(ABI_CHILD_OWNERSHIP, offsetof(CUgraphNodeParams, graph.ownership));
	SAME(ABI_CAPTURE_ACTIVE, CU_STREAM_CAPTURE_STATUS_ACTIVE);
	SAME(ABI_NODE_KERNEL, CU_GRAPH_NODE_TYPE_KERNEL);
	SAME(ABI_NODE_GRAPH, CU_GRAPH_NODE_TYPE_GRAPH);
	SAME(ABI_NODE_CONDITIONAL, CU_GRAPH_NODE_TYPE_CONDITIONAL);
	SAME(ABI_RESOURCE_DOMAIN, CUPTI_CB_DOMAIN_RESOURCE);
	SAME(ABI_GRAPH_NODE_CLONED, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED);
	SAME(ABI_NODE_PARAMETERS, offsetof(CUgraphNodeParams, kernel.func));
	SAME(ABI_NODE_PARAMETERS, offsetof(CUgraphNodeParams, graph.graph));
	SAME(ABI_KERNEL_NODE_KERNEL, offsetof(CUDA_KERNEL_NODE_PARAMS_v2, kern));
	SAME(ABI_KERNEL_NODE_KERNEL, offsetof(CUDA_KERNEL_NODE_PARAMS_v3, kern));
	SAME(ABI_RESOURCE_DESCRIPTOR, offsetof(CUpti_ResourceData, resourceDescriptor));
	SAME(ABI_GRAPH_NODE, offsetof(CUpti_GraphData, node));
	SAME(ABI_GRAPH_ORIGINAL_NODE, offsetof(CUpti_GraphData, originalNode));
	SAME(ABI_CALLBACK_ARGUMENTS, offsetof(CUpti_CallbackData, functionParams));
}

int main(void)
{
	compare_graphs();
	SAME(ABI_COMPUTE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
	SAME(ABI_COMPUTE_CAPABILITY_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
	SAME(ABI_MULTIPLE_SUBSCRIBERS, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
	SAME(ABI_DRIVER_API_DOMAIN, CUPTI_CB_DOMAIN_DRIVER_API);
	SAME(ABI_API_ENTER, CUPTI_API_ENTER);
	SAME(ABI_FLUSH_FORCED, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
	SAME(ABI_ACTIVITY_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY);
	SAME(ABI_ACTIVITY_MEMSET, CUPTI_ACTIVITY_KIND_MEMSET);
	SAME(ABI_ACTIVITY_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
	SAME(ABI_ACTIVITY_PEER_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2);

	MEMBER(ABI_CALLBACK_SITE, CUpti_CallbackData, callbackSite, 4);
	MEMBER(ABI_CALLBACK_CORRELATION, CUpti_CallbackData, correlationId, 4);

	/* The older records are those of the older libraries that the preload may load. */
	KERNEL(CUpti_ActivityKernel8);
	KERNEL(CUpti_ActivityKernel9);
	KERNEL(CUpti_ActivityKernel10);
	MEMORY(CUpti_ActivityMemcpy5);
	MEMORY(CUpti_ActivityMemcpy6);
	SAME(ABI_MEMORY_PAGEABLE, CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE);
	MEMBER(ABI_MEMCPY_SOURCE_KIND, CUpti_ActivityMemcpy5, srcKind, 1);
	MEMBER(ABI_MEMCPY_SOURCE_KIND, CUpti_ActivityMemcpy6, srcKind, 1);
	MEMBER(ABI_MEMCPY_DESTINATION_KIND, CUpti_ActivityMemcpy5, dstKind, 1);
	MEMBER(ABI_MEMCPY_DESTINATION_KIND, CUpti_ActivityMemcpy6, dstKind, 1);
	MEMORY(CUpti_ActivityMemset4);
	RECORD(CUpti_ActivityMemcpyPtoP4, ABI_MEMORY_DEVICE, ABI_MEMORY_STREAM,
	       ABI_PEER_MEMCPY_CORRELATION, ABI_PEER_MEMCPY_NODE);
	puts("compared");
	return 0;
}
