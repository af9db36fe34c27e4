#include "input/log/file.h"

#include "base/message.h"
#include "base/redaction.h"
#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "input/log/formats.h"
#include "input/log/parse/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

static char *find_marker(const struct log_format *format, const struct log_line *line)
{
	char *marker = NULL;
	for (size_t i = 0; format->markers[i] && !marker; i++)
		marker = find_text(line->text, format->markers[i]);
	return marker;
}

static bool find_first_line(struct log_file *file)
{
	while (read_log_line(&file->reader, &file->log.line))
		for (size_t i = 0; *file->log.line.text && log_formats[i]; i++)
			if (find_marker(log_formats[i], &file->log.line))
				return true;
	return false;
}

static bool is_read_last(const struct log_line *first)
{
	for (size_t i = 0; log_formats[i]; i++)
		if (log_formats[i]->is_read_last && log_formats[i]->is_read_last(first))
			return true;
	return false;
}

static bool is_at_its_path(const struct log_file *file)
{
	struct stat named;
	return S_ISREG(file->status.st_mode) && stat(file->log.process.path, &named) == 0 &&
	       named.st_dev == file->status.st_dev && named.st_ino == file->status.st_ino;
}

struct log_file *log_file_open(const char *path, const struct stat *status,
			       struct byte_source source)
{
	struct log_file *file = allocate(sizeof *file);
	file->log.process = (struct process){.path = intern_text(path), .rank = TRACE_NO_RANK};
	file->status = *status;
	file->reader.source = source;
	const char *problem = why_not_text(&source);
	if (!problem && find_first_line(file)) {
		file->is_read_last = is_read_last(&file->log.line);
		/* Close it until it is read, since a job may have more logs than a process has
		 * descriptors. */
		if (is_at_its_path(file))
			source_close(&file->reader.source);
		return file;
	}
	problem = problem ? problem : source_failure(&file->reader.source);
	if (!problem)
		report_unread_text(&file->reader, path);
	print_message("%s: %s", path,
		      problem ? problem
			      : "not a diagtrace trace, and it has no calls in a known log format");
	log_file_close(file);
	return NULL;
}

static bool reopen(struct log_file *file)
{
	int descriptor = open(unredacted(file->log.process.path), O_RDONLY | O_CLOEXEC);
	if (descriptor < 0) {
		print_message("%s: %s", file->log.process.path, strerror(errno));
		exit(EXIT_BAD_INPUT);
	}
	file->reader = (struct line_reader){0};
	source_open(&file->reader.source, descriptor);
	return find_first_line(file);
}

static bool offer(struct log_file *file, size_t index, struct log_line *line)
{
	enum log_verdict verdict = log_formats[index]->read(&file->log, file->states[index], line);
	if (verdict == LOG_UNDERSTOOD) {
		note_record(&file->reader, line);
		if (line->repeats > 1 && !file->log.first_repeated)
			file->log.first_repeated = line->number;
	}
	if (verdict == LOG_NOT_UNDERSTOOD) {
		log_reject(&file->log, line->number);
		file->log.cut_line = line->may_be_cut ? line->number : 0;
	}
	return verdict != LOG_NOT_MINE;
}

/* Most lines are of the same format as the one before, so that is tried first. */
static void read_line(struct log_file *file, size_t format_count, size_t *latest,
		      struct log_line *line)
{
	if (line->text == line->end)
		return;
	for (size_t tried = 0, i = *latest; tried < format_count;
	     tried++, i = (i + 1) % format_count) {
		line->marker = find_marker(log_formats[i], line);
		if (line->marker && offer(file, i, line)) {
			*latest = i;
			return;
		}
	}
	line->marker = NULL;
	for (size_t i = 0; i < format_count; i++)
		if (log_formats[i]->reads_unmarked_lines && offer(file, i, line))
			return;
}

void log_file_read(struct log_file *file, struct log_calls *calls)
{
	size_t count = 0;
	while (log_formats[count]) {
		void *state = allocate(log_formats[count]->state_size);
		APPEND(file->states, count, state);
	}
	file->log.calls = calls;
	file->was_read = true;
	size_t latest = 0;
	for (bool has_line = file->reader.source.bytes || reopen(file); has_line;
	     has_line = read_log_line(&file->reader, &file->log.line))
		read_line(file, count, &latest, &file->log.line);
	report_unread_text(&file->reader, file->log.process.path);
	if (reader_has_given_up(&file->reader))
		exit(EXIT_BAD_INPUT);
	source_close(&file->reader.source);

	for (size_t i = 0; i < count; i++) {
		if (log_formats[i]->finish)
			log_formats[i]->finish(&file->log, file->states[i]);
		free(file->states[i]);
	}
	free(file->states);
	hash_table_free(&file->log.names, NULL);
}

void log_file_close(struct log_file *file)
{
	if (file->was_read)
		log_report_counts(&file->log);
	source_close(&file->reader.source);
	free(file->log.process.facts);
	free(file);
}
