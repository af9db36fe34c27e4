/* AMD's bench lines for every function, with seeded values, and their logs cut at every byte. */
#include <stdlib.h>
#include <string.h>

#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/memstream.h"
#include "input/log/amd/client_line.h"
#include "model/bench_list.h"
#include "seeded.h"
#include "trace_support.h"

#define ROUNDS 6

TestSuite(rocm_clients, .init = discard_messages);

static struct value random_value(const struct bench_client *client, const struct field *field,
				 uint64_t *seed)
{
	while (field->type == FIELD_ENUM) {
		const struct enumerator *member =
			&field->enumeration->members[random_below(seed, field->enumeration->count)];
		if (client->enumerator_word(field, member))
			return integer_value(member->value);
	}
	if (field->type == FIELD_SIGNED || field->type == FIELD_UNSIGNED)
		return integer_value((int64_t)random_below(seed, 100000));
	bool is_complex = field->type == FIELD_C32 || field->type == FIELD_C64;
	return (struct value){is_complex ? VALUE_COMPLEX : VALUE_REAL,
			      .real = ((double)random_below(seed, 2001) - 1000) / 8,
			      .imaginary = is_complex ? (double)random_below(seed, 3) : 0};
}

static char *line_of(const struct bench_client *client, const struct call_draft *draft)
{
	const struct routine *routine = draft->function->routine;
	struct memstream line;
	uint64_t missing = 0;
	CHECK(client->print(memstream_open(&line),
			    &(struct bench_command){routine, draft->inputs, NULL}, &missing),
	      "%s has no line", routine->name);
	print_bench_comment(line.stream, &ONE_CALL, routine, missing, 0);
	char *text = memstream_close(&line);
	*strchr(text, '\n') = '\0';
	return text;
}

/* In odd rounds, some numbers stay unknown. */
static void check_round_trip(const struct bench_client *client, const struct known_form *known,
			     const struct catalog_function *function, unsigned round,
			     uint64_t *seed)
{
	struct call_draft draft;
	draft_start(&draft, function);
	for (unsigned i = 0; i < known->form.count; i++) {
		const struct field *field = known->fields[i];
		if (field && (round % 2 == 0 || field->type == FIELD_ENUM ||
			      strcmp(field->name, "m") == 0 || random_below(seed, 4) > 0))
			draft_set(&draft, field, random_value(client, field, seed));
	}
	/* It reads back as trsm, which has only the usual precisions. */
	if (known->form.is_alias && known->fields[0])
		draft_set(&draft, known->fields[0], text_value("rocblas_datatype_f64_c"));
	char *printed = line_of(client, &draft);
	char *text = checked(strdup(printed));
	struct log_line line = {.text = text, .end = text + strlen(text)};
	struct client_line read;
	CHECK(read_client_line(client, &line, text, NULL, &read) == LOG_UNDERSTOOD, "%s", printed);
	char *again = line_of(client, &read.draft);
	if (known->form.is_alias)
		CHECK(strncmp(again, printed, strcspn(printed, "#")) == 0, "%s\n%s", printed,
		      again);
	else
		CHECK(strcmp(again, printed) == 0 && !read.record.vendor_command &&
			      strcmp(read.draft.function->routine->name,
				     draft.function->routine->name) == 0,
		      "%s\n%s", printed, again);
	free(printed);
	free(text);
	free(again);
}

Test(rocm_clients, every_function_that_computes_has_a_line_that_reads_back)
{
	static const struct bench_client *const clients[] = {&rocblas_client, &rocsolver_client,
							     &hipblaslt_client};
	uint64_t seed = 4;
	unsigned count = 0;
	for (const struct catalog_function *function = catalog_functions;
	     function < catalog_functions + catalog_function_count; function++) {
		const char *family = catalog_text(catalog_families[function->family].name);
		for (size_t i = 0; i < sizeof clients / sizeof(struct bench_client *); i++) {
			if (strcmp(family, clients[i]->family) != 0 ||
			    (function->flags & CATALOG_NO_BENCH) ||
			    strstr(catalog_text(function->name), "_interleaved_"))
				continue;
			const struct known_form *known = known_form_of(clients[i], function);
			CHECK(known, "%s has no line", catalog_text(function->symbol));
			for (unsigned round = 0; round < ROUNDS; round++)
				check_round_trip(clients[i], known, function, round, &seed);
			count++;
		}
	}
	cr_assert_gt(count, 1500);
}

/* Each command that is not flagged, between newlines. */
static char *commands_in(const char *log, size_t size)
{
	struct selection selection = {.levels = UINT32_MAX};
	struct shape_table table = {.selection = &selection, .for_bench = true};
	struct inputs inputs;
	if (open_bytes(&inputs, (const uint8_t *)log, size)) {
		inputs_read(&inputs, shapes_add, &table);
		inputs_close(&inputs);
	}
	shapes_finish(&table);
	struct bench_list list = bench_list_of(&table, BENCH_TARGET_NATIVE);
	struct memstream commands;
	memstream_open(&commands);
	for (size_t i = 0; i < list.count; i++)
		if (!list.entries[i]->totals.may_be_cut)
			fprintf(commands.stream, "\n%s\n", list.entries[i]->command);
	bench_list_free(&list);
	shapes_release(&table);
	return memstream_close(&commands);
}

static void check_prefixes(const char *name)
{
	static char log[16384];

	char *path = format_text(SOURCE_DIR "/tests/fixtures/logs/%s.log", name);
	FILE *file = checked(fopen(path, "re"));
	size_t size = fread(log, 1, sizeof log, file);
	fclose(file);
	free(path);
	char *whole = commands_in(log, size);
	cr_assert_str_not_empty(whole, "%s", name);
	for (size_t length = 1; length < size; length++) {
		char *part = commands_in(log, length);
		for (const char *at = part; *at;) {
			size_t span = strcspn(at + 1, "\n") + 2;
			CHECK(memmem(whole, strlen(whole), at, span), "%zu bytes of %s give %.*s",
			      length, name, (int)span, at);
			at += span;
		}
		free(part);
	}
	free(whole);
}

Test(rocm_clients, a_cut_log_flags_any_command_that_the_whole_does_not_give)
{
	static const char *const names[] = {"rocblas-trace", "rocblas-bench", "rocblas-profile",
					    "rocsolver",     "hipblaslt",     "cublaslt"};
	for (size_t i = 0; i < COUNT(names); i++)
		check_prefixes(names[i]);
}
