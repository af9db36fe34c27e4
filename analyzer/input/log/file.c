#include "input/log/file.h"

#include "base/message.h"
#include "base/redaction.h"
#include "common/base/allocate.h"
#include "common/base/intern.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MOST_NOTES 16
#define EXIT_BAD_INPUT 2

static char *find_marker(const struct log_format *format, const struct log_line *line)
{
	char *marker = NULL;
	for (size_t i = 0; format->markers[i] && !marker; i++)
		marker = strstr(line->text, format->markers[i]);
	return marker;
}

static bool find_first_line(struct log *log)
{
	while (read_log_line(&log->reader, &log->line))
		for (size_t i = 0; *log->line.text && log_formats[i]; i++)
			if (find_marker(log_formats[i], &log->line))
				return true;
	return false;
}

static bool is_at_its_path(const struct log *log)
{
	struct stat named;
	return S_ISREG(log->status.st_mode) && stat(log->process.path, &named) == 0 &&
	       named.st_dev == log->status.st_dev && named.st_ino == log->status.st_ino;
}

struct log *log_open(const char *path, const struct stat *status, struct byte_source source)
{
	struct log *log = allocate(sizeof *log);
	log->process = (struct process){.path = intern_text(path), .rank = TRACE_NO_RANK};
	log->status = *status;
	log->reader.source = source;
	const char *problem = why_not_text(&source);
	if (!problem && find_first_line(log)) {
		log->is_read_last = strstr(log->line.text, "rocblas-bench ") ||
				    strstr(log->line.text, "rocblas_function:");
		/* A job may have more logs than a process has descriptors. */
		if (is_at_its_path(log))
			source_close(&log->reader.source);
		return log;
	}
	problem = problem ? problem : source_failure(&log->reader.source);
	if (!problem)
		report_unread_text(&log->reader, path);
	print_message("%s: %s", path,
		      problem ? problem
			      : "not a diagtrace trace, and it has no calls in a known log format");
	log_close(log);
	return NULL;
}

static bool reopen(struct log *log)
{
	int descriptor = open(unredacted(log->process.path), O_RDONLY | O_CLOEXEC);
	if (descriptor < 0) {
		print_message("%s: %s", log->process.path, strerror(errno));
		exit(EXIT_BAD_INPUT);
	}
	log->reader = (struct line_reader){0};
	source_open(&log->reader.source, descriptor);
	return find_first_line(log);
}

void log_refuse(const struct log *log, int limit, const char *what)
{
	print_message("%s:%" PRIu64 ": over %d %s; read the log in parts", log->process.path,
		      log->line.number, limit, what);
	exit(EXIT_BAD_INPUT);
}

void log_count_name(struct log *log, const void *interned)
{
	hash_table_add_first(&log->names, hash_word(0, (uintptr_t)interned), interned);
	if (log->names.count > LOG_MOST_NAMES)
		log_refuse(log, LOG_MOST_NAMES, "distinct names of unknown functions");
}

const char *log_name(struct log *log, struct span name)
{
	if (name.length > LOG_LONGEST_NAME)
		return NULL;
	const char *text = intern(name.start, name.length);
	log_count_name(log, text);
	return text;
}

void log_add_for_rank(struct log *log, int32_t rank, const struct log_record *record)
{
	if (!log_calls_add(log->calls, &log->process, rank, record)) {
		log_reject(log, log->line.number);
		return;
	}
	log->used++;
	if (record->totals.may_be_cut && log->line.may_be_cut)
		log->flagged_line = log->line.number;
}

void log_add(struct log *log, const struct log_record *record)
{
	log_add_for_rank(log, log->line.rank, record);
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
	if (process->fact_count == MOST_NOTES)
		return;
	const char *note = redacted_text(intern(text.start, text.length));
	APPEND(process->facts, process->fact_count,
	       ((struct fact){"notes", intern_text(library), FACT_TEXT, note, strlen(note)}));
}

static bool offer(struct log *log, size_t index, struct log_line *line)
{
	enum log_verdict verdict = log_formats[index]->read(log, log->states[index], line);
	if (verdict == LOG_UNDERSTOOD)
		note_record(&log->reader, line);
	if (verdict == LOG_NOT_UNDERSTOOD) {
		log_reject(log, line->number);
		log->cut_line = line->may_be_cut ? line->number : 0;
	}
	return verdict != LOG_NOT_MINE;
}

/* Most lines are of the same format as the one before, so that is tried first. */
static void read_line(struct log *log, size_t format_count, size_t *latest, struct log_line *line)
{
	if (line->text == line->end)
		return;
	for (size_t tried = 0, i = *latest; tried < format_count;
	     tried++, i = (i + 1) % format_count) {
		line->marker = find_marker(log_formats[i], line);
		if (line->marker && offer(log, i, line)) {
			*latest = i;
			return;
		}
	}
	line->marker = NULL;
	for (size_t i = 0; i < format_count; i++)
		if (log_formats[i]->reads_unmarked_lines && offer(log, i, line))
			return;
}

void log_read(struct log *log, struct log_calls *calls)
{
	size_t count = 0;
	while (log_formats[count]) {
		void *state = allocate(log_formats[count]->state_size);
		APPEND(log->states, count, state);
	}
	log->calls = calls;
	log->was_read = true;
	size_t latest = 0;
	for (bool has_line = log->reader.source.bytes || reopen(log); has_line;
	     has_line = read_log_line(&log->reader, &log->line))
		read_line(log, count, &latest, &log->line);
	report_unread_text(&log->reader, log->process.path);
	if (reader_has_given_up(&log->reader))
		exit(EXIT_BAD_INPUT);
	source_close(&log->reader.source);

	for (size_t i = 0; i < count; i++) {
		if (log_formats[i]->finish)
			log_formats[i]->finish(log, log->states[i]);
		free(log->states[i]);
	}
	free(log->states);
	hash_table_free(&log->names, NULL);
}

static void report_counts(const struct log *log)
{
	const char *path = log->process.path;
	if (log->cut_line)
		print_message(
			"%s: line %" PRIu64
			" has no newline and may be cut short; if it is whole, end it with one",
			path, log->cut_line);
	if (log->flagged_line)
		print_message("%s: line %" PRIu64
			      " has no newline, so its last value may be cut short",
			      path, log->flagged_line);
	char *used = log->used ? format_text("%" PRIu64 " record%s used", log->used,
					     log->used == 1 ? "" : "s")
			       : format_text("no calls; 0 records used");
	if (log->rejected > 0)
		print_message("%s: %s, %" PRIu64
			      " recognised but not understood (first at line %" PRIu64 ")",
			      path, used, log->rejected, log->first_rejected);
	else
		print_message("%s: %s, 0 not understood", path, used);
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
