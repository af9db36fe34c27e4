#include "input/trace/run_files.h"

#include "base/message.h"
#include "common/base/allocate.h"
#include "common/base/memstream.h"
#include "common/base/safe_text.h"
#include "common/format/trace_identity.h"
#include "input/trace/file.h"

#include <ctype.h>
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_NAME "trace.bin"
#define NS_PER_S 1000000000U
#define YEAR_S ((uint64_t)366 * 24 * 3600)

char *literal_glob(const char *text)
{
	char *pattern = allocate(2 * strlen(text) + 1);
	for (char *end = pattern; *text; text++) {
		if (strchr("*?[\\", *text))
			*end++ = '\\';
		*end++ = *text;
	}
	return pattern;
}

void trace_list_add(struct trace_list *list, const char *pattern)
{
	glob_t matches;
	if (glob(pattern, 0, NULL, &matches) != 0)
		return;
	for (size_t i = 0; i < matches.gl_pathc; i++) {
		struct listed_trace file = {.path = checked(strdup(matches.gl_pathv[i]))};
		if (trace_peek(file.path, &file.header))
			APPEND(list->files, list->count, file);
		else
			APPEND(list->others, list->other_count, file.path);
	}
	globfree(&matches);
}

static struct trace_list list_traces(const char *prefix, const char *pattern)
{
	struct trace_list list = {0};
	char *literal = literal_glob(prefix);
	char *whole = format_text("%s%s", literal, pattern);
	trace_list_add(&list, whole);
	free(whole);
	free(literal);
	return list;
}

/* A union-find node. The files of one run end up with the same leader. */
struct joined_file {
	const struct trace_header *header;
	struct joined_file *leader;
	bool is_wanted;
};

static struct joined_file *leader_of(struct joined_file *file)
{
	while (file->leader != file)
		file = file->leader = file->leader->leader;
	return file;
}

static uint64_t run_key(const struct trace_header *header)
{
	return hash_bytes(0, header->run, strnlen(header->run, sizeof header->run));
}

static void join(struct hash_table *first_with, uint64_t key, struct joined_file *file)
{
	struct joined_file *first = hash_table_find(first_with, key, NULL, NULL);
	if (first)
		leader_of(file)->leader = leader_of(first);
	else
		hash_table_add(first_with, key, file);
}

static int newest_first(const void *left, const void *right)
{
	uint64_t a = (*(struct joined_file *const *)left)->header->start_unix_ns;
	uint64_t b = (*(struct joined_file *const *)right)->header->start_unix_ns;
	return (a < b) - (a > b);
}

bool trace_rank_may_repeat(const struct trace_header *header)
{
	return trace_job_may_repeat(header->job) || (header->job && (header->flags & TRACE_SPAN));
}

/* A span, as from attach, is not joined with the job's whole traces, which may hold its calls. */
static uint64_t job_key(const struct trace_header *header)
{
	return hash_word(hash_word(0, header->job), header->flags & TRACE_SPAN);
}

/* Of two runs that have the same job id and the same rank, only the later is joined with the job's
 * other ranks. Gives the set of earlier runs, keyed by run and job. */
static struct hash_table find_superseded(struct joined_file *files, size_t count)
{
	struct joined_file **in_order = NULL;
	size_t doubtful = 0;
	for (size_t i = 0; i < count; i++)
		if (trace_rank_may_repeat(files[i].header))
			APPEND(in_order, doubtful, &files[i]);
	if (doubtful > 1)
		qsort(in_order, doubtful, sizeof(struct joined_file *), newest_first);

	struct hash_table holders = {0};
	struct hash_table superseded = {0};
	for (size_t i = 0; i < doubtful; i++) {
		const struct trace_header *header = in_order[i]->header;
		uint64_t rank = hash_word(job_key(header), (uint64_t)header->rank);
		uint64_t run = hash_word(run_key(header), header->job);
		const struct joined_file *holder = hash_table_find(&holders, rank, NULL, NULL);
		if (!holder)
			hash_table_add(&holders, rank, in_order[i]);
		else if (run_key(holder->header) != run_key(header))
			hash_table_add_first(&superseded, run, in_order[i]);
	}
	hash_table_free(&holders, NULL);
	free(in_order);
	return superseded;
}

