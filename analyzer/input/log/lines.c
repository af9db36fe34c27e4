#include "input/log/lines.h"

#include "base/message.h"
#include "common/base/prefix.h"
#include "input/log/decoration.h"
#include "input/log/pasted.h"

#include <inttypes.h>

#define LONGEST_COMMAND 8192 /* that goes on over several lines */

const char *why_not_text(const struct byte_source *source)
{
	const char *start = source->bytes;
	if (source->end == 0)
		return source_failure(source) ? source_failure(source) : "the file is empty";
	if (has_prefix(start, "\177ELF"))
		return "this is a program, not a trace; to trace it, use `diag-analyze run -- "
		       "PROGRAM`";
	if (has_prefix(start, "\377\376") || has_prefix(start, "\376\377"))
		return "this text is in UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`";
	if ((uint8_t)start[0] >= 0x80 &&
	    memmem(start, strnlen(start, TRACE_MAGIC_SIZE), "DIAG", strlen("DIAG")))
		return "this trace was altered by a transfer in text mode; copy it again as binary";
	return NULL;
}

bool reader_has_given_up(const struct line_reader *reader)
{
	return reader->idle_bytes > LOG_MOST_IDLE_BYTES || reader->idle_lines > LOG_MOST_IDLE_LINES;
}

/* What the scan for a line's end has seen. Most lines have none of it, and skip the cleaning. */
struct line_marks {
	bool is_decorated;
	bool has_shell_syntax;
	size_t continuations;
};

/* Gives the length of the next line, which is all the rest if it has no ending. A carriage return
 * alone ends one too, as when a progress bar has drawn over it. */
static size_t find_end(struct byte_source *source, size_t length, struct line_marks *marks)
{
	for (;;) {
		const char *text = source->bytes + source->start;
		length += marks->has_shell_syntax
				  ? strcspn(text + length, "\n\r" DECORATION_STARTS)
				  : strcspn(text + length, "\n\r" DECORATION_STARTS PASTED_SYNTAX);
		if (text[length] == '\n' || text[length] == '\r' || length > LOG_LONGEST_LINE)
			return length;
		if (source->start + length < source->end) {
			bool is_syntax = text[length] && strchr(PASTED_SYNTAX, text[length]);
			*(is_syntax ? &marks->has_shell_syntax : &marks->is_decorated) = true;
			length++;
		} else if (!source_refill(source)) {
			return length;
		}
	}
}

/* Joins the lines of a command, by turning what lies between them into blanks. */
static size_t find_end_of_command(struct byte_source *source, struct line_marks *marks)
{
	size_t length = find_end(source, 0, marks);
	for (size_t next = 0; length < LONGEST_COMMAND;) {
		while (source->end - source->start - length < CONTINUATION_LOOKAHEAD &&
		       source_refill(source))
			continue;
		next = join_continuation(source->bytes + source->start, next, length);
		if (next == 0)
			break;
		marks->continuations++;
		length = find_end(source, next, marks);
	}
	return length;
}

/* Skips a line that is too long, up to its newline. */
static void skip_overlong(struct line_reader *reader)
{
	struct byte_source *source = &reader->source;
	if (reader->overlong_count++ == 0)
		reader->first_overlong = reader->lines + 1;
	do {
		const char *text = source->bytes + source->start;
		size_t length = source->end - source->start;
		for (const char *ending = "\n\r"; *ending; ending++) {
			const char *end = memchr(text, *ending, length);
			length = end ? (size_t)(end - text) : length;
		}
		source->start += length;
		reader->idle_bytes += length;
	} while (source->start == source->end && !reader_has_given_up(reader) &&
		 source_refill(source));
}

bool read_log_line(struct line_reader *reader, struct log_line *line)
{
	struct byte_source *source = &reader->source;
	struct line_marks marks = {0};
	size_t length = find_end_of_command(source, &marks);
	if (length > LOG_LONGEST_LINE) {
		skip_overlong(reader);
		length = 0;
	}
	if (source->start == source->end || reader_has_given_up(reader))
		return false;

	char *text = source->bytes + source->start;
	*line = (struct log_line){
		.text = text,
		.end = text + length,
		.number = reader->lines + 1,
		.rank = TRACE_NO_RANK,
		.may_be_cut = source->start + length == source->end,
	};
	size_t size = length + !line->may_be_cut + has_prefix(line->end, "\r\n");
	source->start += size;
	reader->lines += marks.continuations + (text[size - 1] == '\n');
	reader->idle_bytes += size;
	reader->idle_lines++;
	*line->end = '\0';
	if (marks.is_decorated)
		remove_decoration(line);
	line->repeats = repeat_count(line->text);
	remove_prefixes(line);
	if (marks.has_shell_syntax)
		remove_pasted_syntax(line);
	remove_exe_suffix(line);
	while (line->end > line->text && (line->end[-1] == ' ' || line->end[-1] == '\t'))
		*--line->end = '\0';
	return true;
}

void report_unread_text(const struct line_reader *reader, const char *name)
{
	const char *failure = source_failure(&reader->source);
	if (failure)
		print_message("%s: %s; reading it as far as it goes", name, failure);
	if (reader->overlong_count > 0)
		print_message("%s: lines of over 1 MiB are skipped: %" PRIu64
			      ", first at line %" PRIu64,
			      name, reader->overlong_count, reader->first_overlong);
	if (reader_has_given_up(reader))
		print_message("%s: over 1 GiB or %d lines with no record, from line %" PRIu64
			      " on; cut that part out",
			      name, LOG_MOST_IDLE_LINES, reader->last_record + 1);
}
