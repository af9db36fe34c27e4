#include "input/log/amd/rocfft_command.h"

#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/base/prefix.h"
#include "common/client/client_form.h"
#include "input/log/parse/command_text.h"
#include "input/log/parse/parse_cache.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static struct span next_part(const char **text)
{
	struct span part = {*text, strcspn(*text, "_")};
	*text += part.length + (part.start[part.length] == '_');
	return part;
}

/* As in len_64_32. */
static bool read_numbers(const char **text, const char *label, struct rocfft_numbers *numbers)
{
	if (!skip_prefix(text, label))
		return false;
	for (numbers->count = 0; isdigit((uint8_t) * *text);)
		if (!rocfft_append(numbers, next_part(text)))
			return false;
	return numbers->count > 0;
}

static bool read_number(const char **text, const char *label, int64_t *number)
{
	return skip_prefix(text, label) && span_to_integer(next_part(text), number) && *number >= 0;
}

static bool read_token_layout(const char *text, struct rocfft_side *in, struct rocfft_side *out,
			      const char **rest)
{
	static const char *const arrays[] = {"CI", "CP", "R", "HI", "HP", "UN", NULL};

	bool is_read = read_numbers(&text, "istride_", &in->strides) &&
		       rocfft_read_choice(next_part(&text), arrays, &in->array) &&
		       read_numbers(&text, "ostride_", &out->strides) &&
		       rocfft_read_choice(next_part(&text), arrays, &out->array) &&
		       read_number(&text, "idist_", &in->distance) &&
		       read_number(&text, "odist_", &out->distance) &&
		       read_numbers(&text, "ioffset_", &in->offsets) &&
		       read_numbers(&text, "ooffset_", &out->offsets);
	*rest = text;
	return is_read;
}

/* ROCm 7 logs the plan as a token. The token is kept only if flags cannot express it, as with
 * several devices. */
static bool read_token(const char *text, struct rocfft_plan *plan)
{
	static const char *const placements[] = {"ip", "op", NULL};

	const char *lengths = strstr(text, "_len_");
	if (text[strspn(text, "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")] ||
	    !lengths ||
	    !rocfft_read_choice((struct span){text, lengths - text}, rocfft_transforms,
				&plan->transform) ||
	    !read_numbers(&lengths, "_len_", &plan->lengths))
		return false;
	text = lengths;
	if (!rocfft_read_choice(next_part(&text), rocfft_precisions, &plan->precision) ||
	    !rocfft_read_choice(next_part(&text), placements, &plan->placement) ||
	    !read_number(&text, "batch_", &plan->batch))
		return false;
	const char *rest;
	if (!read_token_layout(text, &plan->sides[0], &plan->sides[1], &rest) || *rest)
		plan->token = intern_text(lengths);
	return true;
}

static struct rocfft_numbers *list_for(struct rocfft_plan *plan, const char *flag)
{
	struct span name = span_of(flag);
	if (list_has("--istride --ostride", name))
		return &plan->sides[flag[2] == 'o'].strides;
	if (list_has("--ioffset --ooffset", name))
		return &plan->sides[flag[2] == 'o'].offsets;
	return span_is(name, "--length") ? &plan->lengths : NULL;
}

static int64_t *number_for(struct rocfft_plan *plan, const char *flag, const char *const **names)
{
	struct span name = span_of(flag);
	*names = NULL;
	if (list_has("-b --batchSize", name))
		return &plan->batch;
	if (list_has("--idist --odist", name))
		return &plan->sides[flag[2] == 'o'].distance;
	*names = rocfft_arrays;
	if (list_has("--itype --otype", name))
		return &plan->sides[flag[2] == 'o'].array;
	*names = rocfft_transforms;
	if (list_has("-t --transformType", name))
		return &plan->transform;
	*names = rocfft_precisions;
	return span_is(name, "--precision") ? &plan->precision : NULL;
}

