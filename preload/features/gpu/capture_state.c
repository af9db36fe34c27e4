#include "features/gpu/capture_state.h"

#include "common/catalog/cuda_abi.h"
#include "hook/libraries.h"
#include "record/arg_spec.h"

#define UNKNOWN_STATUS (-1)
#define UNCHANGED_MODE (-1)

typedef int capture_getter(int64_t stream, int *status, uint64_t *id, uintptr_t *graph,
			   const uintptr_t **nodes, size_t *count);
typedef int node_finder(uintptr_t *node, uintptr_t original_node, uintptr_t clone);

/* The second, from CUDA 12.3, also has edges. The first fails on a stream whose edges have data. */
static capture_getter *get_capture_v2;
static int (*get_capture_v3)(int64_t stream, int *status, uint64_t *id, uintptr_t *graph,
			     const uintptr_t **nodes, const void **edges, size_t *count);
static node_finder *find_in_clone;
static int (*exchange_mode)(int *mode);
static int open_captures;

void capture_use_driver(const struct module *driver)
{
	get_capture_v2 = library_function(driver, "cuStreamGetCaptureInfo_v2");
	get_capture_v3 = library_function(driver, "cuStreamGetCaptureInfo_v3");
	find_in_clone = library_function(driver, "cuGraphNodeFindInClone");
	exchange_mode = library_function(driver, "cuThreadExchangeStreamCaptureMode");
}

bool is_hip_call(const struct rule_call *call)
{
	return strcmp(catalog_text(catalog_family_of(call->spec->function)->name), "hip") == 0;
}

/* In a function with one of these suffixes, stream 0 is the thread's own. Otherwise it is the
 * legacy stream, which cannot be captured, and which it is an error to ask about during a capture.
 * The nodes are those that the stream's next work will follow. Just after a launch, that is the
 * launch's own node. */
static int status_of(const struct rule_call *call, int64_t stream, struct capture *capture)
{
	const char *symbol = call->spec->symbol;
	if (stream == 0 && (strstr(symbol, "_ptsz") || strstr(symbol, "_spt")))
		stream = ABI_STREAM_PER_THREAD;
	if (stream == 0 || stream == ABI_STREAM_LEGACY)
		return ABI_CAPTURE_NONE;
	bool is_hip = is_hip_call(call);
	capture_getter *get_capture = get_capture_v2;
	if (is_hip)
		get_capture = library_function(call->spec->module, "hipStreamGetCaptureInfo_v2");
	int status = ABI_CAPTURE_NONE;
	uint64_t id;
	const uintptr_t *nodes = NULL;
	const void *edges;
	size_t count = 0;
	int error = 1;
	if (get_capture_v3 && !is_hip)
		error = get_capture_v3(stream, &status, &id, &capture->graph, &nodes, &edges,
				       &count);
	else if (get_capture)
		error = get_capture(stream, &status, &id, &capture->graph, &nodes, &count);
	if (error != 0)
		return UNKNOWN_STATUS;
	capture->last_node = status == ABI_CAPTURE_ACTIVE && count == 1 ? nodes[0] : 0;
	return status;
}

bool capture_find(const struct rule_call *call, int64_t stream, struct capture *capture)
{
	return status_of(call, stream, capture) == ABI_CAPTURE_ACTIVE;
}

/* HIP is not asked, as a failure would become the program's last error. */
uintptr_t node_in_clone(const struct rule_call *call, uintptr_t original_node, uintptr_t clone)
{
	uintptr_t node;
	node_finder *find = is_hip_call(call) ? NULL : find_in_clone;
	return find && find(&node, original_node, clone) == 0 ? node : 0;
}

void capture_note_begun(void)
{
	__atomic_fetch_add(&open_captures, 1, __ATOMIC_RELAXED);
}

/* Code that cleans up after an error may end a capture that never began. */
struct rule_value cuda_capture_ending(const struct rule_call *call, int64_t operand)
{
	struct capture capture;
	if (cuda_is_capturing() && status_of(call, operand, &capture) != ABI_CAPTURE_NONE)
		__atomic_fetch_sub(&open_captures, 1, __ATOMIC_RELAXED);
	return UNKNOWN_VALUE;
}

bool cuda_is_capturing(void)
{
	return __atomic_load_n(&open_captures, __ATOMIC_RELAXED) > 0;
}

int capture_mode_relax(void)
{
	int mode = ABI_CAPTURE_RELAXED;
	return exchange_mode && exchange_mode(&mode) == 0 ? mode : UNCHANGED_MODE;
}

void capture_mode_restore(int earlier)
{
	if (earlier != UNCHANGED_MODE)
		exchange_mode(&earlier);
}
