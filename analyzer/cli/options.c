#include "cli/options.h"

#include "base/message.h"
#include "common/base/count.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define COMMON_OPTIONS "Fso"
#define FIRST_OWN_OPTION 256

static const char usage[] =
	"Usage: diag-analyze [COMMAND] [OPTIONS] [INPUT...]\n"
	"       diag-analyze run [OPTIONS] -- PROGRAM [ARGUMENT...]\n"
	"\n"
	"An input is a trace, a directory of traces, a vendor's log, or - for standard input.\n"
	"The default is trace.bin, which `LD_PRELOAD=libdiagtrace.so PROGRAM` writes.\n"
	"\n"
	"Commands:\n"
	"  report    the system, the profile, the costliest calls and findings (the default)\n"
	"  profile   calls and time, nested as the calls were\n"
	"  shapes    calls, time and GFLOP/s for each function and set of arguments\n"
	"  calls     every call in order, with its arguments\n"
	"  bench     a command line for each distinct call, costliest first\n"
	"  check     crashes, failed calls, NaNs and advice; exits 1 if one is an error\n"
	"  sysinfo   the recorded system in full; with no input, this machine\n"
	"  run       trace a program, print its report and exit as it did\n"
	"  diff      what changed between two runs\n"
	"  scale     how calls, flops and time grow with the size of a problem\n"
	"  export    a timeline for Perfetto, folded stacks, or an HTML page\n"
	"  reduce    a small trace with the same totals\n"
	"The last four have options of their own: diag-analyze COMMAND --help.\n"
	"\n"
	"Options:\n"
	"  --format text|json|csv       only text is ever folded or shortened\n"
	"  --select GLOB[,GLOB...]      only these functions or families\n"
	"  --levels N                   only calls down to this level; 1 is the program's own\n"
	"  --flat                       profile: one row for each function\n"
	"  --by thread|process|handle|site  profile: one tree for each\n"
	"  --top N                      report, shapes, bench: the N costliest lines\n"
	"  --dialect native|diag|rocm   report, bench, check: whose clients the lines are for\n"
	"  --all                        report, profile, shapes: fold nothing\n"
	"  --redact                     report, check, sysinfo: no user, host or home paths\n"
	"  -o, --output FILE            write the results there\n"
	"  -h, --help\n"
	"  --version\n";

static const struct command commands[] = {
	{"report", view_report, "ltadR", .needs_input = true},
	{"profile", view_profile, "lfba", .needs_input = true},
	{"shapes", view_shapes, "lta", .needs_input = true},
	{"calls", view_calls, "l", .needs_input = true},
	{"bench", view_bench, "ltd", .needs_input = true},
	{"check", view_check, "dR", .needs_input = true},
	{"sysinfo", view_sysinfo, "R", .needs_input = false},
	{"run", view_report, "ltadR", .runs_program = true},
};

static const struct command *const executed_commands[] = {
	&diff_command,
	&export_command,
	&reduce_command,
	&scale_command,
};

static const struct option long_options[] = {
	{"format", required_argument, NULL, 'F'},
	{"select", required_argument, NULL, 's'},
	{"levels", required_argument, NULL, 'l'},
	{"flat", no_argument, NULL, 'f'},
	{"by", required_argument, NULL, 'b'},
	{"top", required_argument, NULL, 't'},
	{"all", no_argument, NULL, 'a'},
	{"dialect", required_argument, NULL, 'd'},
	{"output", required_argument, NULL, 'o'},
	{"help", no_argument, NULL, 'h'},
	{"version", no_argument, NULL, 'V'},
	{"redact", no_argument, NULL, 'R'},
	{NULL, 0, NULL, 0},
};

void exit_for_usage(void)
{
	fputs("Try `diag-analyze --help`.\n", stderr);
	exit(EXIT_USAGE);
}

static const char *name_of(int letter)
{
	const struct option *option = long_options;
	while (option->name && option->val != letter)
		option++;
	return option->name;
}

/* `choices` is like "text|json|csv". */
static int choice(int letter, const char *given, const char *choices)
{
	const char *next = choices;
	for (int index = 0; *next; index++) {
		size_t length = strcspn(next, "|");
		if (strlen(given) == length && strncasecmp(given, next, length) == 0)
			return index;
		next += length + (next[length] == '|');
	}
	print_message("--%s %s: expected %s", name_of(letter), given, choices);
	exit_for_usage();
}

