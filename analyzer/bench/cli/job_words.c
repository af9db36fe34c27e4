#include "bench/cli/job_words.h"

#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/client/bench_parse.h"

#include <string.h>
#include <strings.h>

static const char *parse_count(const char *text, int64_t least, int64_t *count)
{
	if (span_to_integer(span_of(text), count) && *count >= least)
		return NULL;
	return least ? "expected a number from 1" : "expected a number from 0";
}

static const char *parse_seconds(const char *text, double *seconds)
{
	if (span_to_real(span_of(text), seconds) && *seconds > 0)
		return NULL;
	return "expected a number of seconds above 0";
}

static const char *parse_threads(struct request *request, const char *text, int64_t *threads)
{
	const char *cause = parse_count(text, 1, threads);
	for (size_t i = 0; i < request->thread_count_count; i++)
		if (request->thread_counts[i] == *threads)
			return cause;
	APPEND(request->thread_counts, request->thread_count_count, *threads);
	return cause;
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
		return parse_threads(request, value, &options->threads);
	} else if (strcmp(name, "timeout") == 0) {
		return parse_seconds(value, &options->timeout_s);
	} else if (strcmp(name, "seed") == 0) {
		return parse_count(value, 0, &options->seed);
	} else if (strcmp(name, "format") == 0) {
		return parse_format(value, &request->format);
	}
	options->verify |= strcmp(name, "verify") == 0;
	options->guarded |= strcmp(name, "guard") == 0;
	request->replays_all |= strcmp(name, "all") == 0;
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
	       FAIL(problem, "%s cannot be repeated; LIMITS in diag-bench(1) says what can", name);
}

/* The last value of a repeated flag wins, so that the user can append one to a traced line. This
 * adds a warning, since they may have meant to compare the two. */
static void note_if_replaced(struct request *request, char *const *flag)
{
	char *text = request->dropped.text;
	if (strcmp(*flag, "--lib") == 0 || strcmp(*flag, "--threads") == 0)
		return;
	for (char *const *later = flag + 2; *later && later[1]; later++) {
		if (strcasecmp(*later, *flag) != 0 || strcmp(later[1], flag[1]) == 0)
			continue;
		size_t length = strlen(text);
		snprintf(text + length, sizeof request->dropped.text - length,
			 "%s%s %s is replaced by %s %s",
			 length ? "; " : "only --lib and --threads can be compared: ", *flag,
			 flag[1], *later, later[1]);
		return;
	}
}

/* Flags match exactly, never by prefix: dtpqrt has --l. */
bool parse_words(struct request *request, struct job *job, char *const *word,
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
			cause = request->file ? "only one file can be run; join them with cat"
					      : NULL;
			request->file = value;
		} else if (!job->line.function) {
			cause = "no such option";
		} else if ((cause = parse_own_argument(&job->line, flag, value))) {
			return refuse_argument(&job->line, flag, cause, problem);
		}
		if (cause)
			return FAIL(problem, "%s: %s", flag, cause);
		if (takes_value)
			note_if_replaced(request, word - 1);
	}
	return true;
}
