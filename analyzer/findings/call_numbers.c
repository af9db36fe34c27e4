#include "findings/call_numbers.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"

#include <stdlib.h>

/* What starts no later than an example. A summary's entry has no order within it, so if one spans
 * the example, the number is not known. */
struct earlier {
	uint64_t calls;
	uint64_t spanning_entries;
};

/* The examples that are calls to one function, in one process or one thread. */
struct namesakes {
	uint64_t *starts; /* in order */
	size_t count;
	/* One for each start, and one more. Until they are added up, each is what its example has
	 * beyond the one before it, so that a call is counted once however many there are. */
	struct earlier *earlier;
};

static uint64_t key_of(const void *owner, const struct call *call)
{
	return hash_word(hash_word(0, (uintptr_t)owner), (uintptr_t)call->function->routine->name);
}

static struct namesakes *namesakes_of(const struct hash_table *table, const void *owner,
				      const struct call *call)
{
	return hash_table_find(table, key_of(owner, call), NULL, NULL);
}

static void add_example(struct hash_table *table, const void *owner, const struct call *example)
{
	struct namesakes *namesakes =
		hash_table_obtain(table, key_of(owner, example), sizeof *namesakes);
	APPEND(namesakes->starts, namesakes->count, example->start_ns);
}

static int earliest_first(const void *left, const void *right)
{
	const uint64_t *a = left;
	const uint64_t *b = right;
	return (*a > *b) - (*a < *b);
}

static void prepare(struct namesakes *namesakes)
{
	qsort(namesakes->starts, namesakes->count, sizeof *namesakes->starts, earliest_first);
	namesakes->earlier = allocate((namesakes->count + 1) * sizeof *namesakes->earlier);
}

static struct earlier *first_from(const struct namesakes *namesakes, uint64_t start_ns)
{
	size_t low = 0;
	for (size_t high = namesakes->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (namesakes->starts[middle] < start_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return &namesakes->earlier[low];
}

static void count_for(const struct hash_table *table, const void *owner, const struct call *call)
{
	const struct namesakes *namesakes = namesakes_of(table, owner, call);
	if (!namesakes)
		return;
	struct earlier *first = first_from(namesakes, call->start_ns);
	first->calls += call->count;
	if (call->totals && call->totals->last_start_ns > call->start_ns) {
		first->spanning_entries++;
		first_from(namesakes, call->totals->last_start_ns)->spanning_entries--;
	}
}

static void count_call(void *table, struct call *call)
{
	count_for(table, call->thread->process, call);
	if (call->totals)
		count_for(table, call->thread, call);
}

static void add_up(struct namesakes *namesakes)
{
	struct earlier *earlier = namesakes->earlier;
	for (size_t i = 1; i < namesakes->count; i++) {
		earlier[i].calls += earlier[i - 1].calls;
		earlier[i].spanning_entries += earlier[i - 1].spanning_entries;
	}
}

static void for_all_namesakes(const struct hash_table *table, void (*visit)(struct namesakes *))
{
	for (size_t i = 0; i < table->capacity; i++)
		if (table->entries[i].item)
			visit(table->entries[i].item);
}

static void free_namesakes(void *item)
{
	struct namesakes *namesakes = item;
	free(namesakes->starts);
	free(namesakes->earlier);
	free(namesakes);
}

/* An example's ordinal stands for all the totals of its own thread. */
static void set_number(const struct hash_table *table, struct finding *finding)
{
	const struct call *example = &finding->example.call;
	struct earlier all =
		*first_from(namesakes_of(table, finding->process, example), example->start_ns);
	struct earlier own = {0};
	if (finding->number)
		own = *first_from(namesakes_of(table, example->thread, example), example->start_ns);
	finding->is_numbered = all.spanning_entries == own.spanning_entries;
	finding->number = finding->is_numbered ? finding->number + all.calls - own.calls : 0;
}

void number_calls(struct finding_list *list, const struct inputs *traces)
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
		hash_table_add_first(&processes, hash_word(0, (uintptr_t)finding->process),
				     finding);
	}

	struct inputs concerned = {0};
	for (size_t i = 0; i < traces->count; i++)
		if (hash_table_find(&processes, hash_word(0, (uintptr_t)inputs_process(traces, i)),
				    NULL, NULL))
			APPEND(concerned.traces, concerned.count, traces->traces[i]);
	for_all_namesakes(&table, prepare);
	inputs_read(&concerned, count_call, &table);
	for_all_namesakes(&table, add_up);
	for (size_t i = 0; i < count; i++)
		set_number(&table, counted[i]);

	free(concerned.traces);
	free(counted);
	hash_table_free(&processes, NULL);
	hash_table_free(&table, free_namesakes);
}
