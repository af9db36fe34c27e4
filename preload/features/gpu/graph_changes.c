#include "features/gpu/graph_changes.h"

#include "common/catalog/cuda_abi.h"
#include "features/gpu/capture_state.h"
#include "features/gpu/cuda_driver.h"
#include "features/gpu/cupti.h"
#include "features/gpu/replay_plan.h"
#include "features/gpu/replays.h"
#include "features/state/state_rule.h"
#include "record/load_args.h"
#include "runtime/critical.h"

#define MOST_ARGUMENTS 6

/* cuda-graphs.def has the same numbers. */
enum graph_change {
	/* The first four store a new handle through their first argument. */
	GRAPH_CREATED,
	GRAPH_CLONED,
	GRAPH_INSTANTIATED,
	NODE_ADDED,
	GRAPH_UPDATED,
	GRAPH_LAUNCHED,
	GRAPH_DESTROYED,
	NODE_SET,
	NODE_ENABLED,
	NODE_DESTROYED,
	CHILD_EXPOSED,
	/* Added to NODE_ADDED or NODE_SET, these say what the call's last argument is. */
	WITH_KERNEL_V1 = 16,
	WITH_KERNEL = 32,
	WITH_CHILD = 48,
	WITH_ANY_NODE = 64,
	WITH_UNNAMED_KERNEL = 80,
};

/* What a call gives a node. The type is -1 if that is of no interest. */
struct node_contents {
	int type;
	struct text *kernel;
	uintptr_t child;
	bool is_moved; /* the child is not cloned, so its nodes keep their handles */
};

/* Spares other programs a search of all their graphs. */
static bool has_exposed_child;

static void forget(uintptr_t handle)
{
	struct graph *graph = graph_find(handle);
	if (graph) {
		graph_release_plans(graph);
		graph_destroy(graph);
	}
}

struct graph *graph_renew(uintptr_t handle)
{
	forget(handle);
	return graph_create(handle);
}

struct graph *graph_obtain(uintptr_t handle)
{
	struct graph *graph = graph_find(handle);
	if (graph && graph->is_child)
		graph_distrust_exposed(NULL, EXPOSED_GRAPH);
	if (!graph && (graph = graph_create(handle)))
		graph->gaps = GAP_UNSEEN;
	return graph;
}

static uintptr_t handle_at(uintptr_t address)
{
	return address ? READ_AS(uintptr_t, (const void *)address) : 0;
}

/* The catalog declares some such arguments as outputs, and others as plain pointers. */
static uintptr_t made_handle(const struct rule_call *call)
{
	uintptr_t value = (uintptr_t)state_rule_argument(0, call).number;
	return call->spec->arguments[0].indirect ? value : handle_at(value);
}

/* The first version of a kernel node's parameters has only a CUfunction. */
static struct node_contents kernel_in(const struct rule_call *call, uintptr_t parameters,
				      bool may_be_library_kernel)
{
	uintptr_t handle = handle_at(parameters);
	if (!handle && may_be_library_kernel)
		handle = handle_at(parameters + ABI_KERNEL_NODE_KERNEL);
	struct rule_value name = cuda_kernel_name(call, (int64_t)handle);
	return (struct node_contents){ABI_NODE_KERNEL,
				      .kernel = name.known ? (struct text *)name.number : NULL};
}

static struct node_contents contents_of(const struct rule_call *call, unsigned form, uintptr_t last)
{
	if (form == WITH_KERNEL_V1 || form == WITH_KERNEL)
		return kernel_in(call, last, form == WITH_KERNEL);
	if (form == WITH_UNNAMED_KERNEL)
		return (struct node_contents){.type = ABI_NODE_KERNEL};
	if (form == WITH_CHILD)
		return (struct node_contents){ABI_NODE_GRAPH, .child = last};
	int type = form == WITH_ANY_NODE && last ? READ_AS(int, (const void *)last) : -1;
	if (type == ABI_NODE_KERNEL)
		return kernel_in(call, last + ABI_NODE_PARAMETERS, true);
	if (type != ABI_NODE_GRAPH)
		return (struct node_contents){.type = type};
	return (struct node_contents){
		type, .child = handle_at(last + ABI_NODE_PARAMETERS),
		.is_moved = READ_AS(int, (const void *)(last + ABI_CHILD_OWNERSHIP)) ==
			    ABI_CHILD_MOVED};
}

