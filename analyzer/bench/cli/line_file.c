#include "bench/cli/line_file.h"

#include "base/message.h"
#include "bench/cli/job_words.h"
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/client/bench_parse.h"
#include "input/log/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Where a line's command begins, or NULL if it is prose or another command. Text may come before
 * the program's name: a prompt, a quotation mark, a folder. */
static char *find_command(char *text)
{
	for (char *name = text; (name = strstr(name, OWN_CLIENT)); name++) {
		const char *rest = name + strlen(OWN_CLIENT);
		const char *function = rest + strspn(rest, " \t");
		if (function == rest)
			continue;
		const char *after = function + strcspn(function, " \t");
		after += strspn(after, " \t");
		bool is_quoted = name > text && strchr("`'\"", name[-1]);
		if (*function != '-' && !is_quoted &&
		    (*after == '#' || strncmp(after, "--", 2) == 0 ||
		     (name == text && *function && !*after) ||
		     (*after == '-' && catalog_find(function, strcspn(function, " \t")))))
			return name;
	}
	return NULL;
}

static bool is_for_a_vendors_client(const char *text)
{
	static const char *const clients[] = {"rocblas-bench ", "rocsolver-bench ",
					      "hipblaslt-bench ", "MIOpenDriver ", "rocfft-bench "};
	for (size_t i = 0; i < COUNT(clients); i++)
		if (strstr(text, clients[i]))
			return true;
	return false;
}

/* diag-bench's own `arguments` are parsed again after the line's, so they override it. A line that
 * is accepted may still leave a warning in `problem`. */
static bool parse_line(char *text, char *const *arguments, struct job *job, struct problem *problem)
{
	struct command_words command;
	struct request scratch = {0};
	struct request command_line = {0};
	struct job overridden = {0};
	if (!split_command(text, &command))
		return FAIL(problem, "it is not a plain command");
	bool parsed = parse_words(&scratch, job, command.words + 1, problem) &&
		      (job->line.function || FAIL(problem, "it names no function"));
	if (parsed && (scratch.library_count > 1 || scratch.thread_count_count > 1))
		parsed = FAIL(problem, "to compare, repeat --lib or --threads on the command line");
	if (parsed)
		*problem = scratch.dropped;
	overridden.options = job->options;
	parse_words(&command_line, &overridden, arguments, problem);
	job->options = overridden.options;
	job->traced = parse_bench_comment(command.comment);
	free(scratch.libraries);
	free(scratch.thread_counts);
	free(command_line.libraries);
	free(command_line.thread_counts);
	return parsed;
}

static bool read_lines(struct request *request, struct line_reader *reader,
		       const struct job *defaults, char *const *arguments)
{
	size_t commands = 0;
	size_t others = 0;
	for (struct log_line line; read_log_line(reader, &line);) {
		char first = line.text[strspn(line.text, " \t")];
		if (first == '#' || !first)
			continue;
		char *command = find_command(line.text);
		if (!command) {
			others += is_for_a_vendors_client(line.text);
			continue;
		}
		if (++commands > MOST_BENCH_LINES) {
			print_message("%s:%" PRIu64
				      ": over %d commands; `diag-analyze bench --top N` "
				      "gives the costliest",
				      request->file, line.number, MOST_BENCH_LINES);
			return false;
		}
		note_record(reader, &line);
		struct job job = *defaults;
		job.line_number = line.number;
		struct problem problem = {"it is cut short"};
		bool is_cut = line.may_be_cut && source_failure(&reader->source);
		if (!is_cut && parse_line(command, arguments, &job, &problem))
			APPEND(request->lines, request->line_count, job);
		else
			request->has_bad_lines = true;
		if (*problem.text)
			print_message("%s:%" PRIu64 ": %s", request->file, line.number,
				      problem.text);
	}
	report_unread_text(reader, request->file);
	request->has_bad_lines |= source_failure(&reader->source) != NULL;
	if (reader_has_given_up(reader))
		return false;
	if (others > 0)
		print_message("%s: left out %zu line%s not for " OWN_CLIENT
			      "; `diag-analyze bench --dialect diag` translates a vendor's",
			      request->file, others, plural(others));
	if (request->line_count == 0)
		print_message("%s has no line for " OWN_CLIENT
			      "; `diag-analyze bench` prints those of a trace or a log",
			      request->file);
	return request->line_count > 0;
}

bool read_line_file(struct request *request, const struct job *defaults, char *const *arguments)
{
	int descriptor = strcmp(request->file, "-") == 0
				 ? dup(STDIN_FILENO)
				 : open(request->file, O_RDONLY | O_CLOEXEC);
	if (descriptor < 0) {
		print_message("%s: %s", request->file, strerror(errno));
		return false;
	}
	struct line_reader reader = {0};
	source_open(&reader.source, descriptor);
	const char *problem = why_not_text(&reader.source);
	if (problem)
		print_message("%s: %s", request->file, problem);
	bool usable = !problem && read_lines(request, &reader, defaults, arguments);
	source_close(&reader.source);
	return usable;
}
