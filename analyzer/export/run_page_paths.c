#include "export/run_page_paths.h"

#include "export/path_label.h"

#include <stdlib.h>

#define NO_PARENT SIZE_MAX

struct path {
	const struct profile_node *node;
	uint64_t weight; /* capped at its parent's, so a path is kept only if its parent is */
	size_t id;	 /* a parent's is lower */
	size_t parent_id;
};

struct paths {
	struct path *each;
	size_t count;
	bool is_timed;
};

static void gather(struct paths *paths, const struct path *parent)
{
	for (size_t i = 0; i < parent->node->child_count; i++) {
		const struct profile_node *node = parent->node->children[i];
		uint64_t weight = paths->is_timed ? profile_cost_ns(node) : node->calls;
		struct path path = {node, weight < parent->weight ? weight : parent->weight,
				    paths->count, parent->id};
		APPEND(paths->each, paths->count, path);
		gather(paths, &path);
	}
}

static int heaviest_first(const void *left, const void *right)
{
	const struct path *a = left;
	const struct path *b = right;
	if (a->weight != b->weight)
		return a->weight < b->weight ? 1 : -1;
	return (a->id > b->id) - (a->id < b->id);
}

static cJSON *path_item(const struct path *path)
{
	const struct profile_node *node = path->node;
	cJSON *item = cJSON_CreateObject();
	char *label = path_label(&node->key);
	json_add(item, "id", json_count(path->id));
	if (path->parent_id != NO_PARENT)
		json_add(item, "parent", json_count(path->parent_id));
	json_add(item, "name", page_text(label, PAGE_LONGEST_NAME));
	json_add(item, "calls", json_count(node->calls));
	json_add(item, "total", json_time(node->total_ns, node->is_measured));
	json_add(item, "self",
		 json_time(profile_self_ns(node), node->is_measured || node->total_ns));
	json_add_device_time(item, node->device_ns);
	if (node->is_group)
		json_add(item, "group", cJSON_CreateTrue());
	if (node->is_estimated)
		json_add(item, "estimated", cJSON_CreateTrue());
	if (node->is_estimated || node->is_nested_estimated)
		json_add(item, "self_estimated", cJSON_CreateTrue());
	if (node->unreturned_calls)
		json_add(item, "unreturned", json_count(node->unreturned_calls));
	free(label);
	return item;
}

void print_page_paths(struct page *page, const char *name, const struct profile_tree *tree,
		      size_t room)
{
	struct paths paths = {.is_timed = profile_cost_ns(&tree->root) > 0};
	struct path root = {&tree->root, UINT64_MAX, NO_PARENT, NO_PARENT};
	gather(&paths, &root);
	if (paths.each)
		qsort(paths.each, paths.count, sizeof *paths.each, heaviest_first);
	page_begin_list(page, name, room);
	for (size_t i = 0; paths.each && i < paths.count; i++)
		if (!page_add(page, path_item(&paths.each[i])))
			break;
	page_end_list(page, paths.count);
	free(paths.each);
}
