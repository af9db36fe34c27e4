#include "common/base/secrets.h"

#include "common/base/prefix.h"
#include "common/base/span.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#define DIGITS "0123456789"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define UPPER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LETTERS LOWER_CASE UPPER_CASE
#define NAME_CHARACTERS LETTERS DIGITS "_-."
#define LONGEST_NAME 64
/* A double needs 24 characters. Anything longer is more likely a key than a quantity. */
#define LONGEST_NUMBER 24

/* Python's one-letter options that take no value. */
#define PYTHON_FLAGS "bBdEiIOPqRsSuvx"

static bool keeps_all;

const char *secrets_parse_setting(const char *value)
{
	keeps_all = span_is_in_any_case(span_of(value), "all");
	return keeps_all || span_is_in_any_case(span_of(value), "safe")
		       ? NULL
		       : "expected safe or all; using safe";
}

bool keeps_all_arguments(void)
{
	return keeps_all;
}

static bool is_among(char character, const char *set)
{
	return character && strchr(set, character);
}

/* The list has a space after each entry. One that starts with a star matches an ending. */
static bool matches_any(struct span text, const char *list)
{
	while (*list) {
		bool is_ending = skip_prefix(&list, "*");
		size_t length = strcspn(list, " ");
		bool matches = is_ending ? text.length >= length : text.length == length;
		for (size_t i = 0; i < length && matches; i++)
			matches = upper_case(text.start[text.length - length + i]) ==
				  upper_case(list[i]);
		if (matches)
			return true;
		list += length + 1;
	}
	return false;
}

/* A part of a name is a run of letters. In camelCase, a capital starts a new one. */
static struct span part_at(const char *start, const char *end)
{
	const char *next = start;
	while (next < end && is_among(*next, UPPER_CASE))
		next++;
	while (next < end && is_among(*next, LOWER_CASE))
		next++;
	return (struct span){start, (size_t)(next - start)};
}

bool is_secret_name(const char *name, size_t length)
{
	static const char secrets[] = "*pass *passphrase *passcode *pw *pwd *token *key *auth "
				      "*authorization *cred *credential *cookie *signature *otp "
				      "pin pincode code sig salt "
				      "bearer jwt psk mfa cvv license licence ";
	for (size_t end = 1; end <= length; end++)
		if (matches_any((struct span){name, end}, "*passw *secret *apikey "))
			return true;
	/* A name such as --max-tokens is that of a quantity, and not of a secret. */
	bool is_count = false;
	for (const char *end = name + length; name < end;) {
		struct span part = part_at(name, end);
		name += part.length ? part.length : 1;
		bool is_plural = matches_any(part, "*s ");
		if (matches_any(part, secrets) ||
		    (is_plural && !is_count &&
		     matches_any((struct span){part.start, part.length - 1}, secrets)))
			return true;
		is_count |= matches_any(part, "max min num n ");
	}
	return false;
}

bool is_plain_number(const char *text)
{
	const char *next = text + is_among(*text, "+-");
	size_t digits = strspn(next, DIGITS);
	next += digits;
	if (skip_prefix(&next, ".")) {
		digits += strspn(next, DIGITS);
		next += strspn(next, DIGITS);
	}
	if (is_among(*next, "eEdD")) {
		next += 1 + is_among(next[1], "+-");
		size_t exponent = strspn(next, DIGITS);
		if (exponent < 1 || exponent > 3)
			return false;
		next += exponent;
	}
	return digits > 0 && !*next && next - text <= LONGEST_NUMBER;
}

bool path_exists(const char *path, const char *folder)
{
	static char joined[PATH_MAX];

	if (*path == '/' || !folder)
		return access(path, F_OK) == 0;
	if (strlen(folder) + 1 + strlen(path) >= sizeof joined)
		return false;
	memcpy(stpcpy(stpcpy(joined, folder), "/"), path, strlen(path) + 1);
	return access(joined, F_OK) == 0;
}

/* What the words so far say that the next word is. */
enum expected {
	ANY_WORD,
	SECRET,
	SECRET_OR_OPTION, /* after -token, which may also be -t with a value attached */
	MODULE,
};

struct scan {
	const struct argument_filter *filter;
	enum expected expected;
	bool is_python;
	bool awaits_script; /* among an interpreter's own options */
};

/* The start of a word that is kept, and whether stars follow it. */
struct kept {
	size_t length;
	bool has_stars;
};

static struct kept whole(const char *word)
{
	return (struct kept){strlen(word), false};
}

static struct kept stars_after(size_t length)
{
	return (struct kept){length, true};
}

static bool is_harmless(const struct scan *scan, const char *value)
{
	return !*value || is_plain_number(value) ||
	       scan->filter->is_harmless(value, scan->filter->context);
}

/* 0 unless the text starts with a name that runs to its end or to an equals sign. */
static size_t name_length(const char *text)
{
	size_t length = strspn(text, NAME_CHARACTERS);
	bool is_name = is_among(*text, LETTERS) && length <= LONGEST_NAME &&
		       (!text[length] || text[length] == '=');
	return is_name ? length : 0;
}

