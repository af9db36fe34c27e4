/* Printing a bench line and parsing it give back what was printed, for seeded values. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/count.h"
#include "common/base/memstream.h"
#include "common/base/safe_text.h"
#include "common/client/bench_parse.h"
#include "input/log/miopen/command.h"
#include "input/log/nvidia/cudnn_traced.h"
#include "seeded.h"

static double random_real(uint64_t *seed, bool single)
{
	static const double edges[] = {0.0,	  -0.0, 1,	  -1,	 INFINITY,
				       -INFINITY, NAN,	0x1p-149, 0x1p63};

	uint64_t bits = random_word(seed);
	double wide;
	float narrow;
	memcpy(&wide, &bits, sizeof wide);
	memcpy(&narrow, &bits, sizeof narrow);
	double real = single ? narrow : wide;
	return isnan(real) || random_below(seed, 4) == 0 ? edges[random_below(seed, COUNT(edges))]
							 : real;
}

static struct value random_enumerator(const struct field *field, uint64_t *seed)
{
	const struct enumeration *enumeration = field->enumeration;
	return integer_value(enumeration->members[random_below(seed, enumeration->count)].value);
}

static struct value any_value(const struct field *field, uint64_t *seed)
{
	int64_t integer = (int64_t)random_word(seed) >> random_below(seed, 64);
	bool single = field->type == FIELD_F32 || field->type == FIELD_C32;
	switch (field->type) {
	case FIELD_ENUM:
		return random_below(seed, 8) ? random_enumerator(field, seed)
					     : integer_value(integer);
	case FIELD_SIGNED:
		return integer_value(integer);
	case FIELD_UNSIGNED:
		return (struct value){VALUE_UNSIGNED, .integer = integer};
	case FIELD_LETTER:
		return (struct value){VALUE_LETTER,
				      .integer = 1 + (int64_t)random_below(seed, 255)};
	case FIELD_TEXT:
		return text_value("it's $a \n word");
	case FIELD_F32:
	case FIELD_F64:
		return (struct value){VALUE_REAL, .real = random_real(seed, single)};
	default:
		return (struct value){VALUE_COMPLEX, .real = random_real(seed, single),
				      .imaginary = random_real(seed, single)};
	}
}

/* NULL if the client cannot make the call. */
static char *line_of(const struct call_draft *draft, const struct bench_totals *totals)
{
	const struct routine *routine = draft->function->routine;
	struct memstream line;
	uint64_t missing = 0;
	bool runs = print_native_command(memstream_open(&line),
					 &(struct bench_command){routine, draft->inputs, NULL},
					 &missing);
	print_bench_comment(line.stream, totals, routine, missing, 0);
	char *text = memstream_close(&line);
	text[line.length - 1] = '\0';
	if (runs)
		return text;
	free(text);
	return NULL;
}

static void check_own_line(const struct call_draft *blank, uint64_t *seed)
{
	const struct routine *routine = blank->function->routine;
	struct call_draft given = *blank;
	FOR_EACH_FIELD(field, routine)
		if (field_is_in_shape(routine, field) && random_below(seed, 8) > 0)
			CHECK(draft_set(&given, field, any_value(field, seed)), "%s", field->name);
	/* Times keep three digits. */
	struct bench_totals totals = {.calls = random_word(seed) >> (1 + random_below(seed, 63)),
				      .total_ns = random_below(seed, 1000) * 1000000,
				      .device_ns = random_below(seed, 1000) * 10,
				      .level = 1 + (uint32_t)random_below(seed, 9)};
	char *line = line_of(&given, &totals);
	char *copy = strdup(line);
	struct command_words command;
	struct call_draft read;
	CHECK(split_command(copy, &command) && draft_start_named(&read, span_of(command.words[1])),
	      "%s", line);
	for (size_t i = 2; i < command.count; i += 2)
		CHECK(!parse_own_argument(&read, command.words[i], command.words[i + 1]),
		      "%s in %s", command.words[i], line);
	CHECK(read.function == given.function &&
		      memcmp(read.inputs, given.inputs, routine->input_words * sizeof(uint64_t)) ==
			      0,
	      "%s", line);
	struct bench_totals parsed = parse_bench_comment(command.comment);
	CHECK(parsed.calls == totals.calls && parsed.total_ns == totals.total_ns &&
		      parsed.device_ns == totals.device_ns && parsed.level == totals.level,
	      "%s", line);
	free(copy);
	free(line);
}

