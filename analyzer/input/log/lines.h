/* The lines of a log or of a file of bench lines, cleaned and within the limits. */
#ifndef DIAGTRACE_INPUT_LOG_LINES_H
#define DIAGTRACE_INPUT_LOG_LINES_H

#include "base/byte_source.h"
#include "input/log/parse/format.h"

struct line_reader {
	struct byte_source source;
	uint64_t lines; /* read so far */
	uint64_t first_overlong;
	uint64_t overlong_count;
	uint64_t last_record; /* its line number; the next two count from it */
	uint64_t idle_bytes;
	uint64_t idle_lines;
};

/* If the first bytes show that the source is not text, gives a message that says what it is.
 * Otherwise NULL. */
const char *why_not_text(const struct byte_source *source);

/* The line lasts until the next is read. False at the end, and once the reader has given up. */
bool read_log_line(struct line_reader *reader, struct log_line *line);

/* Notes that the line held a record. The reader gives up after too much text without one. */
static inline void note_record(struct line_reader *reader, const struct log_line *line)
{
	reader->last_record = line->number;
	reader->idle_bytes = reader->idle_lines = 0;
}

bool reader_has_given_up(const struct line_reader *reader);

/* Says what was skipped, and why reading ended early. */
void report_unread_text(const struct line_reader *reader, const char *name);

#endif
