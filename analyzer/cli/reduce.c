#include "cli/output.h"
#include "cli/shard.h"
#include "common/allocate.h"
#include "export/reduced.h"
#include "input/notice.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_SHARD_NAME "summary.bin"

static const char usage[] =
	"Usage: diag-analyze reduce [-o FILE] [INPUT...]\n"
	"       LAUNCHER diag-analyze reduce --shard [-o FILE] INPUT...\n"
	"\n"
	"Writes one trace that has the inputs' totals by process, thread, call path and shape,\n"
	"and their findings, but not the single calls.\n"
	"\n"
	"  -o, --output FILE   write it there, and not to standard output\n"
	"  --shard             under mpirun, srun or torchrun: take this rank's share of the\n"
	"                      files. FILE (" DEFAULT_SHARD_NAME ") gets the rank in place of %r,\n"
	"                      or else before .bin\n";

/* Other ranks may be making the same ones. A failure shows when the file is opened. */
static void make_folders_for(const char *path)
{
	for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
		char *folder = checked(strndup(path, slash - path));
		mkdir(folder, 0777);
		free(folder);
	}
}

/* It appears whole or not at all, so that no reader and no other rank meets half of it. */
static bool write_file(const char *path, struct inputs *inputs)
{
	struct stat status;
	bool is_replaced = lstat(path, &status) != 0 || S_ISREG(status.st_mode);
	const char *name = basename(path);
	char *draft = format_text("%.*s.%s.%d", (int)(name - path), path, name, getpid());
	FILE *out = fopen(is_replaced ? draft : path, "we");
	bool written = out != NULL;
	if (out) {
		write_reduced(out, inputs);
		written = !ferror(out);
		written &= fclose(out) == 0;
	}
	written = written && (!is_replaced || rename(draft, path) == 0);
	if (!written) {
		notice("cannot write %s: %s", path, strerror(errno));
		unlink(draft);
	}
	free(draft);
	return written;
}

static bool write_results(struct options *options, struct inputs *inputs)
{
	const char *path = options->output;
	if (inputs->log_count > 0) {
		notice("%s is a log; only traces can be reduced", inputs_log(inputs, 0)->path);
		return false;
	}
	if (path && strcmp(path, "-") != 0 && !inputs_include_file(inputs, path))
		return write_file(path, inputs);
	if (!output_open(options, inputs))
		return false;
	write_reduced(options->view.out, inputs);
	return output_close(options);
}

static void check_usage(const struct options *options, bool is_shard)
{
	if (options->format || options->view.selection.patterns)
		notice("reduce writes a whole trace, and takes neither --format nor --select");
	else if (is_shard && launched_as()->size == 0)
		notice("--shard needs a launcher, as in: mpirun diag-analyze reduce --shard "
		       "DIRECTORY");
	else if (is_shard && options->operand_count == 0)
		notice("--shard needs the traces, or their directory");
	else if (!is_shard && !options->output && isatty(STDOUT_FILENO))
		notice("reduce writes a binary trace; name a file for it with -o");
	else
		return;
	exit_for_usage();
}

static int execute(struct options *options)
{
	bool is_shard = own_option(options, "shard");
	check_usage(options, is_shard);
	if (is_shard && !options->output)
		options->output = DEFAULT_SHARD_NAME;
	if (is_shard && !take_share(options, launched_as()))
		return EXIT_USAGE;
	if (is_shard && options->operand_count == 0) {
		notice("rank %" PRId32 " has no file to reduce, and writes none",
		       launched_as()->rank);
		return EXIT_SUCCESS;
	}
	struct inputs inputs = {0};
	bool opened =
		is_shard ? inputs_open_share(&inputs, options->operands, options->operand_count)
			 : open_operands(options, &inputs);
	if (opened && is_shard)
		make_folders_for(options->output);
	bool done = opened && write_results(options, &inputs);
	inputs_close(&inputs);
	return done ? EXIT_SUCCESS : EXIT_USAGE;
}

const struct command reduce_command = {
	.name = "reduce",
	.options = "",
	.needs_input = true,
	.execute = execute,
	.usage = usage,
	.own_options = {{.name = "shard", .has_arg = no_argument}},
};