/* Two files are of one run if they share a run id or a job id, directly or through other files. */
static void join_runs(struct joined_file *files, size_t count)
{
	struct hash_table superseded = find_superseded(files, count);
	struct hash_table runs = {0};
	struct hash_table jobs = {0};
	for (size_t i = 0; i < count; i++) {
		const struct trace_header *header = files[i].header;
		join(&runs, run_key(header), &files[i]);
		if (header->job != 0 &&
		    !hash_table_find(&superseded, hash_word(run_key(header), header->job), NULL,
				     NULL))
			join(&jobs, job_key(header), &files[i]);
	}
	hash_table_free(&jobs, NULL);
	hash_table_free(&runs, NULL);
	hash_table_free(&superseded, NULL);
}

/* Keeps the whole traces of `job` too, unless that is 0. */
static size_t keep_run(struct trace_list *list, const char *run, uint64_t job)
{
	size_t count = list->count;
	if (count == 0)
		return 0;
	struct joined_file *files = allocate(count * sizeof *files);
	for (size_t i = 0; i < count; i++)
		files[i] =
			(struct joined_file){.header = &list->files[i].header, .leader = &files[i]};
	join_runs(files, count);
	for (size_t i = 0; i < count; i++)
		if (trace_is_of_run(files[i].header, run,
				    files[i].header->flags & TRACE_SPAN ? 0 : job))
			leader_of(&files[i])->is_wanted = true;

	list->count = 0;
	for (size_t i = 0; i < count; i++) {
		if (leader_of(&files[i])->is_wanted)
			list->files[list->count++] = list->files[i];
		else
			free(list->files[i].path);
	}
	free(files);
	return count - list->count;
}

size_t trace_list_keep_run(struct trace_list *list, const char *run)
{
	return keep_run(list, run, 0);
}

static size_t keep_run_of(struct trace_list *list, const struct trace_header *header)
{
	return keep_run(list, header->run, trace_rank_may_repeat(header) ? 0 : header->job);
}

void trace_list_free(struct trace_list *list)
{
	while (list->count > 0)
		free(list->files[--list->count].path);
	while (list->other_count > 0)
		free(list->others[--list->other_count]);
	free(list->files);
	free(list->others);
	*list = (struct trace_list){0};
}

/* A header has no checksum, and a damaged start time would probably look like the newest run's. */
static bool is_plausible(const struct trace_header *header)
{
	return header->version > 0 && header->version <= UINT16_MAX && header->header_size > 0 &&
	       header->header_size % TRACE_BLOCK_SIZE == 0 && header->rank >= TRACE_NO_RANK &&
	       header->start_unix_ns / NS_PER_S < (uint64_t)time(NULL) + YEAR_S;
}

/* If no header is plausible, all stay, and opening them tells what is wrong. */
static void drop_damaged(struct trace_list *list)
{
	size_t kept = 0;
	for (size_t i = 0; i < list->count; i++)
		kept += is_plausible(&list->files[i].header);
	if (kept == 0)
		return;
	kept = 0;
	for (size_t i = 0; i < list->count; i++) {
		if (is_plausible(&list->files[i].header)) {
			list->files[kept++] = list->files[i];
			continue;
		}
		print_message("%s: its header is damaged; leaving it out", list->files[i].path);
		free(list->files[i].path);
		list->unreadable_count++;
	}
	list->count = kept;
}

/* Hashes a name without its digits and dots, so that all the files of a run have the same key. */
static uint64_t name_key(const char *path)
{
	uint64_t key = 0;
	for (; *path; path++)
		if (!isdigit((unsigned char)*path) && *path != '.')
			key = hash_word(key, (unsigned char)*path);
	return key;
}

static void name_unreadable(struct trace_list *run)
{
	struct hash_table names = {0};
	for (size_t i = 0; i < run->count; i++)
		hash_table_add_first(&names, name_key(run->files[i].path), &run->files[i]);
	for (size_t i = 0; i < run->other_count; i++) {
		if (!hash_table_find(&names, name_key(run->others[i]), NULL, NULL))
			continue;
		print_message("%s: named like the run's traces, but empty, damaged or unreadable; "
			      "leaving it out",
			      run->others[i]);
		run->unreadable_count++;
	}
	hash_table_free(&names, NULL);
}

