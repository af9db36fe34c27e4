#include "bench/emit/heading.h"

#include "common/base/safe_text.h"
#include "common/base/version.h"
#include "common/probe/system_probe.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A backslash at the end, or the trigraph that stands for one, would pull the next line into the
 * comment. A full stop is added after either. */
void end_comment(FILE *out, struct memstream *line)
{
	char *text = memstream_close(line);
	size_t length = strlen(text);
	while (length > 0 && text[length - 1] == ' ')
		length--;
	bool continues = length > 0 && strchr("\\/", text[length - 1]);
	fprintf(out, "// %.*s%s\n", (int)length, text, continues ? " ." : "");
	free(text);
}

FILE *start_comment(struct memstream *line, const char *label)
{
	fprintf(memstream_open(line), "%-9s", label);
	return line->stream;
}

void print_opening(FILE *out, const struct call_draft *draft, const struct job_options *options)
{
	const struct routine *routine = draft->function->routine;
	struct memstream line;
	uint64_t missing = 0;
	fprintf(out, "// One call to %s, written by " OWN_CLIENT " " DIAGTRACE_VERSION ".\n//\n",
		routine->name);
	print_own_command(start_comment(&line, "Line"),
			  &(struct bench_command){.routine = routine,
						  .inputs = draft->inputs,
						  .library = options->library},
			  &missing);
	if (options->data) {
		fputs(" --data ", line.stream);
		print_shell_word(line.stream, options->data);
	} else {
		fprintf(line.stream, " --seed %" PRId64, options->seed);
	}
	if (options->threads && !routine->is_gpu)
		fprintf(line.stream, " --threads %" PRId64, options->threads);
	end_comment(out, &line);
}

struct wanted_fact {
	const char *section;
	const char *key;
	char text[128];
};

static void keep_if_wanted(void *context, const struct fact *fact)
{
	for (struct wanted_fact *wanted = context; wanted->key; wanted++)
		if (fact->kind != FACT_FAILURE && strcmp(fact->section, wanted->section) == 0 &&
		    strcmp(fact->key, wanted->key) == 0)
			snprintf(wanted->text, sizeof wanted->text, "%.*s", (int)fact->length,
				 fact->value);
}

static void print_fact(FILE *out, const char *before, const struct wanted_fact *fact)
{
	fputs(before, out);
	print_plain(out, *fact->text ? fact->text : "unknown");
}

/* This names neither the user nor the host, since the program is meant for a bug report. */
void print_system_comment(FILE *out)
{
	enum {
		CPU,
		USABLE_CORES,
		ONLINE_CORES,
		DISTRIBUTION,
		KERNEL,
		GLIBC,
		FACT_COUNT
	};
	struct wanted_fact facts[FACT_COUNT + 1] = {
		[CPU] = {.section = "hardware", .key = "cpu"},
		[USABLE_CORES] = {.section = "hardware", .key = "usable_cores"},
		[ONLINE_CORES] = {.section = "hardware", .key = "online_cores"},
		[DISTRIBUTION] = {.section = "os", .key = "distribution"},
		[KERNEL] = {.section = "os", .key = "kernel"},
		[GLIBC] = {.section = "os", .key = "glibc"},
	};
	probe_machine(keep_if_wanted, facts);

	struct memstream line;
	print_fact(start_comment(&line, "Machine"), "", &facts[CPU]);
	print_fact(line.stream, ", ", &facts[USABLE_CORES]);
	print_fact(line.stream, " of ", &facts[ONLINE_CORES]);
	fputs(" cores usable", line.stream);
	end_comment(out, &line);
	print_fact(start_comment(&line, "System"), "", &facts[DISTRIBUTION]);
	print_fact(line.stream, ", Linux ", &facts[KERNEL]);
	print_fact(line.stream, ", glibc ", &facts[GLIBC]);
	end_comment(out, &line);
}
