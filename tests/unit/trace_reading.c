/* The reader and the profile on seeded random traces, whole and spoiled. */
#include <inttypes.h>
#include <stdlib.h>

#include "common/base/allocate.h"
#include "common/base/memstream.h"
#include "common/format/trace_encoding.h"
#include "export/reduced.h"
#include "seeded.h"
#include "trace_support.h"
#include "view/bench.h"
#include "view/calls.h"
#include "view/profile.h"
#include "view/report.h"
#include "view/shapes.h"
#include "view/system/sysinfo.h"

#define MOST_CALLS 4000
#define WITH_HANDLE FIRST_FREE_FUNCTION

struct known_call {
	uint64_t start;
	uint64_t end;
	uint32_t depth;
	int64_t serial; /* its first input */
	enum ending ending;
};

struct call_list {
	struct known_call calls[MOST_CALLS];
	size_t count;
};

TestSuite(trace_reading, .init = discard_messages);

/* Few functions, so that they often call themselves and each other. */
static void add_random_calls(struct builder *trace, uint64_t *seed, size_t count,
			     struct call_list *made)
{
	static const unsigned functions[] = {DGESV, DGETRF, DGEMM, DDOT, WITH_HANDLE};
	struct known_call *open[TRACE_MAX_DEPTH] = {0};
	uint32_t depth = 0;

	while (count > 0 || depth > 0) {
		uint64_t time = trace->now + 1 + random_below(seed, 300);

		if (random_below(seed, 60) == 0)
			next_chunk(trace, 0);
		if (depth == 0 || (count > 0 && depth < 12 && random_below(seed, 100) < 55)) {
			struct known_call *call = &made->calls[made->count++];

			*call = (struct known_call){time, 0, depth, (int64_t)made->count,
						    ENDED_BY_RETURN};
			open[depth++] = call;
			count--;
			enter(trace, time, functions[random_below(seed, 5)],
			      WORDS(2 * made->count, random_below(seed, 3), 1));
		} else {
			open[--depth]->end = time;
			leave(trace, time);
		}
	}
}

static struct builder *random_trace(uint64_t seed, int threads, size_t calls_each,
				    struct call_list *made)
{
	struct builder *trace = new_trace(1);

	define_fact(trace, "run", "argv", FACT_LIST, "app\0-x", 7);
	define_fact(trace, "hardware", "memory_bytes", FACT_NUMBER, "1024", 4);
	define_function(trace, WITH_HANDLE, "solver", SAMPLE_LIBRARY,
			FIELDS({"n", FIELD_SIGNED}, {"handle", FIELD_HANDLE}, {"tag", FIELD_TEXT}));
	define_handle(trace, 1, 0x10);
	define_handle(trace, 2, 0x20);
	define_text(trace, 1, "text");
	made->count = 0;
	for (int thread = 1; thread <= threads; thread++) {
		start_thread(trace, thread);
		add_random_calls(trace, &seed, calls_each, made);
	}
	finish_trace(trace, 10000000);
	return trace;
}

static void note_call(void *context, struct call *call)
{
	struct call_list *list = context;

	CHECK(list->count < MOST_CALLS, "too many calls");
	list->calls[list->count++] =
		(struct known_call){call->start_ns, call->start_ns + call->elapsed_ns, call->depth,
				    signed_from_word(call->inputs[0]), call->ending};
}

static const struct call_list *read_in_order(const uint8_t *bytes, size_t size)
{
	static struct call_list list;
	struct inputs inputs;

	list.count = 0;
	if (open_bytes(&inputs, bytes, size))
		inputs_read_in_order(&inputs, note_call, &list, false);
	inputs_close(&inputs);
	return &list;
}

/* A call whose end is lost may be given less time than it took, but never more. */
static bool is_true_to(const struct known_call *read, const struct known_call *made)
{
	return read->start == made->start && read->depth == made->depth &&
	       read->serial == made->serial &&
	       (read->ending == ENDED_BY_RETURN
			? read->end == made->end
			: read->ending == ENDED_UNKNOWN && read->end <= made->end);
}

static struct call_list made;

Test(trace_reading, gives_every_call_of_every_thread_in_order_of_entry)
{
	struct builder *trace = random_trace(1, 5, 700, &made);
	const struct call_list *read = read_in_order(trace->bytes, trace->size);
	static bool seen[MOST_CALLS];

	cr_assert_eq(read->count, 3500);
	for (size_t i = 0; i < read->count; i++) {
		const struct known_call *call = &read->calls[i];

		CHECK(i == 0 || call[-1].start <= call->start, "call %zu is early", i);
		CHECK(call->ending == ENDED_BY_RETURN && !seen[call->serial] &&
			      is_true_to(call, &made.calls[call->serial - 1]),
		      "call %zu", i);
		seen[call->serial] = true;
	}
	free_trace(trace);
}

