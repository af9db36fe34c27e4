/* What each of the program's CUDA graphs holds, by its handle. An executable graph is kept in the
 * same way. These need the critical section. */
#ifndef DIAGTRACE_FEATURES_GPU_GRAPHS_H
#define DIAGTRACE_FEATURES_GPU_GRAPHS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PLANS_OF_A_GRAPH 4

enum graph_item_kind {
	ITEM_CALL, /* a captured call */
	ITEM_KERNEL,
	ITEM_TRANSFER, /* a copy or a fill */
	ITEM_UNTIMED,  /* work with no node that we know; it makes its call count */
	ITEM_CHILD_GRAPH,
};

/* What the program may change in a child graph without our knowing which child that is. */
enum exposure {
	EXPOSED_GRAPH = 1, /* it has the child's handle, and may add nodes */
	EXPOSED_NODES = 2, /* and may have handles of its nodes that we lack */
};

/* Items are in the order of their making, so a call precedes its callees and its nodes. */
struct graph_item {
	const struct kept_call *call; /* for ITEM_CALL */
	struct text *kernel;	      /* or NULL */
	uintptr_t node;		      /* or 0 */
	uint64_t id;		      /* CUPTI's for the node, or 0 */
	uint64_t earlier_id;	      /* that of the node which it was cloned from, or 0 */
	uint32_t caller;	      /* how many items back the call that made it is, or 0 */
	uint32_t child_items;	      /* of a child graph, which follow it */
	uint8_t kind;
	bool is_disabled;
	bool is_filtered_out;
	uint8_t exposure; /* of a child graph */
};

/* Why the replays of a graph are not known in full. */
enum graph_gap {
	GAP_UNSEEN = 1,	     /* it has nodes that are not among its items */
	GAP_CONDITIONAL = 2, /* likewise, in the body of a conditional node */
	GAP_PAUSED = 4,	     /* the calls that made some nodes are not known */
	GAP_UNMATCHED = 8,   /* CUPTI reported a kernel that fits no item */
};

struct graph {
	struct graph *next;
	uintptr_t handle;
	uint64_t serial;	/* handles are reused */
	uint64_t capture_ticks; /* when its latest capture began */
	unsigned gaps;
	bool is_executable;
	bool is_child;	  /* it has no items here, since its parent has them */
	bool was_updated; /* so its ids were given to other nodes, by their order */
	struct graph_item *items;
	uint32_t count;
	uint32_t capacity;
	struct replay_plan *plans[PLANS_OF_A_GRAPH]; /* see replay_plan.h */
};

struct graph *graph_find(uintptr_t handle);

/* The handle must not be in use. Gives NULL if there is no memory. */
struct graph *graph_create(uintptr_t handle);

/* Its plans must have been released. */
void graph_destroy(struct graph *graph);

/* Gives false, and notes the gap, if there is no memory. */
bool graph_append(struct graph *graph, const struct graph_item *item);

/* Appends the items of another graph, which may be NULL if it is not known. */
void graph_append_copy(struct graph *graph, const struct graph *original);

/* Gives the item of a node, or NULL. With `graph` NULL it looks in all that are not executable. */
struct graph_item *graph_find_node(struct graph *graph, uintptr_t node);

/* Makes the contents of the child graphs with that exposure unknown: in `graph`, or with NULL in
 * all that are not executable. Gives true if there were any. */
bool graph_distrust_exposed(struct graph *graph, enum exposure exposure);

/* Puts the items of `source` in place of `count` items of an executable graph. The nodes keep their
 * handles and ids. Gives false if nothing has changed. */
bool graph_update(struct graph *graph, uint32_t first, uint32_t count, const struct graph *source);

/* CUPTI reports each node that a driver call clones, while the call runs. When it has returned, the
 * second function gives the new ids to the items from `first` on. `graph` may be NULL. */
void graphs_note_clone(uint64_t original_id, uint64_t id);
void graph_take_clone_ids(struct graph *graph, uint32_t first);

#endif