/* A program that sets its title may have put a whole command line in its first word. */
static struct kept keep_program(struct scan *scan, const char *word)
{
	size_t length = strcspn(word, " \t\n=");
	if (word[length] && !is_harmless(scan, word))
		return stars_after(length + 1);
	struct span name = span_of(basename(word));
	name.length = strspn(name.start, LETTERS);
	scan->is_python = matches_any(name, "*python pypy ");
	scan->awaits_script =
		scan->is_python || matches_any(name, "Rscript julia octave perl ruby sh bash ");
	return whole(word);
}

static struct kept keep_module(const char *word, size_t start)
{
	return word[start + strspn(word + start, LETTERS DIGITS "_.")] ? stars_after(start)
								       : whole(word);
}

/* As in -u, -um MODULE, -mMODULE and -cCODE. */
static struct kept keep_python_options(struct scan *scan, const char *word)
{
	size_t flags = 1 + strspn(word + 1, PYTHON_FLAGS);
	char letter = word[flags];
	if (!letter)
		return whole(word);
	if (!is_among(letter, "cmWX"))
		return stars_after(2);
	scan->awaits_script = is_among(letter, "WX");
	if (word[flags + 1])
		return letter == 'm' ? keep_module(word, flags + 1) : stars_after(flags + 1);
	scan->expected = letter == 'm' ? MODULE : ANY_WORD;
	return whole(word);
}

static struct kept keep_option(struct scan *scan, const char *word)
{
	if (word[1] == '-') {
		size_t name = name_length(word + 2);
		const char *rest = word + 2 + name;
		if (!*rest)
			return whole(word);
		if (name == 0)
			return stars_after(0);
		return !is_secret_name(word + 2, name) && is_harmless(scan, rest + 1)
			       ? whole(word)
			       : stars_after(2 + name + 1);
	}
	if (!is_among(word[1], LETTERS))
		return stars_after(0);
	if (scan->is_python && scan->awaits_script)
		return keep_python_options(scan, word);
	return word[2] ? stars_after(2) : whole(word);
}

/* A script may be gone by now, or be on another machine. */
static bool is_named_like_a_script(const char *word)
{
	return !word[strspn(word, NAME_CHARACTERS "/")] &&
	       matches_any(span_of(word), "*.py *.R *.jl *.m *.pl *.rb *.sh ");
}

/* The key of KEY=VALUE is kept only with a harmless value, since it may be half of a password. */
static struct kept keep_operand(struct scan *scan, const char *word, const char *previous)
{
	bool is_script = scan->awaits_script && is_named_like_a_script(word);
	scan->awaits_script &= !is_script && matches_any(span_of(previous), "-W -X ");
	size_t key = name_length(word);
	bool is_setting = key > 0 && word[key] && word[key + 1] && !is_secret_name(word, key) &&
			  is_harmless(scan, word + key + 1);
	return is_script || is_setting || is_harmless(scan, word) ? whole(word) : stars_after(0);
}

static enum expected expected_after(const char *word)
{
	bool is_long = has_prefix(word, "--");
	const char *name = word + (*word == '-') + is_long;
	size_t length = strspn(name, is_long ? NAME_CHARACTERS : LOWER_CASE "_-.");
	if (*word != '-' || name[length] || has_prefix(name, "no-") ||
	    !is_secret_name(name, length))
		return ANY_WORD;
	return is_long ? SECRET : SECRET_OR_OPTION;
}

static struct kept keep_argument(struct scan *scan, const char *word, const char *previous)
{
	enum expected expected = scan->expected;
	bool is_option = word[0] == '-' && word[1] && !is_plain_number(word);
	/* Even a hidden word may be an option whose own value is a secret. */
	scan->expected = expected_after(word);
	if (expected == SECRET || (expected == SECRET_OR_OPTION && !is_option))
		return stars_after(0);
	if (expected == MODULE)
		return keep_module(word, 0);
	if (strcmp(word, "-") == 0) {
		scan->awaits_script = false;
		return whole(word);
	}
	return is_option ? keep_option(scan, word) : keep_operand(scan, word, previous);
}

size_t safe_arguments(const struct argument_filter *filter, const char *words, size_t length,
		      char *copy, size_t capacity)
{
	struct scan scan = {.filter = filter};
	size_t used = 0;
	for (const char *word = words, *previous = NULL; word < words + length;
	     previous = word, word += strlen(word) + 1) {
		struct kept kept =
			previous ? keep_argument(&scan, word, previous) : keep_program(&scan, word);
		const char *ending = kept.has_stars ? STARS : "";
		size_t size = kept.length + strlen(ending) + 1;
		if (size > capacity - used)
			break;
		memcpy(mempcpy(copy + used, word, kept.length), ending, strlen(ending) + 1);
		used += size;
	}
	return used;
}
