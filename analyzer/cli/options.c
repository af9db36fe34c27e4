#include "cli/options.h"

#include "base/message.h"
#include "cli/launch.h"
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/version.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define OPERAND 1 /* what getopt_long returns for a word that is not an option */
#define FIRST_OWN_OPTION 256
#define DEFAULT_FORMATS "text|json|csv"
#define GROUPINGS "thread|process|handle|site"
#define BENCH_TARGETS "native|diag|rocm"

/* What getopt_long returns for each option. Those with a short form are its letter. */
enum option_id {
	OPTION_FORMAT = OPERAND + 1,
	OPTION_SELECT,
	OPTION_LEVELS,
	OPTION_FLAT,
	OPTION_BY,
	OPTION_BUCKETS,
	OPTION_TOP,
	OPTION_DIALECT,
	OPTION_ALL,
	OPTION_REDACT,
	OPTION_PRELOAD_PATH,
	OPTION_VERSION,
	OPTION_HELP = 'h',
	OPTION_OUTPUT = 'o',
};

static const struct general_option {
	const char *name;
	enum option_id id;
	unsigned flag;	   /* of enum shared_option, or 0 if every command takes it */
	const char *value; /* as --help shows it, or NULL if it takes none */
	const char *help;
} general_options[] = {
	{"format", OPTION_FORMAT, 0, DEFAULT_FORMATS, "JSON and CSV are never shortened"},
	{"select", OPTION_SELECT, 0, "GLOB[,GLOB...]", "only these functions or families"},
	{"levels", OPTION_LEVELS, TAKES_LEVELS, "N",
	 "only calls down to this level; 1 is the program's own"},
	{"flat", OPTION_FLAT, TAKES_FLAT, NULL, "one row for each function"},
	{"by", OPTION_BY, TAKES_BY, GROUPINGS, "one tree for each"},
	{"buckets", OPTION_BUCKETS, TAKES_BUCKETS, NULL, "group sizes by powers of two"},
	{"top", OPTION_TOP, TAKES_TOP, "N", "the N costliest lines"},
	{"dialect", OPTION_DIALECT, TAKES_DIALECT, BENCH_TARGETS,
	 "which programs bench lines are for"},
	{"all", OPTION_ALL, TAKES_ALL, NULL, "show every row"},
	{"redact", OPTION_REDACT, TAKES_REDACT, NULL, "no user, host, home paths or source text"},
	{"output", OPTION_OUTPUT, 0, "FILE", "write the results there"},
	{"preload-path", OPTION_PRELOAD_PATH, 0, NULL, "print the path to put in LD_PRELOAD"},
	{"help", OPTION_HELP, 0, NULL, NULL},
	{"version", OPTION_VERSION, 0, NULL, NULL},
};

static const char usage_heading[] =
	"Usage: diag-analyze [COMMAND] [OPTIONS] [INPUT...]\n"
	"       diag-analyze run [OPTIONS] -- PROGRAM [ARGUMENT...]\n"
	"\n"
	"An input is a trace, a directory of traces, a vendor's log, or - for standard input.\n"
	"The default is trace.bin, which `LD_PRELOAD=libdiagtrace.so PROGRAM` writes.\n";

static void print_commands_help(const struct command *const *commands)
{
	static const char *const numbers[] = {[2] = "two", "three", "four",  "five",
					      "six",	   "seven", "eight", "nine"};
	size_t with_usage = 0;
	for (; *commands; commands++) {
		if (!(*commands)->summary)
			continue;
		printf("  %-10s %s\n", (*commands)->name, (*commands)->summary);
		with_usage += (*commands)->usage != NULL;
	}
	printf("The last %s have options of their own: diag-analyze COMMAND --help.\n",
	       with_usage >= 2 && with_usage < COUNT(numbers) ? numbers[with_usage] : "few");
}

/* Only commands that print a view are named: the others have a usage of their own, or take the
 * report's options. Nearly all of them take --levels, so it gets no list. */
static void print_commands_that_take(unsigned flag, const struct command *const *commands)
{
	const char *separator = "";
	for (; flag != TAKES_LEVELS && *commands; commands++) {
		if ((*commands)->print && ((*commands)->shared_options & flag)) {
			printf("%s%s", separator, (*commands)->name);
			separator = ", ";
		}
	}
	fputs(*separator ? ": " : "", stdout);
}

