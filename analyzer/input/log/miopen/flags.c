#include "input/log/miopen/flags.h"

#include <inttypes.h>
#include <string.h>

#define DIGITS "0123456789"

const struct miopen_type *miopen_type_named(const struct miopen_operation *operation,
					    const char *word)
{
	for (const struct miopen_type *type = operation->types; type->word; type++)
		if (strcmp(type->word, word) == 0)
			return type;
	return NULL;
}

const char *miopen_mode_enumerator(const struct miopen_operation *operation, const char *word)
{
	const struct miopen_mode *mode = operation->modes;
	while (mode->word && strcmp(mode->word, word) != 0)
		mode++;
	return mode->enumerator;
}

/* The lengths may be followed by strides or by a layout. */
static bool read_tensor(const char *word, struct miopen_tensor *tensor)
{
	const char *rest = miopen_read_numbers(word, "x", &tensor->lengths);
	size_t rank = tensor->lengths.count;
	if (rank < 4 || rank > MIOPEN_AXES)
		return false;
	if (*rest != ',')
		return !*rest && miopen_pack(tensor, miopen_plain_layout(rank));
	return miopen_pack(tensor, rest + 1) ||
	       (!*miopen_read_numbers(rest + 1, "x", &tensor->strides) &&
		tensor->strides.count == rank);
}

static bool is_list(const char *word)
{
	for (;; word++) {
		size_t digits = strspn(word, DIGITS);
		word += digits;
		if (digits == 0 || digits > strlen("999999999"))
			return false;
		if (*word != ',')
			return !*word;
	}
}

static bool check_value(struct miopen_flags *flags, struct miopen_setting *setting, char *word)
{
	double real;
	bool is_name = *word && !*after_name(word);
	bool is_integer = span_to_integer(span_of(word), &setting->integer) &&
			  setting->integer == (int32_t)setting->integer;
	switch (setting->flag->kind) {
	case MIOPEN_INTEGER:
		return is_integer && (setting->integer >= 0 || !setting->flag->field ||
				      setting->integer == setting->flag->fallback);
	case MIOPEN_REAL:
	case MIOPEN_FIXED:
		return !word[strspn(word, DIGITS "+-.eEinfa")] &&
		       span_to_real(span_of(word), &real);
	case MIOPEN_LAYOUT:
		/* The driver takes nhwc, but the small letter of NCHWc4 has a meaning. */
		if (islower((uint8_t)*word))
			for (; *word; word++)
				*word = upper_case(*word);
		return is_name;
	case MIOPEN_WORD:
		return is_name;
	case MIOPEN_TENSOR:
		return read_tensor(word, &flags->tensor);
	case MIOPEN_NAME:
		return is_integer || is_name;
	case MIOPEN_LIST:
		return is_list(word);
	default:
		return false;
	}
}

static bool is_spelled(const struct miopen_flag *flag, const char *word)
{
	if (word[0] != '-' || !word[1])
		return false;
	return word[1] == '-' ? flag->name && strcmp(flag->name, word + 2) == 0
			      : flag->letter == word[1] && !word[2];
}

/* A letter may have had another meaning once, and then the value tells which is meant. */
static bool read_flag(struct miopen_flags *flags, char *const **next)
{
	char *const *words = *next;
	bool is_known = false;
	for (const struct miopen_flag *flag = flags->operation->flags; flag->letter; flag++) {
		if (!is_spelled(flag, words[0]))
			continue;
		is_known |= !(flag->use & MIOPEN_NOT_PRINTED);
		bool is_slip = flag->use & MIOPEN_SLIP;
		struct miopen_setting setting = {flag - is_slip, words[1], 0};
		if (words[1] && check_value(flags, &setting, words[1])) {
			flags->settings[flags->count++] = setting;
			flags->has_slip |= is_slip;
			*next += 2;
			return true;
		}
	}
	return !is_known && command_keep_flag(&flags->unknown, next);
}

bool miopen_read_flags(struct miopen_flags *flags, char *const *words)
{
	while (*words)
		if (!read_flag(flags, &words))
			return false;
	return true;
}

struct miopen_setting *miopen_setting_of(struct miopen_flags *flags, char letter)
{
	for (size_t i = flags->count; i-- > 0;)
		if (flags->settings[i].flag->letter == letter)
			return &flags->settings[i];
	return NULL;
}

int64_t miopen_integer_of(struct miopen_flags *flags, char letter, int64_t fallback)
{
	const struct miopen_setting *setting = miopen_setting_of(flags, letter);
	return setting ? setting->integer : fallback;
}

bool miopen_has_flags(struct miopen_flags *flags, unsigned use)
{
	for (const struct miopen_flag *flag = flags->operation->flags; flag->letter; flag++)
		if ((flag->use & use) && !miopen_setting_of(flags, flag->letter))
			return false;
	return true;
}

void miopen_print_setting(FILE *out, const struct miopen_setting *setting)
{
	const struct miopen_flag *flag = setting->flag;
	if ((flag->use & MIOPEN_LONG) || !isalpha((uint8_t)flag->letter))
		fprintf(out, " --%s ", flag->name);
	else
		fprintf(out, " -%c ", flag->letter);
	if (flag->kind == MIOPEN_INTEGER)
		fprintf(out, "%" PRId64, setting->integer);
	else
		fputs(setting->word, out);
}

void miopen_print_unknown_flags(FILE *out, const struct miopen_flags *flags)
{
	if (flags->unknown.length > 0)
		fprintf(out, " %s", flags->unknown.text);
}
