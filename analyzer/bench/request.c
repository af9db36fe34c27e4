#include "bench/request.h"

#include "common/allocate.h"
#include "common/bench_parse.h"
#include "common/intern.h"
#include "input/log_lines.h"
#include "input/notice.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define LONGEST_BUDGET_NS 200000000
#define SHORTEST_BUDGET_NS 20000000
#define WHOLE_BUDGET_NS 10000000000

static const char usage[] =
	"Usage: diag-bench FUNCTION [--ARGUMENT VALUE...] [OPTIONS]\n"
	"       diag-bench -f FILE [OPTIONS]\n"
	"\n"
	"Makes and times a BLAS, LAPACK, cuBLAS or cuSOLVER call, or each of the lines that\n"
	"`diag-analyze bench` prints. FILE may be - for standard input.\n"
	"\n"
	"  --lib PATH[:PATH...]      use these libraries; repeat the option to compare\n"
	"  --iters N, --warmup N     timed calls, and untimed ones before them\n"
	"  --threads N               the library's thread count\n"
	"  --seed N                  for the operands\n"
	"  --data FILE               operands that DIAGTRACE_CAPTURE saved\n"
	"  --verify                  check the results\n"
	"  --reference PATH[:PATH]   check them against these libraries, not Netlib's\n"
	"  --guard                   end each operand at a page that cannot be touched\n"
	"  --emit-c                  print a C program that makes the call\n"
	"  --format text|json|csv\n"
	"  -h, --help\n"
	"  --version\n";

static const char *parse_count(const char *text, int64_t least, int64_t *count)
{
	if (span_to_integer(span_of(text), count) && *count >= least)
		return NULL;
	return least ? "expected a number from 1" : "expected a number from 0";
}

static const char *parse_format(const char *text, enum format *format)
{
	static const char *const names[] = {
		[FORMAT_TEXT] = "text", [FORMAT_JSON] = "json", [FORMAT_CSV] = "csv"};
	for (*format = FORMAT_TEXT; *format <= FORMAT_CSV; (*format)++)
		if (strcasecmp(text, names[*format]) == 0)
			return NULL;
	return "expected text, json or csv";
}

static const char *parse_option(struct request *request, struct job_options *options,
				const char *name, const char *value)
{
	if (strcmp(name, "lib") == 0) {
		options->library = intern_text(value);
		APPEND(request->libraries, request->library_count, options->library);
	} else if (strcmp(name, "reference") == 0) {
		options->reference = intern_text(value);
		options->verify = true;
	} else if (strcmp(name, "data") == 0) {
		options->data = intern_text(value);
	} else if (strcmp(name, "iters") == 0) {
		return parse_count(value, 1, &options->iterations);
	} else if (strcmp(name, "warmup") == 0) {
		return parse_count(value, 0, &options->warmups);
	} else if (strcmp(name, "threads") == 0) {
		return parse_count(value, 1, &options->threads);
	} else if (strcmp(name, "seed") == 0) {
		return parse_count(value, 0, &options->seed);
	} else if (strcmp(name, "format") == 0) {
		return parse_format(value, &request->format);
	}
	options->verify |= strcmp(name, "verify") == 0;
	options->guarded |= strcmp(name, "guard") == 0;
	request->emit_c |= strcmp(name, "emit-c") == 0;
	return NULL;
}

static bool refuse_argument(const struct call_draft *line, const char *flag, const char *cause,
			    struct problem *problem)
{
	char names[sizeof problem->text / 2] = "";
	const struct routine *routine = line->function->routine;
	FOR_EACH_FIELD(field, routine)
		if (field_is_in_shape(routine, field))
			snprintf(names + strlen(names), sizeof names - strlen(names), " --%s%s",
				 is_own_option(field->name) ? OWN_OPTION_PREFIX : "", field->name);
	return FAIL(problem, "%.40s: %.60s; %.60s takes%s", flag, cause, routine->name, names);
}

static bool start_line(struct job *job, const char *name, struct problem *problem)
{
	struct catalog_spelling spelling;
	if (!draft_start_named(&job->line, span_of(name)) &&
	    !(catalog_recognise(name, &spelling) && draft_start(&job->line, spelling.function)))
		return FAIL(problem, "%s: no such function", name);
	const struct routine *routine = job->line.function->routine;
	if (family_has_client(routine->family))
		return FAIL(problem,
			    "%s has a client of its own; `diag-analyze bench` prints its lines",
			    name);
	return !(routine->catalog->flags & CATALOG_NO_BENCH) ||
	       FAIL(problem, "%s computes nothing that can be repeated", name);
}

/* Flags match exactly, never by prefix: dtpqrt has --l. */
static bool parse_words(struct request *request, struct job *job, char *const *word,
			struct problem *problem)
{
	for (; *word; word++) {
		const char *flag = *word;
		bool is_option = strncmp(flag, "--", 2) == 0 && is_own_option(flag + 2);
		bool takes_value = is_option ? own_option_takes_value(flag + 2) : flag[0] == '-';
		const char *value = takes_value ? *++word : "";
		const char *cause = NULL;
		if (flag[0] != '-' && !job->line.function && !request->file) {
			if (!start_line(job, flag, problem))
				return false;
		} else if (!value) {
			cause = "a value must follow";
		} else if (is_option) {
			cause = parse_option(request, &job->options, flag + 2, value);
		} else if (strcmp(flag, "-f") == 0 && !job->line.function) {
			request->file = value;
		} else if (!job->line.function) {
			cause = "no such option";
		} else if ((cause = parse_own_argument(&job->line, flag, value))) {
			return refuse_argument(&job->line, flag, cause, problem);
		}
		if (cause)
			return FAIL(problem, "%s: %s", flag, cause);
	}
	return true;
}

