/* The decoder's short cuts give what was written, and what the long way gives. */
#include <inttypes.h>
#include <stdlib.h>

#include "common/base/memstream.h"
#include "common/format/trace_numbers.h"
#include "findings/findings.h"
#include "model/profile.h"
#include "model/shapes.h"
#include "seeded.h"
#include "trace_random.h"
#include "trace_support.h"

TestSuite(trace_decoding, .init = discard_messages);

static struct written_calls written;

static bool have_read_alike(const struct byte_reader *a, const struct byte_reader *b)
{
	return a->next == b->next && a->overrun == b->overrun;
}

static bool read_changes_plainly(struct byte_reader *in, uint64_t *words, unsigned count)
{
	uint64_t mask = varint_get(in);

	if (mask >= UINT64_C(1) << count)
		return false;
	for (unsigned i = 0; i < count; i++)
		if (mask >> i & 1)
			words[i] = varint_get(in);
	return !in->overrun;
}

Test(trace_decoding, the_fast_and_plain_readers_of_numbers_agree_on_any_bytes)
{
	uint64_t seed = 1;

	for (int round = 0; round < 300000; round++) {
		uint8_t bytes[40];
		uint64_t words[2][TRACE_MAX_WORDS] = {0};

		for (size_t i = 0; i < sizeof(bytes); i++)
			bytes[i] = (random_word(&seed) & 0x7f) |
				   (random_below(&seed, 2 + round % 9) ? 0x80 : 0);
		const struct byte_reader start = {bytes, bytes + round % 41, false};
		struct byte_reader in[] = {start, start, start, start, start};
		uint64_t value = varint_get(&in[0]);

		CHECK(short_varint_get(&in[1]) == value && have_read_alike(&in[0], &in[1]) &&
			      word_get(&in[2]) == value && have_read_alike(&in[0], &in[2]),
		      "a number in round %d", round);
		CHECK(read_changes_plainly(&in[3], words[0], 12) ==
				      changes_get(&in[4], words[1], 12) &&
			      have_read_alike(&in[3], &in[4]) &&
			      memcmp(words[0], words[1], sizeof(*words)) == 0,
		      "changes in round %d", round);
	}
}

/* A call that goes on in the next chunk is recognised by its routine's address. */
Test(trace_decoding, a_routine_is_one_whatever_its_drafts_padding_holds)
{
	const struct routine *routines[2];

	for (int i = 0; i < 2; i++) {
		struct routine draft;

		memset(&draft, i, sizeof(draft));
		draft.name = draft.family = "sample";
		draft.catalog = NULL;
		draft.is_proxy = draft.is_named_by_log = false;
		draft.field_count = draft.input_words = draft.output_words = 0;
		routines[i] = routine_intern(&draft);
	}
	cr_expect_eq(routines[0], routines[1]);
}

static uint64_t address_of(const struct handle *handle)
{
	return handle ? handle->address : 0;
}

static void check_call(void *next, struct call *call)
{
	size_t index = (*(size_t *)next)++;
	const struct written_call *made = &written.calls[index];

#define SAME(read, member) CHECK((read) == made->member, #member " of call %zu", index)
	SAME(call->start_ns, start);
	SAME(call->start_ns + call->elapsed_ns, end);
	SAME(call->inputs[0], first_input);
	SAME(address_of(call->handle), handle);
	SAME(address_of(call->outer_handle), outer_handle);
	SAME(call->device_ns, device_ns);
	SAME(call->depth, depth);
	SAME(call->launch_count, launch_count);
	SAME(call->outputs ? signed_from_word(call->outputs[0]) : 0, info);
	SAME(call->ending == ENDED_BY_UNWINDING, is_unwound);
	SAME(call->is_query, is_query);
	SAME(call->nan.state != NAN_NONE, has_nan);
	SAME(call->operand_file != NULL, has_operand_file);
	SAME(call->stack != NULL, has_stack);
}

Test(trace_decoding, a_call_keeps_nothing_of_the_one_before_it)
{
	for (uint64_t seed = 0; seed < 100; seed++) {
		struct builder *trace = varied_trace(seed, 3000, false, &written);
		struct inputs inputs;
		size_t count = 0;

		finish_trace(trace, 100000000);
		cr_assert(open_bytes(&inputs, trace->bytes, trace->size));
		inputs_read(&inputs, check_call, &count);
		CHECK(count == 3000 && !inputs_process(&inputs, 0)->incomplete, "seed %" PRIu64,
		      seed);
		inputs_close(&inputs);
		free_trace(trace);
	}
}