static struct trace_header newest_of(const struct trace_list *list)
{
	struct trace_header newest = {0};
	for (size_t i = 0; i < list->count; i++) {
		const struct trace_header *header = &list->files[i].header;
		if (!is_plausible(&newest) ||
		    (is_plausible(header) && header->start_unix_ns >= newest.start_unix_ns))
			newest = *header;
	}
	return newest;
}

struct trace_list newest_run_in(const char *directory)
{
	struct trace_list list =
		list_traces(directory, directory[strlen(directory) - 1] == '/' ? "*" : "/*");
	drop_damaged(&list);
	struct trace_header newest = newest_of(&list);
	size_t dropped = keep_run_of(&list, &newest);
	if (dropped > 0)
		print_message("%s: reading the newest run (%zu trace%s), and leaving out %zu from "
			      "earlier "
			      "runs",
			      directory, list.count, list.count == 1 ? "" : "s", dropped);
	name_unreadable(&list);
	return list;
}

char *default_input(void)
{
	struct trace_list list = list_traces("trace", ".[0-9]*.bin");
	if (list.count > 0)
		trace_list_add(&list, DEFAULT_NAME);
	struct trace_header newest = newest_of(&list);
	keep_run_of(&list, &newest);
	const struct listed_trace *first = NULL;
	bool has_default = false;
	for (const struct listed_trace *file = list.files; file < list.files + list.count; file++) {
		has_default |= strcmp(file->path, DEFAULT_NAME) == 0;
		if (!first || file->header.start_unix_ns < first->header.start_unix_ns)
			first = file;
	}
	bool is_displaced = first && !has_default && access(DEFAULT_NAME, F_OK) == 0;
	char *path = checked(strdup(is_displaced ? first->path : DEFAULT_NAME));
	if (is_displaced)
		print_message("reading %s, since " DEFAULT_NAME " is not of the newest run", path);
	trace_list_free(&list);
	return path;
}

/* A directory stands for its newest run; any other run has to be spelled out. */
static char *command_for(const char *directory, const struct trace_list *run, bool is_newest)
{
	struct memstream command;
	FILE *out = memstream_open(&command);
	fputs("diag-analyze", out);
	for (size_t i = 0; i < (is_newest ? 1 : run->count); i++) {
		fputc(' ', out);
		print_shell_word(out, is_newest ? directory : run->files[i].path);
	}
	return memstream_close(&command);
}

void point_to_rest_of_run(const char *path, const struct trace_header *header)
{
	char *copy = checked(strdup(path));
	const char *directory = dirname(copy);
	struct trace_list list = list_traces(directory, "/*");
	struct trace_header newest = newest_of(&list);
	keep_run_of(&list, header);

	size_t others = 0;
	bool is_newest = false;
	for (size_t i = 0; i < list.count; i++) {
		const struct trace_header *other = &list.files[i].header;
		others +=
			other->pid != header->pid || other->start_unix_ns != header->start_unix_ns;
		is_newest |= run_key(other) == run_key(&newest);
	}
	if (others > 0) {
		char *command = command_for(directory, &list, is_newest);
		print_message(
			"%s: %zu more trace%s of the same run %s beside it; to read them all: %s",
			path, others, others == 1 ? "" : "s", others == 1 ? "lies" : "lie",
			command);
		free(command);
	}
	trace_list_free(&list);
	free(copy);
}

bool point_to_ranks(const char *path)
{
	char *copy = checked(strdup(path));
	char *extension = strrchr(copy, '.');
	if (extension && strcmp(extension, ".bin") == 0)
		*extension = '\0';
	struct trace_list ranks = list_traces(copy, ".r[0-9]*");
	bool found = ranks.count > 0;
	if (found) {
		char *command = command_for(dirname(copy), &ranks, true);
		print_message(
			"each rank of a parallel job writes its own trace; to read them all: %s",
			command);
		free(command);
	}
	trace_list_free(&ranks);
	free(copy);
	return found;
}