static void print_option_help(const struct general_option *option,
			      const struct command *const *commands)
{
	const int help_column = 29;
	int width = printf("  ");
	if (isalpha(option->id))
		width += printf("-%c, ", option->id);
	width += printf("--%s", option->name);
	if (option->value)
		width += printf(" %s", option->value);
	if (option->help) {
		printf("%*s  ", width < help_column ? help_column - width : 0, "");
		print_commands_that_take(option->flag, commands);
		fputs(option->help, stdout);
	}
	putchar('\n');
}

static _Noreturn void exit_with_help(const struct command *command,
				     const struct command *const *commands)
{
	if (command && command->usage) {
		fputs(command->usage, stdout);
		exit(EXIT_SUCCESS);
	}
	printf("%s\nCommands:\n", usage_heading);
	print_commands_help(commands);
	printf("\nOptions:\n");
	for (size_t i = 0; i < COUNT(general_options); i++)
		print_option_help(&general_options[i], commands);
	printf("\nStart with `man 7 diagtrace`. The reference is `man diag-analyze`.\n");
	exit(EXIT_SUCCESS);
}

static _Noreturn void exit_with_preload_path(void)
{
	const char *path = find_preload();
	if (strpbrk(path, " :"))
		print_message("LD_PRELOAD cannot hold a path with a space or a colon; "
			      "copy the file elsewhere, or use `diag-analyze run`");
	puts(path);
	exit(EXIT_SUCCESS);
}

void exit_for_usage(void)
{
	fputs("Try `diag-analyze --help`.\n", stderr);
	exit(EXIT_USAGE);
}

/* Gives the place of `given` among `choices`, which is like "text|json|csv", or exits. */
static int choice(const char *name, const char *given, const char *choices)
{
	const char *next = choices;
	for (int index = 0; *next; index++) {
		size_t length = strcspn(next, "|");
		if (strlen(given) == length && strncasecmp(given, next, length) == 0)
			return index;
		next += length + (next[length] == '|');
	}
	print_message("--%s %s: expected %s", name, given, choices);
	exit_for_usage();
}

static uint32_t positive_number(const char *name)
{
	char *end;
	long long number = strtoll(optarg, &end, 10);
	if (*end || number < 1) {
		print_message("--%s %s: expected a number from 1", name, optarg);
		exit_for_usage();
	}
	return number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
}

static void apply(struct options *options, const struct general_option *option,
		  const struct command *const *commands)
{
	struct view *view = &options->view;
	switch (option->id) {
	case OPTION_FORMAT:
		options->format = optarg;
		break;
	case OPTION_SELECT:
		view->selection.patterns = optarg;
		break;
	case OPTION_LEVELS:
		view->selection.levels = positive_number(option->name);
		break;
	case OPTION_FLAT:
		view->flat = true;
		break;
	case OPTION_BY:
		view->grouping = GROUP_BY_THREAD + choice(option->name, optarg, GROUPINGS);
		break;
	case OPTION_BUCKETS:
		view->has_buckets = true;
		break;
	case OPTION_TOP:
		view->top = positive_number(option->name);
		break;
	case OPTION_DIALECT:
		view->target = choice(option->name, optarg, BENCH_TARGETS);
		break;
	case OPTION_ALL:
		view->shows_all = true;
		break;
	case OPTION_REDACT:
		view->redacts = true;
		break;
	case OPTION_OUTPUT:
		options->output = optarg;
		break;
	case OPTION_PRELOAD_PATH:
		exit_with_preload_path();
	case OPTION_HELP:
		exit_with_help(options->command, commands);
	case OPTION_VERSION:
		printf("diag-analyze %s (trace format %d)\n", DIAGTRACE_VERSION, TRACE_VERSION);
		exit(EXIT_SUCCESS);
	}
}

/* Exits for an unknown option, which getopt_long has already reported. */
static const struct general_option *general_option_with(int id)
{
	for (size_t i = 0; i < COUNT(general_options); i++)
		if ((int)general_options[i].id == id)
			return &general_options[i];
	exit_for_usage();
}

const struct command *command_named(const struct command *const *commands, const char *name)
{
	while (*commands && strcmp((*commands)->name, name) != 0)
		commands++;
	return *commands;
}

static void add_general_options(struct option *accepted)
{
	for (size_t i = 0; i < COUNT(general_options); i++) {
		const struct general_option *option = &general_options[i];
		accepted[i] = (struct option){option->name,
					      option->value ? required_argument : no_argument, NULL,
					      (int)option->id};
	}
}

/* These are added only once the command is known. Otherwise one command's options could make an
 * abbreviation ambiguous for another. */