/* The reader keeps a few hundred calls waiting for their caller's end, and no more. */
Test(trace_reading, a_caller_comes_first_however_many_calls_it_holds)
{
	for (size_t inner = 0; inner < 3900; inner += inner < 520 ? 1 : 1111) {
		struct builder *trace = new_trace(1);

		start_thread(trace, 1);
		enter(trace, 1, DGESV, INTEGERS(7));
		enter(trace, 2, DGETRF, INTEGERS(8));
		for (size_t i = 0; i < inner; i++)
			leaf(trace, 10 + 2 * i, 11 + 2 * i, DDOT, INTEGERS(i));
		leave(trace, 20000);
		leave(trace, 30000);
		finish_trace(trace, 40000);

		const struct call_list *read = read_in_order(trace->bytes, trace->size);

		CHECK(read->count == inner + 2 && read->calls[0].end == 30000 &&
			      read->calls[1].end == 20000,
		      "with %zu inside", inner);
		for (size_t i = 0; i < inner; i++)
			CHECK(read->calls[i + 2].serial == (int64_t)i, "%zu of %zu", i, inner);
		free_trace(trace);
	}
}

Test(trace_reading, every_prefix_gives_a_prefix_of_the_calls)
{
	struct builder *trace = random_trace(2, 1, 100, &made);
	size_t previous_count = 0;

	cr_assert_geq(trace->chunk.sequence, 2, "the calls should span chunks");
	for (size_t size = 0; size <= trace->size; size++) {
		const struct call_list *read = read_in_order(trace->bytes, size);

		CHECK(read->count >= previous_count && read->count <= made.count &&
			      read->count <= previous_count + 1,
		      "%zu calls in %zu bytes", read->count, size);
		for (size_t i = 0; i < read->count; i++)
			CHECK(is_true_to(&read->calls[i], &made.calls[i]), "call %zu in %zu bytes",
			      i, size);
		previous_count = read->count;
	}
	cr_assert_eq(previous_count, made.count);
	free_trace(trace);
}

Test(trace_reading, a_damaged_chunk_loses_only_the_calls_that_lie_inside_it)
{
	struct builder *trace = random_trace(3, 1, 600, &made);

	for (size_t offset = 2 * TRACE_BLOCK_SIZE; offset < trace->size - TRACE_BLOCK_SIZE;
	     offset += TRACE_BLOCK_SIZE) {
		struct trace_chunk chunk;
		struct trace_chunk next;

		memcpy(&chunk, trace->bytes + offset, sizeof(chunk));
		memcpy(&next, trace->bytes + offset + TRACE_BLOCK_SIZE, sizeof(next));
		uint8_t *victim = trace->bytes + offset + (chunk.sequence % 2 ? 0 : sizeof(chunk));
		uint64_t from = chunk.base_ticks - trace->header.start_ticks;
		uint64_t to = next.base_ticks - trace->header.start_ticks;

		*victim ^= 0x40;
		const struct call_list *read = read_in_order(trace->bytes, trace->size);
		size_t found = 0;

		*victim ^= 0x40;
		for (const struct known_call *call = made.calls; call < made.calls + made.count;
		     call++) {
			bool loses_end = call->end > from && call->end <= to;

			if (call->start > from && loses_end)
				continue;
			CHECK(found < read->count && is_true_to(&read->calls[found], call) &&
				      (read->calls[found].ending == ENDED_UNKNOWN) == loses_end,
			      "call %" PRId64 " without chunk %u", call->serial, chunk.sequence);
			found++;
		}
		cr_assert_eq(found, read->count);
	}
	free_trace(trace);
}

Test(trace_reading, every_view_survives_random_mutations)
{
	static void (*const views[])(struct view *, struct inputs *) = {
		view_report, view_profile, view_shapes, view_calls, view_bench, view_sysinfo,
	};
	struct builder *trace = random_trace(4, 2, 30, &made);
	uint8_t *mutant = allocate(trace->size);
	FILE *out = fopen("/dev/null", "we");
	uint64_t seed = 5;
	int spoiled = 0;

	remove_seals(trace);
	for (int round = 0; round < 5400; round++) {
		struct view view = {.out = out,
				    .format = round / 6 % 3,
				    .style = PLAIN_STYLE,
				    .selection.levels = UINT32_MAX,
				    .grouping = random_below(&seed, 4),
				    .flat = random_below(&seed, 2)};
		struct inputs inputs;

		memcpy(mutant, trace->bytes, trace->size);
		for (uint64_t left = 1 + random_below(&seed, 4); left > 0; left--)
			mutant[random_used_byte(trace, &seed)] =
				(uint8_t)random_below(&seed, left % 2 ? 256 : 12);
		if (open_bytes(&inputs, mutant, trace->size)) {
			views[round % 6](&view, &inputs);
			spoiled += inputs_process(&inputs, 0)->incomplete;
		}
		inputs_close(&inputs);
	}
	cr_assert_gt(spoiled, 1000, "the mutations should be noticed");
	fclose(out);
	free(mutant);
	free_trace(trace);
}