struct totals {
	struct profile profile;
	struct shape_table shapes;
	struct findings findings;
	uint64_t deliveries;
};

static void add_call(void *context, struct call *call)
{
	struct totals *totals = context;

	profile_add(&totals->profile, call);
	shapes_add(&totals->shapes, call);
	findings_add(&totals->findings, call);
	totals->deliveries++;
}

static void print_numbers(FILE *out, const char *name, const uint64_t *numbers, size_t count)
{
	fprintf(out, "\n%s", name);
	for (size_t i = 0; i < count; i++)
		fprintf(out, " %" PRIu64, numbers[i]);
}

static void print_children(FILE *out, const struct profile_node *parent)
{
	for (size_t i = 0; i < parent->child_count; i++) {
		const struct profile_node *node = parent->children[i];

		print_numbers(out, node->key.name,
			      NUMBERS(node->calls, node->total_ns, node->nested_ns, node->device_ns,
				      node->unreturned_calls, node->child_count));
		print_children(out, node);
	}
}

static char *totals_text(struct totals *totals)
{
	const struct profile *profile = &totals->profile;
	struct memstream text;
	FILE *out = memstream_open(&text);
	uint64_t shapes = 0; /* a sum, since those that tie may come in any order */

	print_children(out, &profile->tree.root);
	for (size_t i = 0; i < totals->shapes.count; i++) {
		const struct shape *shape = totals->shapes.sorted[i];
		const uint64_t numbers[] = {shape->calls,   shape->total_ns,  shape->min_ns,
					    shape->max_ns,  shape->device_ns, shape->good_calls,
					    shape->good_ns, shape->level,     shape->varying};

		shapes += hash_bytes((uintptr_t)shape->routine, numbers, sizeof(numbers));
	}
	print_numbers(out, "all",
		      NUMBERS(shapes, profile->call_count, profile->traced_ns,
			      profile->busiest_thread_ns,
			      inputs_wall_ns(totals->findings.context.inputs)));
	for (size_t i = 0; i < totals->findings.list.count; i++) {
		const struct finding *finding = totals->findings.list.items[i];
		const struct call *example = &finding->example.call;

		print_numbers(out, finding->message,
			      NUMBERS(finding->count, finding->number, example->start_ns,
				      example->elapsed_ns, example->count));
	}
	return memstream_close(&text);
}

static char *read_totals(const struct builder *trace, uint64_t choice,
			 void (*read)(struct inputs *, call_sink *, void *), uint64_t *deliveries)
{
	struct inputs inputs;
	struct selection selection = {.levels = choice % 7 ? UINT32_MAX : 2,
				      .patterns = choice % 5 ? NULL : "dg*"};
	struct totals totals = {
		.profile = {.selection = &selection, .grouping = choice % 4},
		.shapes = {.selection = &selection,
			   .for_bench = choice / 4 % 2,
			   .pools_reals = choice / 8 % 2},
	};

	CHECK(open_bytes(&inputs, trace->bytes, trace->size), "it should open");
	findings_start(&totals.findings, &inputs, &selection);
	read(&inputs, add_call, &totals);
	shapes_finish(&totals.shapes);
	findings_finish(&totals.findings);
	char *text = totals_text(&totals);

	*deliveries += totals.deliveries;
	finding_list_free(&totals.findings.list);
	shapes_release(&totals.shapes);
	profile_release(&totals.profile);
	hash_table_free(&selection.verdicts, NULL);
	inputs_close(&inputs);
	return text;
}

static void expect_same_totals(struct builder *trace, uint64_t choice, uint64_t deliveries[2])
{
	char *one_by_one = read_totals(trace, choice, inputs_read, &deliveries[0]);
	char *added_up = read_totals(trace, choice, inputs_read_totals, &deliveries[1]);

	CHECK(strcmp(one_by_one, added_up) == 0, "round %" PRIu64 ":%s\nand:%s", choice, one_by_one,
	      added_up);
	free(one_by_one);
	free(added_up);
	free_trace(trace);
}

/* A tick is no whole number of nanoseconds, so that a sum of ticks would round otherwise. */
static struct builder *maybe_spoiled_trace(uint64_t round)
{
	uint64_t seed = ~round;
	struct builder *trace = varied_trace(round, 600, random_below(&seed, 2), &written);