static struct graph *copy_graph(uintptr_t handle, uintptr_t original)
{
	struct graph *graph = graph_renew(handle);
	if (graph)
		graph_append_copy(graph, graph_find(original));
	graph_take_clone_ids(graph, 0);
	return graph;
}

/* A clone's nodes have handles of their own. The driver is asked for each outside the critical
 * section, so the graph is looked up again each time. */
static void find_nodes_of_clone(const struct rule_call *call, uintptr_t handle)
{
	uintptr_t node = 0;
	for (uint32_t i = 0;; i++) {
		critical_enter();
		struct graph *graph = graph_find(handle);
		bool has_more = graph && i < graph->count;
		if (graph && i > 0 && i <= graph->count)
			graph->items[i - 1].node = node;
		node = has_more ? graph->items[i].node : 0;
		critical_leave();
		if (!has_more)
			return;
		node = node ? node_in_clone(call, node, handle) : 0;
	}
}

static void note_child_handle(uintptr_t handle)
{
	struct graph *child = graph_renew(handle);
	if (child) {
		child->is_child = true;
		child->gaps = GAP_UNSEEN;
	}
}

static void add_node(struct graph *graph, uintptr_t node, uint64_t id,
		     const struct node_contents *contents)
{
	struct graph_item item = {.node = node, .id = id, .kernel = contents->kernel};
	if (contents->type == ABI_NODE_CONDITIONAL)
		graph->gaps |= GAP_CONDITIONAL;
	if (contents->type != ABI_NODE_KERNEL && contents->type != ABI_NODE_GRAPH)
		return;
	item.kind = contents->type == ABI_NODE_KERNEL ? ITEM_KERNEL : ITEM_CHILD_GRAPH;
	if (!graph_append(graph, &item) || item.kind == ITEM_KERNEL)
		return;
	uint32_t first = graph->count;
	graph_append_copy(graph, graph_find(contents->child));
	graph->items[first - 1].child_items = graph->count - first;
	for (uint32_t i = first; i < graph->count && !contents->is_moved; i++)
		graph->items[i].node = 0;
	graph_take_clone_ids(graph, first);
	if (contents->is_moved) {
		graph->items[first - 1].exposure = EXPOSED_GRAPH;
		note_child_handle(contents->child);
	}
}

static void expose_child(uintptr_t node, uintptr_t handle)
{
	struct graph_item *item = graph_find_node(NULL, node);
	if (item)
		item->exposure = EXPOSED_GRAPH | EXPOSED_NODES;
	has_exposed_child = true;
	note_child_handle(handle);
}

/* A node that we do not know may be in a child graph. */
static struct graph_item *node_to_change(struct graph *executable, uintptr_t node)
{
	struct graph_item *item = graph_find_node(executable, node);
	if (!item && has_exposed_child && graph_distrust_exposed(executable, EXPOSED_NODES) &&
	    executable)
		graph_release_plans(executable);
	return item;
}

static void update(struct graph *graph, uint32_t first, uint32_t count, uintptr_t source)
{
	if (graph_update(graph, first, count, graph_find(source)))
		graph_release_plans(graph);
	graph_take_clone_ids(NULL, 0);
}

/* `executable` is NULL for a node of an ordinary graph. A node that is given another kernel no
 * longer does the work of the call that was captured. */