/* Views add the count to the pointer, which C does not allow for a null one. */
Test(trace_reading, a_trace_with_no_facts_has_an_empty_array_of_them)
{
	struct builder *trace = new_trace(1);
	struct inputs inputs;

	finish_trace(trace, 10);
	cr_assert(open_bytes(&inputs, trace->bytes, trace->size));
	cr_expect_eq(inputs_process(&inputs, 0)->fact_count, 0);
	cr_expect_not_null(inputs_process(&inputs, 0)->facts);
	inputs_close(&inputs);
	free_trace(trace);
}

static void add_device_time(void *sum, struct call *call)
{
	*(uint64_t *)sum += call->device_ns;
}

Test(trace_reading, reducing_keeps_a_device_time_that_no_signed_integer_holds)
{
	const uint64_t each_ns = UINT64_C(3) << 61;
	struct builder *trace = new_trace(1);
	struct inputs inputs;
	struct memstream reduced;
	uint64_t sum = 0;

	start_thread(trace, 1);
	for (uint64_t launch = 1; launch <= 2; launch++) {
		enter(trace, 10 * launch, DDOT, INTEGERS(4));
		put_numbers(trace, TRACE_LAUNCH, NUMBERS(launch));
		leave(trace, 10 * launch + 5);
	}
	start_chunk(trace, TRACE_CHUNK_DEVICE_WORK, 0);
	for (uint64_t launch = 1; launch <= 2; launch++)
		put_numbers(trace, TRACE_DEVICE_KERNEL, NUMBERS(launch, each_ns, 0, 0, 0));
	finish_trace(trace, 100);
	cr_assert(open_bytes(&inputs, trace->bytes, trace->size));
	write_reduced(memstream_open(&reduced), &inputs);
	inputs_close(&inputs);

	uint8_t *bytes = (uint8_t *)memstream_close(&reduced);

	cr_assert(open_bytes(&inputs, bytes, reduced.length));
	inputs_read(&inputs, add_device_time, &sum);
	cr_expect_eq(sum, 2 * each_ns);
	inputs_close(&inputs);
	free(bytes);
	free_trace(trace);
}

struct sums {
	uint64_t calls;
	uint64_t self_ns;
};

static void add_up(const struct profile_node *parent, struct sums *sums)
{
	for (size_t i = 0; i < parent->child_count; i++) {
		const struct profile_node *node = parent->children[i];

		CHECK(node->nested_ns <= node->total_ns && node->total_ns <= parent->total_ns &&
			      (i == 0 || node->total_ns <= parent->children[i - 1]->total_ns),
		      "the times of %s", node->key.name);
		sums->calls += node->is_group ? 0 : node->calls;
		sums->self_ns += profile_self_ns(node);
		add_up(node, sums);
	}
}

static void expect_sums(const struct profile_tree *tree, struct sums expected, uint64_t seed)
{
	struct sums sums = {0};

	add_up(&tree->root, &sums);
	CHECK(sums.calls == expected.calls && sums.self_ns == expected.self_ns,
	      "seed %" PRIu64 ": %" PRIu64 " calls and %" PRIu64 " ns", seed, sums.calls,
	      sums.self_ns);
}

Test(trace_reading, flat_and_collapsed_profiles_conserve_calls_and_self_time)
{
	for (uint64_t seed = 0; seed < 100; seed++) {
		struct builder *trace = random_trace(seed, 2, 200, &made);
		struct selection all = {.levels = UINT32_MAX};
		struct profile profile = {.selection = &all, .grouping = seed % 4};
		struct profile_tree flat = {0};
		struct profile_tree collapsed = {0};
		struct sums expected = {.calls = made.count};
		struct inputs inputs;

		for (size_t i = 0; i < made.count; i++)
			if (made.calls[i].depth == 0)
				expected.self_ns += made.calls[i].end - made.calls[i].start;
		cr_assert(open_bytes(&inputs, trace->bytes, trace->size));
		inputs_read(&inputs, profile_add, &profile);
		profile_finish(&profile.tree);
		profile_flatten(&profile.tree, &flat);
		profile_collapse_recursion(&profile.tree, &collapsed);
		expect_sums(&profile.tree, expected, seed);
		expect_sums(&flat, expected, seed);
		expect_sums(&collapsed, expected, seed);
		cr_assert_lt(collapsed.nodes.count, profile.tree.nodes.count);
		profile_free(&collapsed);
		profile_free(&flat);
		profile_release(&profile);
		inputs_close(&inputs);
		free_trace(trace);
	}
}
