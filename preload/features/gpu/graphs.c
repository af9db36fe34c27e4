#include "features/gpu/graphs.h"

#include "features/gpu/node_ids.h"
#include "runtime/memory.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#define BUCKETS 4096
#define FIRST_CAPACITY 64
#define MOST_ITEMS (1U << 24)

static struct graph **buckets;
static struct graph *unused;

static struct clone {
	pthread_t thread;
	uint64_t original_id;
	uint64_t id;
} * clones;
static uint32_t clone_count;
static uint32_t clone_capacity;

/* Gives the array, with room for one more element, or NULL and leaves it as it was. */
static void *with_room(void *array, uint32_t count, uint32_t *capacity, size_t size)
{
	if (count < *capacity)
		return array;
	uint32_t wanted = array ? 2 * *capacity : FIRST_CAPACITY;
	void *larger = wanted <= MOST_ITEMS ? memory_map(wanted * size) : NULL;
	if (larger && array) {
		memcpy(larger, array, count * size);
		munmap(array, *capacity * size);
	}
	*capacity = larger ? wanted : *capacity;
	return larger;
}

static struct graph **link_to(uintptr_t handle)
{
	struct graph **link = &buckets[hash_word(0, handle) % BUCKETS];
	while (*link && (*link)->handle != handle)
		link = &(*link)->next;
	return link;
}

struct graph *graph_find(uintptr_t handle)
{
	return buckets ? *link_to(handle) : NULL;
}

struct graph *graph_create(uintptr_t handle)
{
	static uint64_t serial;

	buckets = buckets ? buckets : memory_map(BUCKETS * sizeof(struct graph *));
	unused = unused ? unused : memory_keep(sizeof *unused);
	struct graph *graph = unused;
	if (!buckets || !graph)
		return NULL;
	unused = graph->next;
	*graph = (struct graph){.handle = handle, .serial = ++serial};
	return *link_to(handle) = graph;
}

void graph_destroy(struct graph *graph)
{
	*link_to(graph->handle) = graph->next;
	if (graph->items)
		munmap(graph->items, graph->capacity * sizeof *graph->items);
	*graph = (struct graph){.next = unused};
	unused = graph;
}

bool graph_append(struct graph *graph, const struct graph_item *item)
{
	struct graph_item *items =
		with_room(graph->items, graph->count, &graph->capacity, sizeof *items);
	if (!items) {
		graph->gaps |= GAP_UNSEEN;
		return false;
	}
	graph->items = items;
	items[graph->count++] = *item;
	return true;
}

void graph_append_copy(struct graph *graph, const struct graph *original)
{
	bool is_known = original && original != graph;
	graph->gaps |= is_known ? original->gaps : GAP_UNSEEN;
	for (uint32_t i = 0; is_known && i < original->count; i++)
		if (!graph_append(graph, &original->items[i]))
			return;
}

/* Programs mostly change nodes in the order of their making, so start from the last one found. */
static struct graph_item *find_in(struct graph *graph, uintptr_t node)
{
	static uint32_t last;

	for (uint32_t i = 0; i < graph->count; i++) {
		uint32_t at = (last + i) % graph->count;
		if (graph->items[at].node == node) {
			last = at;
			return &graph->items[at];
		}
	}
	return NULL;
}

struct graph_item *graph_find_node(struct graph *graph, uintptr_t node)
{
	static struct graph *last;

	if (graph)
		return find_in(graph, node);
	struct graph_item *item = last && !last->is_executable ? find_in(last, node) : NULL;
	for (size_t i = 0; buckets && i < BUCKETS && !item; i++)
		for (graph = buckets[i]; graph && !item; graph = graph->next)
			if (!graph->is_executable && (item = find_in(graph, node)))
				last = graph;
	return item;
}

static bool distrust_exposed_in(struct graph *graph, enum exposure exposure)
{
	bool has_any = false;
	for (struct graph_item *item = graph->items; item < graph->items + graph->count; item++) {
		if (!(item->exposure & exposure))
			continue;
		item->exposure = 0;
		for (uint32_t i = 1; i <= item->child_items; i++)
			item[i] = (struct graph_item){.kind = ITEM_UNTIMED};
		graph->gaps |= GAP_UNSEEN;
		has_any = true;
	}
	return has_any;
}

