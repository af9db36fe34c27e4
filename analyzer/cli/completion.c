#include "cli/completion.h"

#include "cli/options.h"
#include "common/base/prefix.h"
#include "common/call/call_draft.h"
#include "common/client/bench_line.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void print_own_processes(void)
{
	DIR *folder = opendir("/proc");
	struct stat status;
	for (const struct dirent *entry; folder && (entry = readdir(folder));)
		if (strtol(entry->d_name, NULL, 10) > 0 &&
		    fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 &&
		    status.st_uid == getuid())
			puts(entry->d_name);
	if (folder)
		closedir(folder);
}

/* `value` is as --help shows it. */
static void print_values(const char *value)
{
	puts(strcmp(value, "FILE") == 0 ? "files" : "words");
	if (strchr(value, '|')) {
		for (; *value; value++)
			putchar(*value == '|' ? '\n' : *value);
		putchar('\n');
	} else if (has_prefix(value, "GLOB[")) {
		for (size_t i = 0; i < catalog_family_count; i++)
			puts(catalog_text(catalog_families[i].name));
	} else if (strcmp(value, "PID") == 0) {
		print_own_processes();
	}
}

/* The value that the option takes, or NULL. The word may go on with =VALUE. */
static const char *value_of(const struct command_option *options, const char *word)
{
	if (strcmp(word, "-o") == 0 || strcmp(word, "-f") == 0)
		return "FILE";
	for (; has_prefix(word, "--") && options->name; options++)
		if (strcspn(word + 2, "=") == strlen(options->name) &&
		    has_prefix(word + 2, options->name))
			return options->value;
	return NULL;
}

static void print_options(const struct command_option *options)
{
	puts("words");
	for (; options->name; options++)
		printf("--%s\n", options->name);
}

static void print_for_analyzer(const struct command *const *commands, char *const *words,
			       size_t last)
{
	const struct command *command = NULL;
	struct command_option options[MOST_OPTIONS + 1];
	list_options(NULL, options);
	const char *awaited = NULL;
	bool has_operand = false;
	for (size_t i = 1; i <= last; i++) {
		const char *word = words[i];
		bool is_operand = !awaited && word[0] != '-';
		bool follows_dashes = strcmp(words[i - 1], "--") == 0;
		if (command &&
		    ((command->runs_program && is_operand) ||
		     (follows_dashes && (command->runs_program || command->may_run_program)))) {
			printf("program %zu\n", i);
			return;
		}
		/* Bash makes three words of --name=value. */
		if (i == last || strcmp(word, "=") == 0)
			continue;
		awaited = awaited || strchr(word, '=') ? NULL : value_of(options, word);
		if (is_operand && !has_operand && (command = command_named(commands, word)))
			list_options(command, options);
		has_operand |= is_operand;
	}
	if (!awaited && strchr(words[last], '='))
		awaited = value_of(options, words[last]);
	if (awaited) {
		print_values(awaited);
	} else if (words[last][0] == '-') {
		print_options(options);
	} else {
		print_values(command && command->operand ? command->operand : "FILE");
		for (const struct command *const *each = commands; !has_operand && *each; each++)
			if ((*each)->summary)
				puts((*each)->name);
	}
}

static void print_bench_functions(void)
{
	puts("words");
	for (size_t i = 0; i < catalog_function_count; i++) {
		const struct catalog_function *function = &catalog_functions[i];
		if (!(function->flags & CATALOG_NO_BENCH) &&
		    !family_has_client(catalog_text(catalog_family_of(function)->name)))
			puts(catalog_text(function->name));
	}
}

static void print_for_bench(char *const *words, size_t last)
{
	static struct call_draft line;

	struct command_option options[BENCH_OPTION_COUNT + 1] = {0};
	for (size_t i = 0; i < BENCH_OPTION_COUNT; i++)
		options[i] = (struct command_option){bench_options[i].name, bench_options[i].value};
	bool has_function = false;
	for (size_t i = 1; i < last && !has_function; i++)
		has_function = draft_start_named(&line, span_of(words[i]));
	const char *awaited = value_of(options, words[last - 1]);
	if (awaited) {
		print_values(awaited);
	} else if (words[last][0] == '-') {
		print_options(options);
		if (!has_function)
			return;
		const struct routine *routine = line.function->routine;
		FOR_EACH_FIELD(field, routine)
			if (field_is_in_shape(routine, field))
				printf("--%s%s\n",
				       is_own_option(field->name) ? OWN_OPTION_PREFIX : "",
				       field->name);
	} else if (has_function) {
		puts("words");
	} else {
		print_bench_functions();
	}
}

void print_next_words(const struct command *const *commands, char *const *words, size_t count)
{
	if (strcmp(basename(words[0]), OWN_CLIENT) == 0)
		print_for_bench(words, count - 1);
	else
		print_for_analyzer(commands, words, count - 1);
}
