#include "source/product_line.h"

#include "common/base/words.h"
#include "source/source_text.h"

#include <stdlib.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"
#define MOST_OPERANDS 16

/* Keywords, and functions that cost little beside a product. */
#define CHEAP \
	"return yield if else and or not in assert print int float abs sum mean max min trace " \
	"diag diagonal astype reshape transpose conj copy append"

/* Two operands make a matrix product if they share only indices that are summed, and each has one
 * of its own. A shared index in the output makes a batch, whose matrices may be tiny. */
static bool is_matrix_product(uint64_t a, uint64_t b, uint64_t output, uint64_t kept)
{
	return (a & b) && !(a & b & output) && (a & ~b & kept) && (b & ~a & kept);
}

/* `text` follows the parenthesis, as in "ij,jk->ik", a, b). */
static bool subscripts_multiply_matrices(const char *text)
{
	uint64_t operands[MOST_OPERANDS] = {0};
	size_t count = 1;
	uint64_t seen = 0;
	uint64_t repeated = 0;
	uint64_t output = 0;
	bool has_arrow = false;
	text += strspn(text, " ");
	char quote = *text;
	if (quote != '"' && quote != '\'')
		return false;
	for (text++; *text != quote; text++) {
		uint64_t index = *text >= 'A' && *text <= 'z' ? (uint64_t)1 << (*text - 'A') : 0;
		if (index && has_arrow) {
			output |= index;
		} else if (index) {
			repeated |= seen & index;
			seen |= index;
			operands[count - 1] |= index;
		} else if (*text == ',' && count < MOST_OPERANDS) {
			count++;
		} else if (*text == '>') {
			has_arrow = true;
		} else if (*text != ' ' && *text != '-') {
			return false;
		}
	}
	output = has_arrow ? output : seen & ~repeated;
	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < i; j++) {
			uint64_t kept = output;
			for (size_t other = 0; other < count; other++)
				kept |= other == i || other == j ? 0 : operands[other];
			if (is_matrix_product(operands[i], operands[j], output, kept))
				return true;
		}
	}
	return false;
}

static bool has_plain_einsum(const char *text, const char *whole_text)
{
	const char *call = whole_text ? strstr(whole_text, "einsum(") : NULL;
	/* A call that goes on to another line may have `optimize` there. */
	int depth = 0;
	for (const char *at = text; *at; at++)
		depth += (*at == '(') - (*at == ')');
	return call && depth <= 0 &&
	       (!strstr(text, "optimize") || strstr(text, "optimize=False")) &&
	       subscripts_multiply_matrices(call + strlen("einsum("));
}

struct product_line product_line_in(const char *text, const char *whole_text)
{
	/* An @ at the start is a decorator's, unless a space shows that it continues a product. */
	if (text[0] == '@' && text[1] != ' ')
		return (struct product_line){0};
	struct product_line line = {.has_product = strchr(text, '@') != NULL};
	for (const char *at = text; *at;) {
		struct span name = {at, strspn(at, NAME_LETTERS)};
		at += name.length ? name.length : 1;
		if (name.length == 0 || at[strspn(at, " ")] != '(' || list_has(CHEAP, name))
			continue;
		if (list_has("dot matmul", name))
			line.has_product = true;
		else if (span_is(name, "einsum") && has_plain_einsum(text, whole_text))
			line.has_einsum = true;
		else
			line.has_other_calls = true;
	}
	return line;
}

struct product_line product_line_of(const struct source_line *source)
{
	const char *text = source->file->language == SOURCE_PYTHON ? source_text(source) : NULL;
	if (!text)
		return (struct product_line){0};
	char *whole_text = strstr(text, "einsum") ? private_source_text(source) : NULL;
	struct product_line line = product_line_in(text, whole_text);
	free(whole_text);
	return line;
}