	trace->header.ns_per_tick = 1 + (random_word(&seed) >> 31);
	finish_trace(trace, random_below(&seed, 2) * 100000000);
	remove_seals(trace);
	for (uint64_t left = round % 3 * 3; left > 0; left--) {
		size_t victim = random_used_byte(trace, &seed);

		if (victim >= TRACE_BLOCK_SIZE)
			trace->bytes[victim] = (uint8_t)random_below(&seed, left % 2 ? 256 : 40);
	}
	if (round % 11 == 0)
		trace->size -= random_below(&seed, trace->size / 2);
	return trace;
}

Test(trace_decoding, adding_up_repeats_changes_no_total_and_no_finding)
{
	uint64_t deliveries[2] = {0};

	for (uint64_t round = 0; round < 330; round++)
		expect_same_totals(maybe_spoiled_trace(round), round, deliveries);
	cr_expect_lt(deliveries[1], deliveries[0] * 95 / 100, "repeats should be added up");
}

static void add_to_profile(void *context, struct call *call)
{
	struct totals *totals = context;

	profile_add(&totals->profile, call);
	totals->deliveries++;
}

static char *read_profile(const struct builder *trace, enum grouping grouping,
			  void (*read)(struct inputs *, call_sink *, void *), uint64_t *deliveries)
{
	struct inputs inputs;
	struct selection all = {.levels = UINT32_MAX};
	struct totals totals = {.profile = {.selection = &all, .grouping = grouping},
				.findings.context.inputs = &inputs};

	CHECK(open_bytes(&inputs, trace->bytes, trace->size), "it should open");
	read(&inputs, add_to_profile, &totals);
	char *text = totals_text(&totals);

	*deliveries += totals.deliveries;
	profile_release(&totals.profile);
	inputs_close(&inputs);
	return text;
}

Test(trace_decoding, adding_up_calls_whose_values_differ_changes_no_profile)
{
	uint64_t deliveries[2] = {0};

	for (uint64_t round = 0; round < 330; round++) {
		struct builder *trace = maybe_spoiled_trace(round);
		char *equal = read_profile(trace, round % 4, inputs_read_totals, &deliveries[0]);
		char *varied = read_profile(trace, round % 4, inputs_read_times, &deliveries[1]);

		CHECK(strcmp(equal, varied) == 0, "round %" PRIu64 ":%s\nand:%s", round, equal,
		      varied);
		free(equal);
		free(varied);
		free_trace(trace);
	}
	cr_expect_lt(deliveries[1], deliveries[0] * 98 / 100, "more calls should be added up");
}

/* At 2 ns a tick, the time wraps round within one of the repeats. */
Test(trace_decoding, repeats_add_up_alike_where_the_clock_wraps)
{
	struct builder *trace = new_trace(1);
	uint64_t deliveries[2] = {0};

	trace->writes_only_changes = true;
	trace->header.ns_per_tick = UINT64_C(2) << 32;
	start_thread(trace, 1);
	for (uint64_t i = 0, start = (UINT64_C(1) << 63) - 550; i < 10; i++, start += 100)
		leaf(trace, start, start + 90, DDOT, INTEGERS(4));
	finish_trace(trace, 0);
	expect_same_totals(trace, 0, deliveries);
	cr_expect_lt(deliveries[1], deliveries[0]);
}

/* Averaged with the brief calls round them, the long ones would pass for tiny. */
Test(trace_decoding, a_flood_of_repeats_is_judged_call_by_call)
{
	struct builder *trace = new_trace(1);
	uint64_t deliveries[2] = {0};

	trace->writes_only_changes = true;
	trace->site_module = 2;
	define_module(trace, trace->site_module, "/home/me/app");
	start_thread(trace, 1);
	for (int i = 0; i < 20000; i++)
		leaf(trace, trace->now + 3, trace->now + (i % 100 ? 90 : 2002 + i / 100 % 3), DDOT,
		     INTEGERS(4));
	finish_trace(trace, 10000000);
	cr_expect(strstr(read_totals(trace, 1, inputs_read_totals, &(uint64_t){0}), "19867 tiny"));
	expect_same_totals(trace, 1, deliveries);
	cr_expect_lt(deliveries[1], 1000);
}
