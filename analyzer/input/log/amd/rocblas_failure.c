#include "input/log/amd/rocblas_failure.h"

#include "common/base/count.h"
#include "common/base/prefix.h"
#include "input/log/amd/client_values.h"

#include <stdio.h>

enum {
	STRIDED_BATCH,
	ATOMICS_MODE,
	BATCH_COUNT,
	FIRST_STRIDE,
	FIRST_OF_EVERY_PRODUCT = FIRST_STRIDE + 4,
};

static const struct {
	const char *key;
	const char *flag;
} keys[] = {
	{"strided_batch", NULL},
	{"atomics_mode", NULL},
	{"batch_count", "--batch_count"},
	{"stride_a", "--stride_a"},
	{"stride_b", "--stride_b"},
	{"stride_c", "--stride_c"},
	{"stride_d", "--stride_d"},
	{"transA", "--transposeA"},
	{"transB", "--transposeB"},
	{"M", "-m"},
	{"N", "-n"},
	{"K", "-k"},
	{"alpha", "--alpha"},
	{"beta", "--beta"},
	{"a_type", "--a_type"},
	{"b_type", "--b_type"},
	{"c_type", "--c_type"},
	{"d_type", "--d_type"},
	{"compute_type", "--compute_type"},
	{"col_stride_a", "--lda"},
	{"col_stride_b", "--ldb"},
	{"col_stride_c", "--ldc"},
	{"col_stride_d", "--ldd"},
};

static bool read_values(const char *text, struct span *values, struct failed_product *out)
{
	struct pair_list list = {.next = text, .closing = '}'};
	while (next_pair(&list)) {
		size_t i = 0;
		while (i < COUNT(keys) && !span_is(list.key, keys[i].key))
			i++;
		size_t used = strlen(out->left_out);
		if (i < COUNT(keys))
			values[i] = list.value;
		else if (!has_prefix(list.key.start, "row_stride_") || !span_is(list.value, "1"))
			snprintf(out->left_out + used, sizeof out->left_out - used, "%s%.*s",
				 used ? "," : "", (int)list.key.length, list.key.start);
	}
	return list.is_closed;
}

static bool add_flag(struct command_text *command, const char *flag, struct span value)
{
	char word[32];
	return value.length > 0 && value.length < sizeof word &&
	       snprintf(word, sizeof word, "%.*s", (int)value.length, value.start) > 0 &&
	       command_add(command, flag) && command_add(command, word);
}

/* The message does not name the function. The _ex ones take every combination of types. */
bool read_failed_product(const char *list, struct failed_product *out)
{
	struct span values[COUNT(keys)];
	for (size_t i = 0; i < COUNT(keys); i++)
		values[i] = span_of("");
	*out = (struct failed_product){0};
	if (!read_values(list, values, out))
		return false;
	bool is_listed = span_is(values[STRIDED_BATCH], "false");
	bool is_strided = !is_listed && !span_is(values[BATCH_COUNT], "1");
	command_add(&out->command, "rocblas-bench");
	add_flag(&out->command, "-f",
		 span_of(is_listed    ? "gemm_batched_ex"
			 : is_strided ? "gemm_strided_batched_ex"
				      : "gemm_ex"));
	for (size_t i = BATCH_COUNT; i < COUNT(keys); i++) {
		bool is_needed = i >= FIRST_OF_EVERY_PRODUCT || is_strided ||
				 (is_listed && i == BATCH_COUNT);
		if (is_needed && !add_flag(&out->command, keys[i].flag, values[i]))
			return false;
	}
	if (span_is(values[ATOMICS_MODE], "atomics_allowed"))
		return command_add(&out->command, "--atomics_allowed");
	return !span_is(values[ATOMICS_MODE], "atomics_not_allowed") ||
	       command_add(&out->command, "--atomics_not_allowed");
}
