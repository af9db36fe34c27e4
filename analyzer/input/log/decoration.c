#include "input/log/decoration.h"

#include "common/base/prefix.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define ESCAPE '\033'
#define NO_BREAK_SPACE "\302\240"
#define BYTE_ORDER_MARK "\357\273\277"

static size_t escape_length(const char *text)
{
	if (text[1] != '[')
		return 1;
	size_t length = 2 + strspn(text + 2, DIGITS ";:?");
	return length + (text[length] != '\0');
}

void remove_decoration(struct log_line *line)
{
	char *out = line->text;
	for (const char *in = line->text; in < line->end;) {
		if (*in == ESCAPE) {
			in += escape_length(in);
		} else if (has_prefix(in, BYTE_ORDER_MARK)) {
			in += strlen(BYTE_ORDER_MARK);
		} else if (has_prefix(in, NO_BREAK_SPACE)) {
			in += strlen(NO_BREAK_SPACE);
			*out++ = ' ';
		} else {
			*out = *in++;
			out += *out != '\0';
		}
	}
	line->end = out;
	*out = '\0';
}

static bool skip_number(const char **text, int32_t *number)
{
	size_t length = strspn(*text, DIGITS);
	if (length == 0 || length > 9)
		return false;
	*number = (int32_t)strtol(*text, NULL, 10);
	*text += length;
	return true;
}

/* Open MPI's [1,3]<stdout>:, MPICH's [3], torchrun's [rank3]: and [default3]:, and Slurm's 3: */
static const char *after_rank_tag(const char *text, int32_t *rank)
{
	if (!skip_prefix(&text, "[")) {
		text += strspn(text, " ");
		return skip_number(&text, rank) && skip_prefix(&text, ": ") ? text : NULL;
	}
	if (!skip_prefix(&text, "rank"))
		skip_prefix(&text, "default");
	if (!skip_number(&text, rank) || (skip_prefix(&text, ",") && !skip_number(&text, rank)) ||
	    !skip_prefix(&text, "]"))
		return NULL;
	if (skip_prefix(&text, "<stdout>:") || skip_prefix(&text, "<stderr>:") ||
	    skip_prefix(&text, ":") || *text == ' ')
		return text + (*text == ' ' && (text[-1] == ']' || text[1] != ' '));
	return NULL;
}

/* 2026-01-31T12:00:00.5Z, or a date or a time in brackets. */
static const char *after_timestamp(const char *text)
{
	bool bracketed = skip_prefix(&text, "[");
	size_t length = strspn(text, bracketed ? DIGITS "-/:.,+TZ " : DIGITS "-/:.,+TZ");
	if (!bracketed && length > 0 && text[length] == ' ' && !memchr(text, ':', length))
		length += 1 + strspn(text + length + 1, DIGITS ":.,+Z");
	if (length < strlen("12:00:00") || !memchr(text, ':', length))
		return NULL;
	text += length;
	if (bracketed && !skip_prefix(&text, "]"))
		return NULL;
	return skip_prefix(&text, " ") || bracketed ? text : NULL;
}

/* DIAGTRACE_LOG_PREFIX's [tid 4711] and [   +0.042 ms]. */
static const char *after_live_prefix(const char *text)
{
	if (!skip_prefix(&text, "["))
		return NULL;
	bool is_tid = skip_prefix(&text, "tid ");
	text += strspn(text, is_tid ? DIGITS : DIGITS " +.");
	if (!is_tid)
		return skip_prefix(&text, "ms] ") ? text : NULL;
	return skip_prefix(&text, "] ") ? text : NULL;
}

void remove_prefixes(struct log_line *line)
{
	for (;;) {
		const char *first = line->text;
		while (*first == ' ')
			first++;
		if (*first == '>' && (first[1] == ' ' || first[1] == '>')) {
			line->text += first - line->text + 1 + (first[1] == ' ');
			continue;
		}
		if (*first != '[' && !isdigit((uint8_t)*first))
			return;
		int32_t rank;
		const char *rest = after_rank_tag(line->text, &rank);
		if (rest)
			line->rank = rank;
		else if (!(rest = after_timestamp(line->text)) &&
			 !(rest = after_live_prefix(line->text)))
			return;
		line->text += rest - line->text;
	}
}
