#include "model/profile.h"

#include "base/process.h"
#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/base/intern.h"
#include "source/call_source.h"
#include "source/sites.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#define RECENT_BITS 12

static const char unknown_handle[] = "unknown handle (calls that were only counted)";

/* The tree's own table has to probe, and a processor cannot predict how far. */
struct recent_node {
	const struct profile_node *parent;
	const char *name;
	struct profile_node *node;
};

/* Calls are counted for each call path, whichever handle a solver above them had. */
static bool handle_is_unknown(const struct call *call)
{
	if (call->outer_handle || !call_was_only_counted(call))
		return false;
	while (call_level(call) > 1 && call->caller)
		call = call->caller;
	return !call->function->routine->is_linear_algebra;
}

static const void *group_key(const struct profile *profile, const struct call *call)
{
	switch (profile->grouping) {
	case GROUP_BY_THREAD:
		return call->thread;
	case GROUP_BY_PROCESS:
		return call->thread->process;
	case GROUP_BY_HANDLE:
		return handle_is_unknown(call) ? (const void *)unknown_handle : call->outer_handle;
	case GROUP_BY_SITE:
		while (call_level(call) > 1 && call->caller)
			call = call->caller;
		return call->source ? source_label(call->source, true) : call_site_text(call);
	default:
		return NULL;
	}
}

static char *process_label(const struct process *process)
{
	if (process->pid == 0)
		return format_text("%s", process->path);
	if (process->rank == TRACE_NO_RANK)
		return format_text("process %" PRIu32, process->pid);
	return format_text("process %" PRIu32 " (rank %" PRId32 ")", process->pid, process->rank);
}

static const char *group_name(const struct profile *profile, const struct call *call)
{
	if (profile->grouping == GROUP_BY_SITE)
		return group_key(profile, call) ? group_key(profile, call) : intern_text("no site");
	const struct handle *handle = call->outer_handle;
	char *process = process_label(call->thread->process);
	char *name;
	if (profile->grouping == GROUP_BY_THREAD && call->is_replayed)
		name = format_text("GPU graphs of %s", process);
	else if (profile->grouping == GROUP_BY_THREAD && call->totals && call->thread->tid == 0)
		name = format_text("short-lived threads of %s", process);
	else if (profile->grouping == GROUP_BY_THREAD)
		name = format_text("thread %" PRIu32 " of %s", call->thread->tid, process);
	else if (profile->grouping == GROUP_BY_PROCESS)
		name = format_text("%s", process);
	else if (handle && !handle->serial)
		name = format_text("handle 0x%" PRIx64, handle->address);
	else if (handle)
		name = format_text("handle 0x%" PRIx64 " (number %" PRIu64 " of %s)",
				   handle->address, handle->serial, process);
	else
		name = format_text("%s", handle_is_unknown(call) ? unknown_handle : "no handle");
	const char *interned = intern_text(name);
	free(name);
	free(process);
	return interned;
}

static struct profile_node *group_of(struct profile *profile, const struct call *call)
{
	struct profile_tree *tree = &profile->tree;
	if (profile->grouping == GROUP_NOTHING)
		return &tree->root;
	uint64_t key = hash_word(0, (uintptr_t)group_key(profile, call));
	struct profile_node *group = hash_table_find(&profile->groups, key, NULL, NULL);
	if (!group) {
		group = profile_child(tree, &tree->root,
				      &(struct profile_key){.name = group_name(profile, call)});
		group->is_group = true;
		hash_table_add(&profile->groups, key, group);
	}
	return group;
}

/* Regions are hidden when grouping by site. One holds calls from many sites, whose time would count
 * twice. */
static inline bool is_shown(struct profile *profile, const struct call *call)
{
	return !(profile->grouping == GROUP_BY_SITE && call->function->routine->is_region) &&
	       selection_has(profile->selection, call);
}

static struct profile_key key_of(const struct call *call)
{
	return (struct profile_key){call->function->routine->name, call_kernel(call),
				    call->is_query};
}

static struct profile_tree *tree_of(struct profile *profile, const struct profile_node *node)
{
	if (!profile->maker)
		return &profile->tree;
	while (node->parent)
		node = node->parent;
	return node == &profile->tree.root ? &profile->tree : &profile->makers_tree;
}