static void set_node(struct graph *executable, uintptr_t node, const struct node_contents *contents)
{
	bool may_change_work =
		contents->type == ABI_NODE_KERNEL || contents->type == ABI_NODE_GRAPH;
	struct graph_item *item = may_change_work ? node_to_change(executable, node) : NULL;
	if (!item)
		return;
	if (item->kind == ITEM_CHILD_GRAPH && executable) {
		update(executable, (uint32_t)(item - executable->items) + 1, item->child_items,
		       contents->child);
	} else if (item->kind == ITEM_KERNEL && contents->kernel &&
		   contents->kernel != item->kernel) {
		item->kernel = contents->kernel;
		item->caller = 0;
		if (executable)
			graph_release_plans(executable);
	}
}

static void enable_node(struct graph *executable, uintptr_t node, bool is_enabled)
{
	struct graph_item *item = node_to_change(executable, node);
	if (!item || item->is_disabled == !is_enabled)
		return;
	for (uint32_t i = 0; i <= item->child_items; i++)
		item[i].is_disabled = !is_enabled;
	if (executable)
		graph_release_plans(executable);
}

static void destroy_node(uintptr_t node)
{
	struct graph_item *item = node_to_change(NULL, node);
	for (uint32_t i = 0; item && i <= item->child_items; i++) {
		item[i].kind = item[i].kind == ITEM_CALL ? ITEM_CALL : ITEM_UNTIMED;
		item[i].is_disabled = true;
		item[i].node = 0;
	}
}

static void apply(enum graph_change change, const uintptr_t *args, size_t count, uint64_t node_id,
		  const struct node_contents *contents)
{
	struct graph *graph = NULL;
	switch (change) {
	case GRAPH_CREATED:
		graph_renew(args[0]);
		break;
	case GRAPH_CLONED:
	case GRAPH_INSTANTIATED:
		if ((graph = copy_graph(args[0], args[1])))
			graph->is_executable = change == GRAPH_INSTANTIATED;
		break;
	case GRAPH_UPDATED:
		if ((graph = graph_obtain(args[0]))) {
			graph->is_executable = true;
			update(graph, 0, graph->count, args[1]);
		}
		break;
	case GRAPH_DESTROYED:
		forget(args[0]);
		break;
	case NODE_ADDED:
		if ((graph = graph_obtain(args[1])))
			add_node(graph, args[0], node_id, contents);
		break;
	case NODE_SET:
		if (count == 2 || (graph = graph_find(args[0])))
			set_node(graph, args[count - 2], contents);
		break;
	case NODE_ENABLED:
		if ((graph = graph_find(args[0])))
			enable_node(graph, args[1], args[2] != 0);
		break;
	case NODE_DESTROYED:
		destroy_node(args[0]);
		break;
	case CHILD_EXPOSED:
		expose_child(args[0], handle_at(args[1]));
		break;
	default:
		break;
	}
}

/* Neither the driver nor CUPTI may be called in the critical section. */
struct rule_value cuda_graph(const struct rule_call *call, int64_t operand)
{
	enum graph_change change = operand % WITH_KERNEL_V1;
	uintptr_t args[MOST_ARGUMENTS] = {0};
	size_t count = 0;
	for (; count < MOST_ARGUMENTS && count < call->spec->function->arg_count; count++)
		args[count] = (uintptr_t)state_rule_argument(count, call).number;
	if (change == GRAPH_LAUNCHED) {
		replay_count(args[0], is_hip_call(call) ? "rocm" : "cuda");
		return UNKNOWN_VALUE;
	}
	if (change <= NODE_ADDED)
		args[0] = made_handle(call);
	struct node_contents contents =
		contents_of(call, (unsigned)operand - change, count ? args[count - 1] : 0);
	uint64_t node_id = change == NODE_ADDED && !is_hip_call(call) ? cupti_node_id(args[0]) : 0;
	critical_enter();
	apply(change, args, count, node_id, &contents);
	critical_leave();
	if (change == GRAPH_CLONED)
		find_nodes_of_clone(call, args[0]);
	return UNKNOWN_VALUE;
}
