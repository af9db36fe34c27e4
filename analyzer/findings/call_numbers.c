#include "findings/call_numbers.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "input/trace/beginning.h"

#include <stdlib.h>
#include <sys/param.h>

/* The calls that start no later than an example. An aggregate keeps only the first and last start
 * of its calls. If the example starts between those, its number cannot be known. */
struct earlier {
	uint64_t calls;
	uint64_t spanning_aggregates;
};

/* The examples that are calls to one function, in one process or one thread. */
struct example_group {
	uint64_t *starts; /* in order */
	size_t count;
	/* One for each start, and one for later calls. While reading, a call is added only to the
	 * first example that it precedes. add_up then turns these counts into running totals. */
	struct earlier *earlier;
};

static uint64_t key_of(const void *owner, const struct call *call)
{
	return hash_word(hash_word(0, (uintptr_t)owner), (uintptr_t)call->function->routine->name);
}

static struct example_group *group_of(const struct hash_table *table, const void *owner,
				      const struct call *call)
{
	return hash_table_find(table, key_of(owner, call), NULL, NULL);
}

static void add_example(struct hash_table *table, const void *owner, const struct call *example)
{
	struct example_group *group =
		hash_table_obtain(table, key_of(owner, example), sizeof *group);
	APPEND(group->starts, group->count, example->start_ns);
}

static int earliest_first(const void *left, const void *right)
{
	const uint64_t *a = left;
	const uint64_t *b = right;
	return (*a > *b) - (*a < *b);
}

static void prepare(struct example_group *group)
{
	qsort(group->starts, group->count, sizeof *group->starts, earliest_first);
	group->earlier = allocate((group->count + 1) * sizeof *group->earlier);
}

static struct earlier *first_from(const struct example_group *group, uint64_t start_ns)
{
	size_t low = 0;
	for (size_t high = group->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (group->starts[middle] < start_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return &group->earlier[low];
}

static void count_for(const struct hash_table *table, const void *owner, const struct call *call)
{
	const struct example_group *group = group_of(table, owner, call);
	if (!group)
		return;
	struct earlier *first = first_from(group, call->start_ns);
	first->calls += call->count;
	if (call->totals && call->totals->last_start_ns > call->start_ns) {
		first->spanning_aggregates++;
		first_from(group, call->totals->last_start_ns)->spanning_aggregates--;
	}
}

static void count_call(void *table, struct call *call)
{
	count_for(table, call->thread->process, call);
	if (call->totals && !call_was_only_counted(call))
		count_for(table, call->thread, call);
}

static void add_up(struct example_group *group)
{
	struct earlier *earlier = group->earlier;
	for (size_t i = 1; i < group->count; i++) {
		earlier[i].calls += earlier[i - 1].calls;
		earlier[i].spanning_aggregates += earlier[i - 1].spanning_aggregates;
	}
}

static void for_each_group(const struct hash_table *table, void (*visit)(struct example_group *))
{
	for (size_t i = 0; i < table->capacity; i++)
		if (table->entries[i].item)
			visit(table->entries[i].item);
}

static void free_group(void *item)
{
	struct example_group *group = item;
	free(group->starts);
	free(group->earlier);
	free(group);
}

/* An example from a summary has a stored number, which already counts its own thread's aggregated
 * calls. Those must not be added again. */
static void set_number(const struct hash_table *table, struct finding *finding)
{
	const struct call *example = &finding->example.call;
	struct earlier all =
		*first_from(group_of(table, finding->process, example), example->start_ns);
	struct earlier own = {0};
	if (finding->number)
		own = *first_from(group_of(table, example->thread, example), example->start_ns);
	finding->is_numbered = all.spanning_aggregates == own.spanning_aggregates;
	finding->number = finding->is_numbered ? finding->number + all.calls - own.calls : 0;
}

void number_calls(struct finding_list *list, const struct inputs *inputs)
{
	struct hash_table table = {0};
	struct hash_table processes = {0};
	struct finding **counted = NULL;
	size_t count = 0;
	for (size_t i = 0; i < list->count; i++) {
		struct finding *finding = list->items[i];
		const struct call *example = &finding->example.call;
		if (!finding->is_numbered || !finding->process)
			continue;
		finding->number = example->totals ? example->totals->ordinal : 0;
		if (finding->process->is_reduced)
			continue;
		APPEND(counted, count, finding);
		add_example(&table, finding->process, example);
		if (finding->number)
			add_example(&table, example->thread, example);
		uint64_t *last_ns = hash_table_obtain(
			&processes, hash_word(0, (uintptr_t)finding->process), sizeof *last_ns);
		*last_ns = MAX(*last_ns, example->start_ns);
	}

	for_each_group(&table, prepare);
	for (size_t i = 0; i < inputs->count; i++) {
		const uint64_t *last_ns = hash_table_find(
			&processes, hash_word(0, (uintptr_t)inputs_process(inputs, i)), NULL, NULL);
		if (last_ns)
			trace_read_beginning(inputs->traces[i], *last_ns, count_call, &table);
	}
	for_each_group(&table, add_up);
	for (size_t i = 0; i < count; i++)
		set_number(&table, counted[i]);

	free(counted);
	hash_table_free(&processes, free);
	hash_table_free(&table, free_group);
}
