#include "input/log_lines.h"

#include "common/prefix.h"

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

/* Web pages turn spaces into no-break ones, and a crash leaves zeros in a shared log. */
static void remove_decoration(struct log_line *line)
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

static bool skip(char **text, const char *literal)
{
	bool found = has_prefix(*text, literal);
	*text += found ? strlen(literal) : 0;
	return found;
}

static bool skip_number(char **text, int32_t *number)
{
	size_t length = strspn(*text, DIGITS);
	if (length == 0 || length > 9)
		return false;
	*number = (int32_t)strtol(*text, text, 10);
	return true;
}

/* Open MPI's [1,3]<stdout>:, MPICH's [3], torchrun's [rank3]: and [default3]:, and Slurm's 3: */
static char *after_rank_tag(char *text, int32_t *rank)
{
	if (!skip(&text, "[")) {
		text += strspn(text, " ");
		return skip_number(&text, rank) && skip(&text, ": ") ? text : NULL;
	}
	if (!skip(&text, "rank"))
		skip(&text, "default");
	if (!skip_number(&text, rank) || (skip(&text, ",") && !skip_number(&text, rank)) ||
	    !skip(&text, "]"))
		return NULL;
	if (skip(&text, "<stdout>:") || skip(&text, "<stderr>:") || skip(&text, ":") ||
	    *text == ' ')
		return text + (*text == ' ' && (text[-1] == ']' || text[1] != ' '));
	return NULL;
}

/* 2026-01-31T12:00:00.5Z, or a date or a time in brackets. */
static char *after_timestamp(char *text)
{
	bool bracketed = skip(&text, "[");
	size_t length = strspn(text, bracketed ? DIGITS "-/:.,+TZ " : DIGITS "-/:.,+TZ");
	if (!bracketed && length > 0 && text[length] == ' ' && !memchr(text, ':', length))
		length += 1 + strspn(text + length + 1, DIGITS ":.,+Z");
	if (length < strlen("12:00:00") || !memchr(text, ':', length))
		return NULL;
	text += length;
	if (bracketed && !skip(&text, "]"))
		return NULL;
	return skip(&text, " ") || bracketed ? text : NULL;
}

/* DIAGTRACE_LOG_PREFIX's [tid 4711] and [   +0.042 ms]. */
static char *after_live_prefix(char *text)
{
	if (!skip(&text, "["))
		return NULL;
	bool is_tid = skip(&text, "tid ");
	text += strspn(text, is_tid ? DIGITS : DIGITS " +.");
	if (!is_tid)
		return skip(&text, "ms] ") ? text : NULL;
	return skip(&text, "] ") ? text : NULL;
}

static void remove_prefixes(struct log_line *line)
{
	for (;;) {
		char first = line->text[strspn(line->text, " ")];
		if (first != '[' && !isdigit((uint8_t)first))
			return;
		int32_t rank;
		char *rest = after_rank_tag(line->text, &rank);
		if (rest)
			line->rank = rank;
		else if (!(rest = after_timestamp(line->text)) &&
			 !(rest = after_live_prefix(line->text)))
			return;
		line->text = rest;
	}
}

/* The end of the next line, or NULL if the buffer does not hold it. A carriage return alone ends
 * one too, as when a progress bar has drawn over it. */
static char *find_end(const struct byte_source *source, bool *decorated)
{
	char *next = source->bytes + source->start;
	char *limit = source->bytes + source->end;
	*limit = '\0';
	for (*decorated = false;; *decorated = true, next++) {
		next += strcspn(next, "\n\r\033\302\357");
		if (next == limit)
			return NULL;
		if (*next == '\n' || *next == '\r')
			return next;
	}
}

bool read_log_line(struct line_reader *reader, struct log_line *line)
{
	struct byte_source *source = &reader->source;
	bool decorated;
	bool overlong = false;
	char *end;
	while (!(end = find_end(source, &decorated))) {
		if (source_is_full(source)) {
			overlong = true;
			source->start = source->end;
		}
		if (!source_refill(source))
			break;
	}
	if (overlong && reader->overlong_count++ == 0)
		reader->first_overlong = reader->lines + 1;
	if (!end && source->start == source->end)
		return false;

	*line = (struct log_line){
		.text = source->bytes + source->start,
		.end = end ? end : source->bytes + source->end,
		.number = reader->lines + 1,
		.rank = TRACE_NO_RANK,
		.may_be_cut = !end,
	};
	source->start = line->end - source->bytes + (end != NULL);
	if (end && end[0] == '\r' && end[1] == '\n')
		end = source->bytes + source->start++;
	reader->lines += end && *end == '\n';
	if (overlong)
		line->text = line->end;
	*line->end = '\0';
	if (decorated)
		remove_decoration(line);
	remove_prefixes(line);
	while (line->end > line->text && (line->end[-1] == ' ' || line->end[-1] == '\t'))
		*--line->end = '\0';
	return true;
}