static struct profile_node *find_node(struct profile *profile, struct call *call);

/* A call goes under the nearest of its callers that is selected and in the same group. */
static struct profile_node *find_parent(struct profile *profile, const struct call *call)
{
	struct call *caller = call->caller;
	while (caller && !caller->consumer_data && !is_shown(profile, caller))
		caller = caller->caller;
	if (!caller || (profile->grouping != GROUP_NOTHING &&
			group_key(profile, caller) != group_key(profile, call)))
		return group_of(profile, call);
	return caller->consumer_data ? caller->consumer_data : find_node(profile, caller);
}

static __attribute__((noinline)) struct profile_node *find_node(struct profile *profile,
								struct call *call)
{
	struct profile_node *parent =
		call->caller ? call->caller->consumer_data : &profile->tree.root;
	if (!parent || profile->grouping != GROUP_NOTHING)
		parent = find_parent(profile, call);
	struct profile_key key = key_of(call);
	call->consumer_data = profile_child(tree_of(profile, parent), parent, &key);
	return call->consumer_data;
}

/* For the usual call: its caller has a node, and its name alone tells it from its siblings. */
static inline struct profile_node *node_through_cache(struct profile *profile, struct call *call)
{
	const struct routine *routine = call->function->routine;
	const struct profile_node *parent =
		call->caller ? call->caller->consumer_data : &profile->tree.root;
	if (!parent || routine->kernel || call->is_query || profile->grouping != GROUP_NOTHING)
		return find_node(profile, call);
	if (!profile->recent)
		profile->recent = allocate(sizeof *profile->recent << RECENT_BITS);
	struct recent_node *recent =
		&profile->recent[hash_word((uintptr_t)parent << 4, (uintptr_t)routine->name) >>
				 (64 - RECENT_BITS)];
	if (recent->parent != parent || recent->name != routine->name)
		*recent = (struct recent_node){parent, routine->name, find_node(profile, call)};
	call->consumer_data = recent->node;
	return recent->node;
}

static void add_to_thread(struct profile *profile, const struct thread_identity *thread,
			  uint64_t ns)
{
	if (thread != profile->thread) {
		if (profile->thread_count++ == 0)
			profile->first_thread = thread;
		if (profile->thread_count == 2)
			profile->first_thread_ns = profile->thread_ns;
		profile->thread = thread;
		profile->thread_ns = 0;
	}
	profile->thread_ns += ns;
	if (profile->thread_ns > profile->busiest_thread_ns)
		profile->busiest_thread_ns = profile->thread_ns;
}

/* Such a call may well have returned. */
static bool trace_lost_its_end(const struct call *call)
{
	return call->ending == ENDED_UNKNOWN && !call->is_logged;
}

static void merge_children(struct profile_tree *tree, struct profile_node *parent,
			   const struct profile_node *later_parent)
{
	for (size_t i = 0; i < later_parent->child_count; i++) {
		const struct profile_node *later = later_parent->children[i];
		struct profile_node *node = profile_child(tree, parent, &later->key);
		node->is_group = later->is_group;
		node->is_measured |= later->is_measured;
		node->calls += later->calls;
		profile_add_estimates(node, later);
		node->unreturned_calls += later->unreturned_calls;
		node->total_ns += later->total_ns;
		node->nested_ns += later->nested_ns;
		node->worker_ns += later->worker_ns;
		node->device_ns += later->device_ns;
		merge_children(tree, node, later);
	}
}

static bool may_make_handle(const struct call *call)
{
	const struct routine *routine = call->function->routine;
	if (call->outer_handle || call->totals || call->is_logged || routine->is_gpu)
		return false;
	for (size_t i = 0; i < routine->field_count; i++)
		if (routine->fields[i].type == FIELD_HANDLE &&
		    routine->fields[i].role != FIELD_INPUT)
			return true;
	return false;
}

/* A call that makes a handle gives it only when it returns, after its nested calls have come. They
 * wait in a tree of their own until then. */