static void add_own_options(struct option *end, const struct command *command)
{
	for (int i = 0; i < MOST_OWN_OPTIONS && command->own_options[i].name; i++) {
		const struct command_option *own = &command->own_options[i];
		end[i] = (struct option){own->name, own->value ? required_argument : no_argument,
					 NULL, FIRST_OWN_OPTION + i};
	}
}

void list_options(const struct command *command, struct command_option list[MOST_OPTIONS + 1])
{
	_Static_assert(COUNT(general_options) + MOST_OWN_OPTIONS <= MOST_OPTIONS,
		       "raise MOST_OPTIONS");
	for (size_t i = 0; i < COUNT(general_options); i++) {
		const struct general_option *option = &general_options[i];
		bool has_own_formats = command && command->formats && option->id == OPTION_FORMAT;
		if (!command || !(option->flag & ~command->shared_options))
			*list++ = (struct command_option){
				option->name, has_own_formats ? command->formats : option->value};
	}
	for (int i = 0; command && i < MOST_OWN_OPTIONS && command->own_options[i].name; i++)
		*list++ = command->own_options[i];
	list->name = NULL;
}

const char *own_option(const struct options *options, const char *name)
{
	const struct command_option *own = options->command->own_options;
	for (int i = 0; i < MOST_OWN_OPTIONS && own[i].name; i++)
		if (strcmp(own[i].name, name) == 0)
			return options->own_values[i];
	return NULL;
}

static bool is_mistyped_command(const char *word)
{
	return !strpbrk(word, "./") && strcmp(word, "-") != 0 && access(word, F_OK) != 0;
}

/* Options can come before the command, so they are checked against it only at the end. */
struct given_options {
	const struct general_option *each[COUNT(general_options)]; /* in the order given */
	size_t count;
};

static void note_given(struct given_options *given, const struct general_option *option)
{
	for (size_t i = 0; i < given->count; i++)
		if (given->each[i] == option)
			return;
	given->each[given->count++] = option;
}

static void check_against_command(struct options *options, const struct given_options *given)
{
	const struct command *command = options->command;
	if (options->format)
		options->view.format =
			choice("format", options->format,
			       command->formats ? command->formats : DEFAULT_FORMATS);
	for (size_t i = 0; i < given->count; i++) {
		if (given->each[i]->flag & ~command->shared_options) {
			print_message("%s does not take --%s", command->name, given->each[i]->name);
			exit_for_usage();
		}
	}
	if (command->runs_program && options->operand_count == 0) {
		print_message("%s needs a program: diag-analyze %s -- PROGRAM", command->name,
			      command->name);
		exit_for_usage();
	}
}

/* Options may come anywhere, except that those after a program's name are the program's. Operands
 * are gathered at the start of argv, in the places that have already been read. */
void options_parse(struct options *options, const struct command *const *commands, int argc,
		   char **argv)
{
	struct given_options given = {0};
	struct option accepted[COUNT(general_options) + MOST_OWN_OPTIONS + 1] = {0};
	struct option *own = &accepted[COUNT(general_options)];
	add_general_options(accepted);
	*options = (struct options){
		.commands = commands, .view.selection.levels = UINT32_MAX, .operands = argv + 1};
	argv[0] = program_invocation_short_name;

	for (int id; (id = getopt_long(argc, argv, "-ho:", accepted, NULL)) != -1;) {
		if (id >= FIRST_OWN_OPTION) {
			int index = id - FIRST_OWN_OPTION;
			options->own_values[index] = own[index].has_arg ? optarg : "";
			const char *repeatable =
				options->command ? options->command->repeatable_option : NULL;
			if (repeatable && strcmp(repeatable, own[index].name) == 0)
				APPEND(options->repeated_values, options->repeated_count, optarg);
		} else if (id != OPERAND) {
			const struct general_option *option = general_option_with(id);
			apply(options, option, commands);
			note_given(&given, option);
		} else if (!options->command && !options->operand_count &&
			   command_named(commands, optarg)) {
			options->command = command_named(commands, optarg);
			add_own_options(own, options->command);
		} else if (options->command && options->command->runs_program) {
			optind--;
			break;
		} else {
			options->operands[options->operand_count++] = optarg;
		}
	}
	options->operands_before_dashes = options->operand_count;
	while (optind < argc)
		options->operands[options->operand_count++] = argv[optind++];
	options->operands[options->operand_count] = NULL;

	if (!options->command && options->operand_count > 0 &&
	    is_mistyped_command(options->operands[0])) {
		print_message("%s is neither a command nor a file", options->operands[0]);
		exit_for_usage();
	}
	options->command = options->command ? options->command : commands[0];
	check_against_command(options, &given);
}
