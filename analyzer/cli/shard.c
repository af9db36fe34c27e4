#include "cli/shard.h"

#include "base/message.h"
#include "cli/trace_pattern.h"
#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/base/intern.h"
#include "common/base/prefix.h"
#include "input/trace/file.h"
#include "input/trace/run_files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct listing {
	struct hash_table results;  /* the output files of all the ranks, by path_key */
	struct trace_list inputs;   /* only the paths are used, and they are interned */
	struct trace_list left_out; /* reduced traces that are outputs of some rank */
};

static char *result_name(const char *pattern, int32_t rank)
{
	if (!strstr(pattern, "%r")) {
		const char *end = strrchr(pattern, '.');
		end = end && strcmp(end, ".bin") == 0 ? end : pattern + strlen(pattern);
		return format_text("%.*s.r%" PRId32 "%s", (int)(end - pattern), pattern, rank, end);
	}
	struct memstream name;
	FILE *out = memstream_open(&name);
	while (*pattern)
		skip_prefix(&pattern, "%r") ? fprintf(out, "%" PRId32, rank)
					    : fputc(*pattern++, out);
	return memstream_close(&name);
}

/* The file itself need not exist yet. */
static uint64_t path_key(const char *path)
{
	char *full = realpath(path, NULL);
	full = full ? full : with_real_folder(path);
	uint64_t key = text_key(full);
	free(full);
	return key;
}

static bool is_result(const struct listing *listing, const char *path)
{
	return hash_table_find(&listing->results, path_key(path), NULL, NULL) != NULL;
}

static int by_path(const void *left, const void *right)
{
	const struct listed_trace *a = left;
	const struct listed_trace *b = right;
	return strcmp(a->path, b->path);
}

/* Other ranks may already be writing their outputs into this folder. Every rank must get the same
 * list of inputs, so those outputs are left out of it. */
static void add_folder(struct listing *listing, const char *folder)
{
	struct trace_list run = newest_run_in(folder);
	if (run.count > 0)
		qsort(run.files, run.count, sizeof *run.files, by_path);
	else
		print_message("%s: no trace in this directory", folder);
	for (size_t i = 0; i < run.count; i++) {
		struct listed_trace file = run.files[i];
		bool is_left_out =
			(file.header.flags & TRACE_REDUCED) && is_result(listing, file.path);
		struct trace_list *list = is_left_out ? &listing->left_out : &listing->inputs;
		file.path = (char *)intern_text(file.path);
		APPEND(list->files, list->count, file);
	}
	trace_list_free(&run);
}

static void add_operand(struct listing *listing, const char *path)
{
	struct stat status;
	if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
		add_folder(listing, path);
	else
		APPEND(listing->inputs.files, listing->inputs.count,
		       (struct listed_trace){.path = (char *)intern_text(path)});
}

static uint64_t process_key(const struct trace_header *header)
{
	return hash_word(hash_word(hash_word(0, header->start_unix_ns), header->pid), header->rank);
}

static bool note_process(void *processes, const struct trace_header *header)
{
	hash_table_add_first(processes, process_key(header), processes);
	return true;
}

static bool is_noted(void *processes, const struct trace_header *header)
{
	return hash_table_find(processes, process_key(header), NULL, NULL) != NULL;
}

/* Finds an existing output that holds a process which is in none of the inputs. It may be the only
 * remaining record of that process, so it must not be overwritten. */
static const char *result_of_other_inputs(const struct listing *listing)
{
	struct hash_table processes = {0};
	for (size_t i = 0; i < listing->inputs.count && listing->left_out.count > 0; i++)
		trace_peek_each(listing->inputs.files[i].path, note_process, &processes);
	const char *path = NULL;
	for (size_t i = 0; i < listing->left_out.count && !path; i++)
		if (!trace_peek_each(listing->left_out.files[i].path, is_noted, &processes))
			path = listing->left_out.files[i].path;
	hash_table_free(&processes, NULL);
	return path;
}

/* Each rank checks all the outputs against all the inputs. If it checked only its own share, it
 * could overwrite another rank's input. */
static bool results_spare_inputs(const struct listing *listing)
{
	const char *at_risk = result_of_other_inputs(listing);
	for (size_t i = 0; i < listing->inputs.count && !at_risk; i++)
		if (is_result(listing, listing->inputs.files[i].path))
			at_risk = listing->inputs.files[i].path;
	if (at_risk)
		print_message("%s is an input; not writing over it. Give the results another name "
			      "with -o",
			      at_risk);
	return !at_risk;
}

bool take_share(struct options *options, const struct launched *launched)
{
	const char *pattern = options->output;
	struct listing listing = {0};
	for (int32_t rank = 0; rank < launched->size; rank++) {
		char *name = result_name(pattern, rank);
		hash_table_add(&listing.results, path_key(name), options);
		if (rank == launched->rank)
			options->output = intern_text(name);
		free(name);
	}
	for (size_t i = 0; i < options->operand_count; i++)
		add_operand(&listing, options->operands[i]);
	bool is_safe = results_spare_inputs(&listing);

	options->operands = NULL;
	options->operand_count = 0;
	for (size_t i = 0; i < listing.inputs.count; i++)
		if (i % launched->size == (size_t)launched->rank)
			APPEND(options->operands, options->operand_count,
			       listing.inputs.files[i].path);
	hash_table_free(&listing.results, NULL);
	free(listing.left_out.files);
	free(listing.inputs.files);
	return is_safe && listing.inputs.count > 0;
}