static bool read_flag(struct rocfft_plan *plan, struct command_text *options, char *const **next)
{
	const char *flag = **next;
	const char *value = (*next)[1];
	const char *const *names;
	struct rocfft_numbers *list = list_for(plan, flag);
	int64_t *number = number_for(plan, flag, &names);
	if (list) {
		*list = (struct rocfft_numbers){0};
		while (*++*next && !is_flag(**next))
			if (!rocfft_append(list, span_of(**next)))
				return false;
		return list->count > 0;
	}
	if (list_has("-o --notInPlace --double", span_of(flag))) {
		*(strcmp(flag, "--double") == 0 ? &plan->precision : &plan->placement) = 1;
		++*next;
		return true;
	}
	if (!number && !list_has("--token --scalefactor", span_of(flag)))
		return command_keep_flag(options, next);
	if (!value)
		return false;
	*next += 2;
	if (number)
		return names ? rocfft_read_choice(span_of(value), names, number)
			     : span_to_integer(span_of(value), number) && *number >= 0;
	if (strcmp(flag, "--token") == 0)
		return read_token(value, plan);
	plan->scale = intern_text(value);
	return is_number(value);
}

/* The elements from one row's start to the next's, or 0 if that is not given. */
static int64_t row_pitch(const struct rocfft_side *side, size_t rank)
{
	const int64_t *strides = side->strides.items;
	if (side->strides.count != rank || strides[rank - 1] == 0)
		return 0;
	return (rank > 1 ? strides[rank - 2] : side->distance) / strides[rank - 1];
}

/* For a real inverse transform, ROCm 6.4 and 7.2 log the length of a complex row, n/2 + 1, where
 * the client wants n. The strides show when they have. They do not show whether n is odd, unless
 * the real rows are packed. */
static void correct_real_length(struct rocfft_plan *plan)
{
	size_t rank = plan->lengths.count;
	int64_t *length = &plan->lengths.items[rank - 1];
	int64_t complex_pitch = row_pitch(&plan->sides[0], rank);
	int64_t real_pitch = row_pitch(&plan->sides[1], rank);
	if (plan->transform != ROCFFT_REAL_INVERSE || !complex_pitch || !real_pitch || *length < 2)
		return;
	if (complex_pitch >= *length && real_pitch / 2 >= *length - 1) {
		bool is_packed = real_pitch / 2 == *length - 1;
		*length = is_packed ? real_pitch : 2 * (*length - 1);
		plan->left_out = is_packed ? plan->left_out : "n";
	} else if (complex_pitch <= *length / 2) {
		plan->left_out = "n";
	}
}

static void drop_first(struct rocfft_numbers *numbers)
{
	memmove(numbers->items, numbers->items + 1, --numbers->count * sizeof *numbers->items);
}

static bool repeats_first(const struct rocfft_numbers *numbers, size_t rank)
{
	return numbers->count == rank && numbers->items[0] == numbers->items[1];
}

/* When rocFFT drops a dimension of length 1, it logs the slowest of the others twice. */
static void drop_repeated_dimension(struct rocfft_plan *plan)
{
	size_t rank = plan->lengths.count;
	if (rank < 2 || plan->token || plan->lengths.items[0] == 1 ||
	    !repeats_first(&plan->lengths, rank) || !repeats_first(&plan->sides[0].strides, rank) ||
	    !repeats_first(&plan->sides[1].strides, rank))
		return;
	drop_first(&plan->lengths);
	drop_first(&plan->sides[0].strides);
	drop_first(&plan->sides[1].strides);
}

static bool read_command(char *text, bool may_be_cut, struct rocfft_command *command)
{
	struct command_words words;
	struct command_text options;
	struct rocfft_plan *plan = &command->plan;
	*plan = ROCFFT_DEFAULT_PLAN;
	options.length = 0;
	if (!split_client_command(text, &words))
		return false;
	for (char *const *next = words.words + 1; *next;)
		if (!read_flag(plan, &options, &next))
			return false;
	if (plan->lengths.count == 0)
		return false;
	plan->options = options.length > 0 ? intern_text(options.text) : NULL;
	command->is_ours = words.comment && strstr(words.comment, "calls=");
	command->totals = parse_bench_comment(words.comment);
	command->totals.may_be_cut |= may_be_cut && !words.comment;
	if (command->is_ours) {
		plan->left_out = left_out_by_comment(NULL, words.comment);
	} else {
		correct_real_length(plan);
		drop_repeated_dimension(plan);
	}
	return true;
}

bool rocfft_read_command(const char *text, bool may_be_cut, struct rocfft_command *command)
{
	static struct hash_table cache;

	if (!may_be_cut && parse_cache_find(&cache, span_of(text), command, sizeof *command))
		return true;
	char *copy = checked(strdup(text));
	bool understood = read_command(copy, may_be_cut, command);
	free(copy);
	if (understood && !may_be_cut)
		parse_cache_add(&cache, span_of(text), command, sizeof *command);
	return understood;
}
