#include "input/run_files.h"

#include "common/allocate.h"
#include "common/safe_text.h"
#include "common/trace_identity.h"
#include "input/notice.h"
#include "input/trace_file.h"

#include <glob.h>
#include <libgen.h>
#include <stdlib.h>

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
		struct listed_trace file;
		if (!trace_peek(matches.gl_pathv[i], &file.header))
			continue;
		file.path = checked(strdup(matches.gl_pathv[i]));
		APPEND(list->files, list->count, file);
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

static size_t gather(struct trace_list *list, size_t kept, const char *run, uint64_t job)
{
	for (size_t i = kept; i < list->count; i++) {
		if (!trace_is_of_run(&list->files[i].header, run, job))
			continue;
		struct listed_trace file = list->files[i];
		list->files[i] = list->files[kept];
		list->files[kept++] = file;
	}
	return kept;
}

/* A run reaches other processes through the job of any of its ranks, and theirs in turn. */
size_t trace_list_keep_run(struct trace_list *list, const char *run, uint64_t job)
{
	size_t kept = gather(list, 0, run, job);
	for (size_t i = 0; i < kept; i++)
		kept = gather(list, kept, list->files[i].header.run, list->files[i].header.job);
	size_t dropped = list->count - kept;
	while (list->count > kept)
		free(list->files[--list->count].path);
	return dropped;
}

void trace_list_free(struct trace_list *list)
{
	while (list->count > 0)
		free(list->files[--list->count].path);
	free(list->files);
	list->files = NULL;
}

static struct trace_header newest_of(const struct trace_list *list)
{
	struct trace_header newest = {0};
	for (size_t i = 0; i < list->count; i++)
		if (list->files[i].header.start_unix_ns >= newest.start_unix_ns)
			newest = list->files[i].header;
	return newest;
}

struct trace_list newest_run_in(const char *directory)
{
	struct trace_list list =
		list_traces(directory, directory[strlen(directory) - 1] == '/' ? "*" : "/*");
	struct trace_header newest = newest_of(&list);
	size_t dropped = trace_list_keep_run(&list, newest.run, newest.job);
	if (dropped > 0)
		notice("%s: reading the newest run (%zu trace%s), and leaving out %zu from earlier "
		       "runs",
		       directory, list.count, list.count == 1 ? "" : "s", dropped);
	return list;
}

/* A directory stands for its newest run; any other run has to be spelled out. */
static char *command_for(const char *directory, const struct trace_list *run, bool is_newest)
{
	char *text;
	size_t length;
	FILE *out = checked(open_memstream(&text, &length));
	fputs("diag-analyze", out);
	for (size_t i = 0; i < (is_newest ? 1 : run->count); i++) {
		fputc(' ', out);
		print_shell_word(out, is_newest ? directory : run->files[i].path);
	}
	fclose(out);
	return text;
}

void point_to_rest_of_run(const char *path, const struct trace_header *header)
{
	char *copy = checked(strdup(path));
	const char *directory = dirname(copy);
	struct trace_list list = list_traces(directory, "/*");
	struct trace_header newest = newest_of(&list);
	trace_list_keep_run(&list, header->run, header->job);

	size_t others = 0;
	bool is_newest = false;
	for (size_t i = 0; i < list.count; i++) {
		const struct trace_header *other = &list.files[i].header;
		others +=
			other->pid != header->pid || other->start_unix_ns != header->start_unix_ns;
		is_newest |= trace_is_of_run(other, newest.run, newest.job);
	}
	if (others > 0) {
		char *command = command_for(directory, &list, is_newest);
		notice("%s: %zu more trace%s of the same run %s beside it; to read them all: %s",
		       path, others, others == 1 ? "" : "s", others == 1 ? "lies" : "lie", command);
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
		notice("each rank of a parallel job writes its own trace; to read them all: %s",
		       command);
		free(command);
	}
	trace_list_free(&ranks);
	free(copy);
	return found;
}
