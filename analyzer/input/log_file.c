#include "input/log_file.h"

#include "common/allocate.h"
#include "common/intern.h"
#include "input/notice.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MOST_NOTES 16

static char *find_marker(const struct log_dialect *dialect, const struct log_line *line)
{
	char *marker = NULL;
	for (size_t i = 0; dialect->markers[i] && !marker; i++)
		marker = strstr(line->text, dialect->markers[i]);
	return marker;
}

static bool find_first_line(struct log *log)
{
	while (read_log_line(&log->reader, &log->first_line))
		for (size_t i = 0; log_dialects[i]; i++)
			if (find_marker(log_dialects[i], &log->first_line))
				return true;
	return false;
}

/* What is plainly no text is refused without reading it all. */
static const char *describe_foreign(const struct byte_source *source)
{
	const char *start = source->bytes;
	if (source->end == 0)
		return source_failure(source) ? source_failure(source) : "the file is empty";
	if (memcmp(start, "\177ELF", 4) == 0)
		return "this is a program, not a trace; to trace it, use `diag-analyze run -- "
		       "PROGRAM`";
	if (memcmp(start, "\377\376", 2) == 0 || memcmp(start, "\376\377", 2) == 0)
		return "this text is in UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`";
	if (memmem(start, TRACE_MAGIC_SIZE, "DIAG", 4) && (uint8_t)start[0] >= 0x80)
		return "this trace was altered by a transfer in text mode; copy it again as binary";
	return NULL;
}

struct log *log_open(const char *path, const struct stat *status, struct byte_source source)
{
	struct log *log = allocate(sizeof *log);
	log->process = (struct process){.path = intern_text(path), .rank = TRACE_NO_RANK};
	log->status = *status;
	log->reader.source = source;
	const char *problem = describe_foreign(&source);
	if (!problem && find_first_line(log))
		return log;
	problem = problem ? problem : source_failure(&log->reader.source);
	notice("%s: %s", path,
	       problem ? problem
		       : "not a diagtrace trace, and it has no calls in a known log format");
	log_close(log);
	return NULL;
}

void log_add_for_rank(struct log *log, int32_t rank, const struct log_record *record)
{
	log->used++;
	log_calls_add(log->calls, &log->process, rank, record);
}

void log_add(struct log *log, const struct log_record *record)
{
	log_add_for_rank(log, log->rank, record);
}

void log_reject(struct log *log, uint64_t line_number)
{
	if (log->rejected++ == 0 || line_number < log->first_rejected)
		log->first_rejected = line_number;
}

void log_note(struct log *log, const char *library, struct span text)
{
	struct process *process = &log->process;
	for (size_t i = 0; i < process->fact_count; i++)
		if (strcmp(process->facts[i].key, library) == 0)
			return;
	if (process->fact_count < MOST_NOTES)
		APPEND(process->facts, process->fact_count,
		       ((struct fact){"notes", intern_text(library), FACT_TEXT,
				      intern(text.start, text.length), text.length}));
}

static bool offer(struct log *log, size_t index, struct log_line *line)
{
	enum log_verdict verdict = log_dialects[index]->read(log, log->states[index], line);
	if (verdict == LOG_NOT_UNDERSTOOD) {
		log_reject(log, line->number);
		log->cut_line = line->may_be_cut ? line->number : 0;
	}
	return verdict != LOG_NOT_MINE;
}

/* Most lines are of the same dialect as the one before, so that is tried first. */
static void read_line(struct log *log, size_t dialect_count, size_t *latest, struct log_line *line)
{
	log->rank = line->rank;
	for (size_t tried = 0, i = *latest; tried < dialect_count;
	     tried++, i = (i + 1) % dialect_count) {
		line->marker = find_marker(log_dialects[i], line);
		if (line->marker && offer(log, i, line)) {
			*latest = i;
			return;
		}
	}
	line->marker = NULL;
	for (size_t i = 0; i < dialect_count; i++)
		if (log_dialects[i]->reads_unmarked_lines && offer(log, i, line))
			return;
}

void log_read(struct log *log, struct log_calls *calls)
{
	size_t count = 0;
	while (log_dialects[count]) {
		void *state = allocate(log_dialects[count]->state_size);
		APPEND(log->states, count, state);
	}
	log->calls = calls;
	log->was_read = true;
	size_t latest = 0;
	struct log_line line = log->first_line;
	do
		read_line(log, count, &latest, &line);
	while (read_log_line(&log->reader, &line));

	for (size_t i = 0; i < count; i++) {
		if (log_dialects[i]->finish)
			log_dialects[i]->finish(log, log->states[i]);
		free(log->states[i]);
	}
	free(log->states);
}

static void report_counts(const struct log *log)
{
	const char *path = log->process.path;
	const char *failure = source_failure(&log->reader.source);
	if (failure)
		notice("%s: %s; reading it as far as it goes", path, failure);
	if (log->reader.overlong_count > 0)
		notice("%s: lines of over 1 MiB are skipped: %" PRIu64 ", first at line %" PRIu64,
		       path, log->reader.overlong_count, log->reader.first_overlong);
	if (log->cut_line)
		notice("%s: line %" PRIu64
		       " has no newline and may be cut short; if it is whole, end it with one",
		       path, log->cut_line);
	char *used = log->used ? format_text("%" PRIu64 " record%s used", log->used,
					     log->used == 1 ? "" : "s")
			       : format_text("no calls; 0 records used");
	if (log->rejected > 0)
		notice("%s: %s, %" PRIu64 " recognised but not understood (first at line %" PRIu64
		       ")",
		       path, used, log->rejected, log->first_rejected);
	else
		notice("%s: %s, 0 not understood", path, used);
	free(used);
}

void log_close(struct log *log)
{
	if (log->was_read)
		report_counts(log);
	source_close(&log->reader.source);
	free(log->process.facts);
	free(log);
}
