#include "input/log/parse/log.h"

#include "base/message.h"
#include "base/redaction.h"
#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "input/log/parse/limits.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MOST_NOTES 16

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
	struct log_record repeated;
	if (log->line.repeats > 1) {
		repeated = *record;
		repeated.totals = repeated_totals(record->totals, log->line.repeats);
		record = &repeated;
	}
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

void log_refuse(const struct log *log, int limit, const char *what)
{
	print_message("%s:%" PRIu64 ": over %d %s; read the log in parts", log->process.path,
		      log->line.number, limit, what);
	exit(EXIT_BAD_INPUT);
}

void log_count_name(struct log *log, const void *interned)
{
	if (!log)
		return;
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

void log_report_counts(const struct log *log)
{
	const char *path = log->process.path;
	if (log->first_repeated)
		print_message("%s: numbers before lines are taken as counts from `uniq -c` (first "
			      "at line %" PRIu64 ")",
			      path, log->first_repeated);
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