static void follow_maker(struct profile *profile, struct call *call)
{
	struct profile_tree *waiting = &profile->makers_tree;
	if (call == profile->maker) {
		profile->maker = NULL;
		call->consumer_data = NULL;
		merge_children(&profile->tree, find_parent(profile, call), &waiting->root);
		profile_free(waiting);
		return;
	}
	struct call *outermost = call;
	while (call_level(outermost) > 1 && outermost->caller)
		outermost = outermost->caller;
	if (profile->maker || outermost == call || outermost->consumer_data ||
	    !may_make_handle(outermost) || !is_shown(profile, outermost))
		return;
	struct profile_key key = key_of(outermost);
	outermost->consumer_data = profile_child(waiting, &waiting->root, &key);
	profile->maker = outermost;
}

/* Calls from other files come through the loader, even to a function that is patched. A nested call
 * that was only counted has no site. */
static bool came_through_patch(const struct call *call)
{
	if (!(call->function->flags & TRACE_FUNCTION_PATCHED))
		return false;
	const struct object_file *from = call->site_object || !call->caller
						 ? call->site_object
						 : call->caller->function->library;
	return from == call->function->library;
}

void profile_add(void *context, struct call *call)
{
	struct profile *profile = context;
	if (profile->grouping == GROUP_BY_HANDLE)
		follow_maker(profile, call);
	if (call->is_logged) {
		profile->logged_calls += call->count;
	} else {
		bool is_region = call->function->routine->is_region;
		profile->call_count += is_region ? 0 : call->count;
		profile->has_gpu_calls |= call->function->routine->is_gpu;
		if (!is_region && call_level(call) == 1 && !call->is_replayed &&
		    (call->count > 0 || !call_was_only_counted(call))) {
			profile->traced_ns += call->elapsed_ns;
			add_to_thread(profile, call->thread, call->elapsed_ns);
		}
	}
	/* A logged call with a count of 0 may still bring time: a vendor's profile log can time
	 * calls that its trace log has already counted. */
	if ((call->is_logged && call->count == 0 && call->elapsed_ns == 0) ||
	    !is_shown(profile, call))
		return;
	struct profile_node *node =
		call->consumer_data ? call->consumer_data : node_through_cache(profile, call);
	node->calls += call->count;
	node->is_measured |= !call->is_logged;
	if (call->is_on_worker) {
		node->worker_ns += call->elapsed_ns;
	} else {
		node->total_ns += call->elapsed_ns;
		node->nested_ns += call->nested_ns;
	}
	node->device_ns += call->device_ns;
	if (call->is_estimated || call->totals)
		profile_note_estimates(node, call);
	if (came_through_patch(call))
		node->patched_calls += call->count;
	if (call->ending != ENDED_BY_RETURN && !trace_lost_its_end(call))
		node->unreturned_calls += call->is_logged ? 1 : call->count;
}

static void merge_threads(struct profile *profile, const struct profile *later)
{
	if (later->thread_count == 0)
		return;
	add_to_thread(profile, later->first_thread,
		      later->thread_count == 1 ? later->thread_ns : later->first_thread_ns);
	if (later->thread_count > 1) {
		add_to_thread(profile, later->thread, later->thread_ns);
		profile->thread_count += later->thread_count - 2;
	}
	profile->busiest_thread_ns = MAX(profile->busiest_thread_ns, later->busiest_thread_ns);
}

void profile_merge(struct profile *profile, const struct profile *later)
{
	merge_children(&profile->tree, &profile->tree.root, &later->tree.root);
	merge_threads(profile, later);
	profile->traced_ns += later->traced_ns;
	profile->call_count += later->call_count;
	profile->has_gpu_calls |= later->has_gpu_calls;
	profile->selection->has_matched |= later->selection->has_matched;
}

struct profile_node *same_path_in(struct profile_tree *tree, const struct profile_node *node)
{
	if (!node->parent)
		return &tree->root;
	struct profile_node *copy =
		profile_child(tree, same_path_in(tree, node->parent), &node->key);
	copy->is_group = node->is_group;
	return copy;
}

void profile_release(struct profile *profile)
{
	profile_free(&profile->tree);
	profile_free(&profile->makers_tree);
	hash_table_free(&profile->groups, NULL);
	free(profile->recent);
}
