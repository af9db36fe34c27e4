#include "text.h"

#include <criterion/criterion.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *formatted(const char *format, ...)
{
	char *text;
	va_list values;

	va_start(values, format);
	int length = vasprintf(&text, format, values);
	va_end(values);
	if (length < 0)
		abort();
	return text;
}

static size_t length_of(const char *const *list)
{
	size_t length = 0;

	while (list && list[length])
		length++;
	return length;
}

const char *const *joined_lists(const char *const *first, const char *const *second)
{
	size_t split = length_of(first);
	size_t length = split + length_of(second);
	const char **all = calloc(length + 1, sizeof(*all));

	for (size_t i = 0; i < length; i++)
		all[i] = i < split ? first[i] : second[i - split];
	return all;
}

size_t count_occurrences(const char *text, const char *part)
{
	size_t count = 0;

	for (text = strstr(text, part); text; text = strstr(text + strlen(part), part))
		count++;
	return count;
}

char *unwrapped(const char *text)
{
	char *joined = formatted("%s", text);
	char *end = joined;

	while (*text) {
		size_t blanks = strspn(text, " \n");

		*end++ = (char)(blanks > 0 ? ' ' : *text);
		text += blanks > 0 ? blanks : 1;
	}
	*end = '\0';
	return joined;
}

void assert_contains(const char *text, const char *part)
{
	cr_assert(strstr(text, part), "no \"%s\" in:\n%s", part, text);
}

void assert_lacks(const char *text, const char *part)
{
	cr_assert(!strstr(text, part), "unexpected \"%s\" in:\n%s", part, text);
}

int by_text(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

char *rest_of_line(const char *text, const char *start)
{
	assert_contains(text, start);
	text = strstr(text, start) + strlen(start);
	return formatted("%.*s", (int)strcspn(text, "\n"), text);
}