Test(bench_lines, every_own_line_gives_back_the_same_bits)
{
	uint64_t seed = 8;
	unsigned count = 0;
	for (uint32_t i = 0; i < catalog_function_count; i++) {
		const struct catalog_function *function = &catalog_functions[i];
		struct call_draft blank;
		if ((function->flags & CATALOG_NO_BENCH) ||
		    family_has_client(catalog_text(catalog_families[function->family].name)))
			continue;
		CHECK(draft_start_named(&blank, span_of(catalog_text(function->name))), "%s",
		      catalog_text(function->name));
		for (unsigned round = 0; round < 4; round++)
			check_own_line(&blank, &seed);
		count++;
	}
	cr_assert_gt(count, 4000);
}

Test(bench_lines, any_bytes_come_back_as_one_word)
{
	static const char awkward[] = " \t\n'\"\\$`#;*x1\303\251";

	uint64_t seed = 9;
	for (unsigned round = 0; round < 20000; round++) {
		char word[12] = "";
		for (size_t i = random_below(&seed, sizeof word); i-- > 0;)
			word[i] = (char)(round % 2 ? awkward[random_below(&seed, strlen(awkward))]
						   : 1 + (int)random_below(&seed, 255));
		struct memstream text;
		print_shell_word(memstream_open(&text), word);
		char *quoted = memstream_close(&text);
		struct command_words command;
		CHECK(split_command(quoted, &command) && command.count == 1 && !command.comment &&
			      strcmp(command.words[0], word) == 0,
		      "round %u", round);
		free(quoted);
	}
}

static struct value miopen_value(const struct field *field, uint64_t *seed)
{
	if (field->type == FIELD_ENUM)
		return random_enumerator(field, seed);
	if (strcmp(field->name, "spatial_dim") == 0)
		return integer_value(2 + (int64_t)random_below(seed, 2));
	if (strstr(field->name, "_stats"))
		return integer_value((int64_t)random_below(seed, 2));
	if (field_type_is_real(field->type))
		return (struct value){VALUE_REAL, true,
				      .real = (double)random_below(seed, 99) / 8 - 4};
	return integer_value(1 + (int64_t)random_below(seed, 300));
}

static bool check_miopen_line(const struct miopen_function *function, uint64_t *seed, FILE *out)
{
	const char *name = function->name;
	struct call_draft given;
	CHECK(draft_start_named(&given, span_of(name)), "%s", name);
	const struct routine *routine = given.function->routine;
	FOR_EACH_FIELD(field, routine)
		if (field_is_in_shape(routine, field))
			draft_set(&given, field, miopen_value(field, seed));
	if (function->direction != MIOPEN_FORWARD)
		miopen_set(&given,
			   function->direction == MIOPEN_INFERENCE ? "saved_stats"
								   : "running_stats",
			   0);
	struct bench_totals totals = {.calls = 1 + random_below(seed, 99), .level = 1};
	char *line = line_of(&given, &totals);
	if (!line)
		return false;
	struct miopen_command read;
	struct miopen_command_line words = {.words = line + strlen(MIOPEN_DRIVER)};
	CHECK(miopen_read_command(NULL, &words, &read), "%s", line);
	size_t length = strstr(line, "  #") - line;
	CHECK(span_is((struct span){line, length}, read.text), "%s\n%s", line, read.text);
	/* A command's output padding is no value of the call that it is read as. */
	char *again = line_of(&read.draft, &read.totals);
	CHECK(again && read.draft.function == given.function &&
		      strncmp(again, line, strstr(again, "  #") - again) == 0 &&
		      (strcmp(again, line) == 0 || miopen_is_transposed(&given)),
	      "%s\n%s", line, again);
	fprintf(out, "%s\n", line);
	free(again);
	free(line);
	return true;
}

