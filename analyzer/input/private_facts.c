#include "input/private_facts.h"

#include "base/redaction.h"
#include "common/base/count.h"
#include "common/base/intern.h"
#include "common/base/memstream.h"
#include "common/base/secrets.h"
#include "common/probe/process.h"
#include "common/probe/variables.h"
#include "input/log/file.h"
#include "input/trace/command_line.h"
#include "input/trace/definitions.h"

#include <stdlib.h>
#include <string.h>

static bool is_run_fact(const struct fact *fact, const char *key)
{
	return strcmp(fact->section, "run") == 0 && strcmp(fact->key, key) == 0;
}

static const char *run_fact(const struct process *process, const char *key)
{
	for (size_t i = 0; i < process->fact_count; i++)
		if (is_run_fact(&process->facts[i], key) && process->facts[i].kind != FACT_FAILURE)
			return process->facts[i].value;
	return NULL;
}

static void set_value(struct fact *fact, const char *value, size_t length)
{
	fact->value = intern(value, length);
	fact->length = length;
}

static bool is_existing_path(const char *value, const void *folder)
{
	return path_exists(value, folder);
}

/* Hides what DIAGTRACE_ARGS=safe would not have recorded. Whether an argument is an existing path
 * can only be tested on this machine. */
static void keep_harmless_facts(struct process *process)
{
	filter_command_line(process, (struct argument_filter){is_existing_path,
							      run_fact(process, "directory")});
	for (size_t i = 0; i < process->fact_count; i++) {
		struct fact *fact = &process->facts[i];
		if (is_run_fact(fact, KEPT_ARGUMENTS_FACT))
			set_value(fact, "safe", strlen("safe"));
		else if (!variable_is_harmless(fact->key, fact->value))
			set_value(fact, STARS, strlen(STARS));
	}
}

static bool holds_paths(const char *key, const char *text)
{
	static const char *const marks[] = {"PATH", "FILE", "DIR", "DEST", "PRELOAD", "LIB"};
	for (size_t i = 0; i < COUNT(marks); i++)
		if (strstr(key, marks[i]))
			return !is_plain_number(text);
	return *text == '/';
}

const char *redacted_fact_text(const char *key, const char *text)
{
	return (holds_paths(key, text) ? redacted_path : redacted_text)(intern_text(text));
}

/* The word has passed safe_arguments, so its value is a number, a path, a module or stars. */
static void print_argument(FILE *out, const char *word)
{
	size_t name = strcspn(word, "=/");
	if (word[name] == '=')
		name++;
	else
		name = *word == '-' && !word[name] ? name : 0;
	fwrite(word, 1, name, out);
	word += name;
	fputs(is_plain_number(word) ? word : redacted_path(intern_text(word)), out);
}

static void redact_list(struct fact *fact)
{
	struct memstream list;
	FILE *out = memstream_open(&list);
	for (size_t at = 0; at < fact->length; at += strlen(fact->value + at) + 1) {
		if (is_run_fact(fact, "argv") || is_run_fact(fact, LAUNCH_COMMAND_FACT))
			print_argument(out, fact->value + at);
		else
			fputs(redacted_fact_text(fact->key, fact->value + at), out);
		fputc('\0', out);
	}
	char *items = memstream_close(&list);
	set_value(fact, items, list.length);
	free(items);
}

static void redact_fact(struct fact *fact)
{
	if (fact->kind == FACT_LIST) {
		redact_list(fact);
	} else {
		const char *text = is_run_fact(fact, "user") ? "USER"
				   : is_run_fact(fact, "home")
					   ? "~"
					   : redacted_fact_text(fact->key, fact->value);
		set_value(fact, text, strlen(text));
	}
	/* Facts about a library have its soname or its path as their key. */
	if (strchr(fact->key, '/') || strstr(fact->key, ".so"))
		fact->key = redacted_path(fact->key);
}

/* The private names were not yet known when the definitions were first read, so read them again. */
static void redact_trace(struct trace *trace)
{
	struct process *process = &trace->process;
	hash_table_free(&trace->defined, NULL);
	process->fact_count = 0;
	process->function_count = 0;
	process->line_time_count = 0;
	process->native_time_count = 0;
	trace_read_definitions(trace);

	const char *kept = run_fact(process, KEPT_ARGUMENTS_FACT);
	if (!kept || strcmp(kept, "safe") != 0)
		keep_harmless_facts(process);
	for (size_t i = 0; i < process->fact_count; i++)
		redact_fact(&process->facts[i]);
	process->host = redacted_host(process->host);
	process->path = redacted_path(process->path);
	process->run = redacted_path(process->run);
}

void inputs_redact(struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		redaction_add_host(process->host);
		redaction_add_user(run_fact(process, "user"));
		redaction_add_home(run_fact(process, "home"));
	}
	redaction_start();
	for (size_t i = 0; i < inputs->count; i++)
		redact_trace(inputs->traces[i]);
	for (size_t i = 0; i < inputs->log_count; i++)
		inputs->logs[i]->log.process.path =
			redacted_path(inputs->logs[i]->log.process.path);
}