static _Noreturn void exit_for_usage(const char *cause)
{
	notice("%s", cause);
	exit(EXIT_USAGE);
}

/* Where a line's command begins, or NULL if it is prose or another command. Text may come before
 * the program's name: a prompt, a quotation mark, a folder. */
static char *find_command(char *text)
{
	for (char *name = text; (name = strstr(name, OWN_CLIENT)); name++) {
		const char *rest = name + strlen(OWN_CLIENT);
		const char *function = rest + strspn(rest, " \t");
		const char *after = function + strcspn(function, " \t");
		after += strspn(after, " \t");
		bool is_quoted = name > text && strchr("`'\"", name[-1]);
		if (function > rest && *function != '-' && !is_quoted &&
		    (*after == '#' || strncmp(after, "--", 2) == 0 ||
		     (name == text && *function && !*after)))
			return name;
	}
	return NULL;
}

/* The command's options are read again after the line's, and so win. */
static bool parse_line(struct request *request, struct log_line *line, char *const *arguments,
		       struct job *job, struct problem *problem)
{
	struct command_words command;
	struct request scratch = {0};
	struct job overridden = {0};
	if (!split_command(find_command(line->text), &command))
		return FAIL(problem, "it is not a plain command");
	bool parsed = parse_words(&scratch, job, command.words + 1, problem) &&
		      (job->line.function || FAIL(problem, "it names no function"));
	overridden.options = job->options;
	parse_words(&scratch, &overridden, arguments, problem);
	job->options = overridden.options;
	job->traced = parse_bench_comment(command.comment);
	job->line_number = line->number;
	free(scratch.libraries);
	if (parsed)
		APPEND(request->lines, request->line_count, *job);
	return parsed;
}

static void read_lines(struct request *request, const struct job *defaults, char *const *arguments)
{
	int descriptor = strcmp(request->file, "-") == 0
				 ? dup(STDIN_FILENO)
				 : open(request->file, O_RDONLY | O_CLOEXEC);
	if (descriptor < 0)
		exit_for_usage(format_text("%s: %s", request->file, strerror(errno)));
	struct line_reader reader = {0};
	source_open(&reader.source, descriptor);
	size_t others = 0;
	for (struct log_line line; read_log_line(&reader, &line);) {
		const char *text = line.text + strspn(line.text, " \t");
		struct job job = *defaults;
		struct problem problem;
		if (*text == '#' || !*text)
			continue;
		if (!find_command(line.text)) {
			others++;
		} else if (!parse_line(request, &line, arguments, &job, &problem)) {
			notice("%s:%" PRIu64 ": %s", request->file, line.number, problem.text);
			request->has_bad_lines = true;
		}
	}
	source_close(&reader.source);
	if (others > 0)
		notice("%s: left out %zu line%s not for " OWN_CLIENT
		       "; `diag-analyze bench --dialect diag` translates a vendor's",
		       request->file, others, plural(others));
	if (request->line_count == 0)
		exit_for_usage(format_text("%s has no line for " OWN_CLIENT, request->file));
}

/* A bare name is left for the loader to find. */
static void require_files(const char *list)
{
	for (const char *next = list; next && *next; next += *next == ':') {
		char *path = checked(strndup(next, strcspn(next, ":")));
		if (strchr(path, '/') && access(path, R_OK) != 0)
			exit_for_usage(format_text("cannot load %s: %s", path, strerror(errno)));
		next += strlen(path);
		free(path);
	}
}

void request_parse(struct request *request, char **arguments)
{
	const struct job defaults = {.options = {.warmups = 1, .seed = 1},
				     .traced = {.calls = 1, .level = 1}};
	for (char **word = arguments; *word; word++) {
		if (strcmp(*word, "-h") == 0 || strcmp(*word, "--help") == 0)
			exit(fputs(usage, stdout) < 0);
		if (strcmp(*word, "--version") == 0)
			exit(puts(OWN_CLIENT " " DIAGTRACE_VERSION) < 0);
	}
	*request = (struct request){0};
	struct job job = defaults;
	struct problem problem;
	if (!parse_words(request, &job, arguments, &problem))
		exit_for_usage(problem.text);
	for (size_t i = 0; i < request->library_count; i++)
		require_files(request->libraries[i]);
	require_files(job.options.reference);
	if (request->file)
		read_lines(request, &defaults, arguments);
	else if (job.line.function)
		APPEND(request->lines, request->line_count, job);
	else
		exit_for_usage("expected a function or -f FILE; try `" OWN_CLIENT " --help`");

	for (size_t i = 0; i < request->line_count; i++) {
		uint64_t share = WHOLE_BUDGET_NS / request->line_count;
		request->lines[i].options.budget_ns = share > LONGEST_BUDGET_NS ? LONGEST_BUDGET_NS
						      : share < SHORTEST_BUDGET_NS
							      ? SHORTEST_BUDGET_NS
							      : share;
	}
}