static uint32_t positive_number(int letter)
{
	char *end;
	long long number = strtoll(optarg, &end, 10);
	if (*end || number < 1) {
		print_message("--%s %s: expected a number from 1", name_of(letter), optarg);
		exit_for_usage();
	}
	return number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
}

static void apply(struct options *options, int letter)
{
	struct view *view = &options->view;
	switch (letter) {
	case 'F':
		options->format = optarg;
		break;
	case 's':
		view->selection.patterns = optarg;
		break;
	case 'l':
		view->selection.levels = positive_number(letter);
		break;
	case 'f':
		view->flat = true;
		break;
	case 'b':
		view->grouping =
			GROUP_BY_THREAD + choice(letter, optarg, "thread|process|handle|site");
		break;
	case 't':
		view->top = positive_number(letter);
		break;
	case 'a':
		view->shows_all = true;
		break;
	case 'd':
		view->target = choice(letter, optarg, "native|diag|rocm");
		break;
	case 'R':
		view->redacts = true;
		break;
	case 'o':
		options->output = optarg;
		break;
	case 'h':
		fputs(options->command && options->command->usage ? options->command->usage : usage,
		      stdout);
		exit(EXIT_SUCCESS);
	case 'V':
		printf("diag-analyze %s (trace format %d)\n", DIAGTRACE_VERSION, TRACE_VERSION);
		exit(EXIT_SUCCESS);
	default:
		exit_for_usage();
	}
}

static const struct command *command_named(const char *name)
{
	for (size_t i = 0; i < COUNT(commands); i++)
		if (strcmp(commands[i].name, name) == 0)
			return &commands[i];
	for (size_t i = 0; i < sizeof executed_commands / sizeof(void *); i++)
		if (strcmp(executed_commands[i]->name, name) == 0)
			return executed_commands[i];
	return NULL;
}

/* Only once the command is known, so that they spoil no other command's abbreviations. */
static void add_own_options(struct option *end, const struct command *command)
{
	for (int i = 0; i < MOST_OWN_OPTIONS && command->own_options[i].name; i++) {
		end[i] = command->own_options[i];
		end[i].val = FIRST_OWN_OPTION + i;
	}
}

const char *own_option(const struct options *options, const char *name)
{
	const struct option *own = options->command->own_options;
	for (int i = 0; i < MOST_OWN_OPTIONS && own[i].name; i++)
		if (strcmp(own[i].name, name) == 0)
			return options->own_values[i];
	return NULL;
}

static bool is_mistyped_command(const char *word)
{
	return !strpbrk(word, "./") && strcmp(word, "-") != 0 && access(word, F_OK) != 0;
}

/* Options may come anywhere, except that those after a program's name are the program's. Operands
 * are gathered at the start of argv, in the places that have already been read. */
void options_parse(struct options *options, int argc, char **argv)
{
	const int operand = 1;
	char given[COUNT(long_options)] = "";
	struct option accepted[COUNT(long_options) + MOST_OWN_OPTIONS] = {0};
	memcpy(accepted, long_options, sizeof long_options);
	*options = (struct options){.view.selection.levels = UINT32_MAX, .operands = argv + 1};
	argv[0] = program_invocation_short_name;

	for (int letter; (letter = getopt_long(argc, argv, "-ho:", accepted, NULL)) != -1;) {
		if (letter >= FIRST_OWN_OPTION) {
			const struct option *own =
				&accepted[COUNT(long_options) - 1 + letter - FIRST_OWN_OPTION];
			options->own_values[letter - FIRST_OWN_OPTION] = own->has_arg ? optarg : "";
		} else if (letter != operand) {
			apply(options, letter);
			if (!strchr(given, letter))
				given[strlen(given)] = (char)letter;
		} else if (!options->command && !options->operand_count && command_named(optarg)) {
			options->command = command_named(optarg);
			add_own_options(&accepted[COUNT(long_options) - 1], options->command);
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
	const struct command *command = options->command ? options->command : &commands[0];
	options->command = command;
	if (options->format)
		options->view.format =
			choice('F', options->format,
			       command->formats ? command->formats : "text|json|csv");
	for (const char *letter = given; *letter; letter++) {
		if (!strchr(COMMON_OPTIONS, *letter) && !strchr(command->options, *letter)) {
			print_message("%s does not take --%s", command->name, name_of(*letter));
			exit_for_usage();
		}
	}
	if (command->runs_program && options->operand_count == 0) {
		print_message("%s needs a program: diag-analyze %s -- PROGRAM", command->name,
			      command->name);
		exit_for_usage();
	}
}
