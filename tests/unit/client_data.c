/* Every line that we can print for rocblas-bench and rocsolver-bench, against the data of each
 * release of those clients. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memstream.h"
#include "input/log/amd/client_values.h"

#define CHECKER "python3 -B '" SOURCE_DIR "/tests/clients/check_lines.py' "

static FILE *start_checker(const char *options)
{
	char command[4096];
	snprintf(command, sizeof command, CHECKER "%s", options);
	FILE *checker = popen(command, "we"); /* NOLINT(cert-env33-c) */
	cr_assert_not_null(checker);
	return checker;
}

/* Round by round, each enumeration takes each of its members. No two sizes are equal. */
static bool fill(struct call_draft *draft, unsigned round)
{
	const struct routine *routine = draft->function->routine;
	bool is_new = round == 0;
	FOR_EACH_FIELD(field, routine) {
		struct value value = integer_value(field->word + 2);
		if (field->type == FIELD_ENUM) {
			const struct enumeration *members = field->enumeration;
			if (members->count == 0)
				continue;
			is_new |= round < members->count;
			value = integer_value(members->members[round % members->count].value);
		} else if (field->type == FIELD_C32 || field->type == FIELD_C64) {
			value = (struct value){VALUE_COMPLEX, .real = 0.5, .imaginary = -2};
		}
		if (field_is_in_shape(routine, field))
			draft_set(draft, field, value);
	}
	return is_new;
}

static void check_every_line(const struct bench_client *client, const char *excuses)
{
	FILE *checker = start_checker(excuses);
	unsigned count = 0;
	for (uint32_t i = 0; i < catalog_function_count; i++) {
		struct call_draft draft;
		if (!known_form_of(client, &catalog_functions[i]))
			continue;
		draft_start(&draft, &catalog_functions[i]);
		for (unsigned round = 0; fill(&draft, round); round++) {
			struct memstream line;
			struct bench_command command = {draft.function->routine, draft.inputs,
							NULL};
			bool runs = client->print(memstream_open(&line), &command, &(uint64_t){0});
			char *text = memstream_close(&line);
			if (runs)
				count += fprintf(checker, "%s\n", text) > 0;
			free(text);
		}
	}
	cr_expect_gt(count, 2000);
	cr_assert_eq(pclose(checker), 0);
}

/* 6.0 has no 64-bit functions and cannot forbid atomics, and 7 dropped the 8-bit floats. The last
 * function is newer than the data. */
Test(client_data, rocblas_bench_takes_every_line)
{
	check_every_line(&rocblas_client,
			 "--lacks 6.0.0:--api --lacks 6.0.0:--atomics_not_allowed "
			 "--lacks 7.2.4:f8_r --lacks 7.2.4:bf8_r --lacks :herk_ex");
}

/* The excused functions are newer than the data. */
Test(client_data, rocsolver_bench_takes_every_line)
{
	check_every_line(&rocsolver_client,
			 "--lacks :lange --lacks :gecon --lacks :sytrs --lacks :sytrs_batched "
			 "--lacks :sytrs_strided_batched --lacks :getrs_npvt "
			 "--lacks :getrs_npvt_batched --lacks :getrs_npvt_strided_batched");
}

Test(client_data, our_defaults_are_the_clients)
{
	FILE *checker = start_checker("--defaults");
	fprintf(checker, "%s %s\n", rocblas_client.program, rocblas_client.defaults);
	fprintf(checker, "%s %s\n", rocsolver_client.program, rocsolver_client.defaults);
	cr_assert_eq(pclose(checker), 0);
}

Test(client_data, the_checker_refuses_what_a_client_would)
{
	static const char *const lines[][2] = {
		{"", "rocblas-bench -f gemm --transA N"},
		{"", "rocblas-bench -f gemm -m 1.5"},
		{"", "rocblas-bench -f gemm -r f4_r"},
		{"", "rocblas-bench -f gemm --outofplace 1"},
		{"", "rocblas-bench -f gemm --atomics_not_allowed"},
		{"", "rocblas-bench -f gemmm"},
		{"", "rocsolver-bench -f syevj_batched -n 4 --strideW 4"},
		{"", "rocsolver-bench -f getri_outofplace_strided_batched -n 4 --strideC 16"},
		{"--defaults", "rocblas-bench --lda 64"},
		{"--lacks 6.0.0:--api", "rocblas-bench -f gemm"},
	};
	for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
		char options[64];
		snprintf(options, sizeof options, "%s 2>/dev/null", lines[i][0]);
		FILE *checker = start_checker(options);
		fprintf(checker, "%s\n", lines[i][1]);
		cr_expect_neq(pclose(checker), 0, "%s", lines[i][1]);
	}
}
