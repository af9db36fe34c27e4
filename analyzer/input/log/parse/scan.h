/* Scanning short runs of characters. Setting up strspn or strstr costs more than these whole loops,
 * and a log has several such runs in every line. */
#ifndef DIAGTRACE_INPUT_LOG_PARSE_SCAN_H
#define DIAGTRACE_INPUT_LOG_PARSE_SCAN_H

#include <string.h>

static inline size_t count_spaces(const char *text)
{
	size_t count = 0;
	while (text[count] == ' ')
		count++;
	return count;
}

/* Spaces and tabs. */
static inline size_t count_blanks(const char *text)
{
	size_t count = 0;
	while (text[count] == ' ' || text[count] == '\t')
		count++;
	return count;
}

static inline size_t count_digits(const char *text)
{
	size_t count = 0;
	while (text[count] >= '0' && text[count] <= '9')
		count++;
	return count;
}

/* strstr, but faster when the text starts with the part, as most lines do with their marker. */
static inline char *find_text(char *text, const char *part)
{
	size_t same = 0;
	while (part[same] && text[same] == part[same])
		same++;
	return part[same] ? strstr(text, part) : text;
}

#endif