bool graph_distrust_exposed(struct graph *graph, enum exposure exposure)
{
	if (graph)
		return distrust_exposed_in(graph, exposure);
	bool has_any = false;
	for (size_t i = 0; buckets && i < BUCKETS; i++)
		for (graph = buckets[i]; graph; graph = graph->next)
			has_any |= !graph->is_executable && distrust_exposed_in(graph, exposure);
	return has_any;
}

static bool is_node(const struct graph_item *item)
{
	return item->kind != ITEM_CALL && item->kind != ITEM_UNTIMED;
}

static bool have_same_work(const struct graph_item *a, const struct graph_item *b)
{
	return a->kind == b->kind && a->call == b->call && a->kernel == b->kernel &&
	       a->caller == b->caller && a->is_filtered_out == b->is_filtered_out;
}

static bool is_same_as(const struct graph *graph, uint32_t first, uint32_t count,
		       const struct graph *source)
{
	if (!source || source->count != count || (source->gaps & ~graph->gaps))
		return false;
	for (uint32_t i = 0; i < count; i++)
		if (!have_same_work(&graph->items[first + i], &source->items[i]))
			return false;
	return true;
}

/* An update needs two graphs of one topology. They have then almost surely been built in the same
 * order, so pair their nodes by that. */
static void take_identities(struct graph_item *items, const struct graph_item *end,
			    const struct graph_item *old, const struct graph_item *old_end)
{
	for (struct graph_item *item = items; item < end; item++) {
		while (old < old_end && !is_node(old))
			old++;
		if (!is_node(item) || old == old_end)
			continue;
		item->earlier_id = item->id;
		item->id = old->id;
		item->node = old->node;
		item->is_disabled = old->is_disabled;
		old++;
	}
}

bool graph_update(struct graph *graph, uint32_t first, uint32_t count, const struct graph *source)
{
	if (is_same_as(graph, first, count, source))
		return false;
	struct graph old = *graph;
	graph->items = NULL;
	graph->count = graph->capacity = 0;
	graph->gaps = count == old.count ? 0 : old.gaps;
	graph->was_updated = true;
	for (uint32_t i = 0; i < first; i++)
		graph_append(graph, &old.items[i]);
	uint32_t start = graph->count;
	graph_append_copy(graph, source);
	uint32_t added = graph->count - start;
	if (added > 0 && count > 0)
		take_identities(graph->items + start, graph->items + graph->count,
				old.items + first, old.items + first + count);
	for (uint32_t i = 0; i < start; i++)
		if (i + graph->items[i].child_items >= first + count - 1 &&
		    graph->items[i].kind == ITEM_CHILD_GRAPH)
			graph->items[i].child_items += added - count;
	for (uint32_t i = first + count; i < old.count; i++) {
		struct graph_item item = old.items[i];
		if (i - item.caller < first)
			item.caller += added - count;
		graph_append(graph, &item);
	}
	if (old.items)
		munmap(old.items, old.capacity * sizeof *old.items);
	return true;
}

void graphs_note_clone(uint64_t original_id, uint64_t id)
{
	struct clone *larger = with_room(clones, clone_count, &clone_capacity, sizeof *clones);
	if (!larger)
		return;
	clones = larger;
	clones[clone_count++] = (struct clone){pthread_self(), original_id, id};
}

/* A clone may be cloned again within one call, so each new id joins the table. */
static void give_clone_ids(struct graph *graph, uint32_t first)
{
	struct node_ids table = {.size = node_ids_size(graph->count - first + clone_count)};
	table.slots = memory_map(table.size * sizeof *table.slots);
	if (!table.slots)
		return;
	for (uint32_t i = first; i < graph->count; i++)
		node_ids_add(&table, graph->items[i].id, i);
	for (const struct clone *clone = clones; clone < clones + clone_count; clone++) {
		struct node_id original = *node_ids_find(&table, clone->original_id);
		if (!original.id || !pthread_equal(clone->thread, pthread_self()))
			continue;
		struct graph_item *item = &graph->items[original.position];
		item->earlier_id = item->id;
		item->id = clone->id;
		node_ids_add(&table, clone->id, original.position);
	}
	munmap(table.slots, table.size * sizeof *table.slots);
}

void graph_take_clone_ids(struct graph *graph, uint32_t first)
{
	if (graph && clone_count > 0)
		give_clone_ids(graph, first);
	uint32_t kept = 0;
	for (uint32_t i = 0; i < clone_count; i++)
		if (!pthread_equal(clones[i].thread, pthread_self()))
			clones[kept++] = clones[i];
	clone_count = kept;
}