/* Before ROCm 6.3 the driver has no way to run a batch norm in another layout. */
#define CHECK_MIOPEN_LINES \
	"python3 -B '" SOURCE_DIR "/tests/clients/check_lines.py' --lacks 6.0.0:--layout " \
	"--lacks 6.1.2:--layout --lacks 6.2.2:--layout"

Test(bench_lines, every_miopen_line_suits_the_drivers_and_gives_back_the_same_call)
{
	/* NOLINTNEXTLINE(cert-env33-c) */
	FILE *checker = popen(CHECK_MIOPEN_LINES, "w");
	cr_assert_not_null(checker);
	uint64_t seed = 10;
	for (const struct miopen_function *each = miopen_functions; each->name; each++) {
		unsigned printed = 0;
		for (unsigned round = 0; round < 2000; round++)
			printed += check_miopen_line(each, &seed, checker);
		cr_assert(printed >= 20 || !each->flags, "%s has %u lines", each->name, printed);
	}
	cr_assert_eq(pclose(checker), 0);
}

#define HEADS " batch=2 heads=8 kv_heads=4 head_dim=32 v_dim=64"

/* From the text that the preload records for a graph of cuDNN's. */
static double graph_flops(const char *text)
{
	struct call_draft draft;
	struct hash_table cache = {0};
	draft_start_named(&draft, span_of("cudnnBackendExecute"));
	draft_set(&draft, draft_field(&draft, "operation"), text_value(text));
	struct call call = {.function = draft.function, .inputs = draft.inputs};
	cudnn_name_execution(&call, &cache);
	hash_table_free(&cache, free);
	return routine_flops(call.function->routine, call.inputs);
}

/* As torch.utils.flop_counter counts them. */
Test(cudnn_flops, convolutions_products_and_attention)
{
	cr_assert_eq(
		graph_flops("cudnn_conv_dgrad n=2 c=8 k=6 group_count=2 fil_d=1 fil_h=3 fil_w=5 "
			    "out_d=1 out_h=10 out_w=9"),
		129600);
	cr_assert_eq(graph_flops("cudnn_matmul m=16 n=24 k=32 batchcount=3 varying=0"), 73728);
	cr_assert_eq(graph_flops("cudnn_sdpa seq_q=16 seq_kv=48 mask=none" HEADS), 2359296);
	cr_assert_eq(graph_flops("cudnn_sdpa_backward seq_q=16 seq_kv=48 mask=none" HEADS),
		     5505024);
}

static int causal_pairs(int queries, int keys)
{
	int pairs = 0;
	for (int query = 0; query < queries; query++)
		for (int key = 0; key < keys; key++)
			pairs += query >= key;
	return pairs;
}

Test(cudnn_flops, a_causal_mask_counts_what_it_leaves)
{
	const int for_a_pair = 2 * 8 * (2 * 32 + 2 * 64);
	cr_assert_eq(graph_flops("cudnn_sdpa seq_q=16 seq_kv=48 mask=causal" HEADS),
		     for_a_pair * causal_pairs(16, 48));
	cr_assert_eq(graph_flops("cudnn_sdpa seq_q=48 seq_kv=16 mask=causal" HEADS),
		     for_a_pair * causal_pairs(48, 16));
}

Test(cudnn_flops, work_that_the_device_decides_is_unknown)
{
	cr_assert(isnan(graph_flops("cudnn_sdpa seq_q=16 seq_kv=48 mask=other" HEADS)));
	cr_assert(isnan(graph_flops("cudnn_sdpa seq_q=16 mask=none" HEADS)));
	cr_assert(isnan(graph_flops("cudnn_matmul m=16 n=24 k=32 batchcount=3 varying=1")));
}
