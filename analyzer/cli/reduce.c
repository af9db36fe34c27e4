#include "cli/output.h"
#include "common/allocate.h"
#include "common/intern.h"
#include "common/launcher.h"
#include "common/trace_encoding.h"
#include "export/reduced.h"
#include "input/notice.h"
#include "input/run_files.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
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

static char *shard_name(const char *pattern, int32_t rank)
{
	const char *place = strstr(pattern, "%r");
	if (place)
		return format_text("%.*s%" PRId32 "%s", (int)(place - pattern), pattern, rank,
				   place + 2);
	size_t length = strlen(pattern);
	size_t stem =
		length >= 4 && strcmp(pattern + length - 4, ".bin") == 0 ? length - 4 : length;
	return format_text("%.*s.r%" PRId32 "%s", (int)stem, pattern, rank, pattern + stem);
}

/* The file itself need not exist yet. */
static uint64_t path_key(const char *path)
{
	char *copy = checked(strdup(path));
	char *folder = realpath(dirname(copy), NULL);
	const char *slash = strrchr(path, '/');
	char *full = format_text("%s/%s", folder ? folder : "", slash ? slash + 1 : path);
	uint64_t key = hash_word(0, (uintptr_t)intern_text(full));
	free(full);
	free(folder);
	free(copy);
	return key;
}

static int by_name(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

/* The other ranks are writing their results meanwhile, perhaps into a folder that is an input. All
 * must see the same list, so those are left out of it. */
static void add_folder(char ***paths, size_t *count, const char *folder,
		       const struct hash_table *results)
{
	struct trace_list run = newest_run_in(folder);
	size_t first = *count;
	for (size_t i = 0; i < run.count; i++) {
		const char *path = run.files[i].path;
		if (!(run.files[i].header.flags & TRACE_REDUCED) ||
		    !hash_table_find(results, path_key(path), NULL, NULL))
			APPEND(*paths, *count, (char *)intern_text(path));
	}
	if (*count > first)
		qsort(*paths + first, *count - first, sizeof **paths, by_name);
	else
		notice("%s: no trace in this directory", folder);
	trace_list_free(&run);
}

static bool take_share(struct options *options, const struct launched *launched)
{
	const char *pattern = options->output ? options->output : DEFAULT_SHARD_NAME;
	struct hash_table results = {0};
	for (int32_t rank = 0; rank < launched->size; rank++) {
		char *name = shard_name(pattern, rank);
		hash_table_add(&results, path_key(name), options);
		if (rank == launched->rank)
			options->output = intern_text(name);
		free(name);
	}
	char **paths = NULL;
	size_t count = 0;
	for (size_t i = 0; i < options->operand_count; i++) {
		struct stat status;
		if (stat(options->operands[i], &status) == 0 && S_ISDIR(status.st_mode))
			add_folder(&paths, &count, options->operands[i], &results);
		else
			APPEND(paths, count, options->operands[i]);
	}
	hash_table_free(&results, NULL);
	if (!paths)
		return false;
	options->operands = paths;
	options->operand_count = 0;
	for (size_t i = (size_t)launched->rank; i < count; i += (size_t)launched->size)
		paths[options->operand_count++] = paths[i];
	return true;
}

/* It appears whole or not at all, so that no reader and no other rank meets half of it. */
static bool write_file(const char *path, struct inputs *inputs)
{
	struct stat status;
	bool is_replaced = lstat(path, &status) != 0 || S_ISREG(status.st_mode);
	const char *slash = strrchr(path, '/');
	const char *name = slash ? slash + 1 : path;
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
