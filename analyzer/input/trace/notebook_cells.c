#include "input/trace/notebook_cells.h"

#include "base/redaction.h"
#include "common/base/allocate.h"
#include "common/base/file_time.h"
#include "common/base/intern.h"
#include "common/format/trace_format.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The folder may have come from someone else. Taking only a plain file with a cell's name keeps a
 * link there from showing some other file of the reader's. */
static void use_cell_in(const char *folder, struct source_file *file)
{
	DIR *entries = opendir(folder);
	if (!entries)
		return;
	for (const struct dirent *entry; (entry = readdir(entries));) {
		char *path = format_text("%s/%s", folder, entry->d_name);
		struct stat status;
		if (fnmatch("In\\[*]", entry->d_name, 0) == 0 && lstat(path, &status) == 0 &&
		    S_ISREG(status.st_mode)) {
			file->path = intern_text(path);
			file->size = (uint64_t)status.st_size;
			file->modified_ns = modified_ns_of(&status);
		}
		free(path);
	}
	closedir(entries);
}

static uint64_t leading_newlines(const char *path)
{
	FILE *text = fopen(path, "re");
	if (!text)
		return 0;
	uint64_t count = 0;
	while (getc(text) == '\n')
		count++;
	fclose(text);
	return count;
}

uint64_t use_saved_cell(const char *trace_path, struct source_file *file)
{
	if (!trace_path || !file->path || file->language != SOURCE_PYTHON)
		return 0;
	const char *recorded = file->path;
	char *given = format_text("%.*scells/%s", (int)(basename(trace_path) - trace_path),
				  trace_path, basename(file->path));
	char *folder = realpath(given, NULL);
	if (folder)
		use_cell_in(folder, file);
	free(folder);
	free(given);
	return file->path == recorded ? 0 : leading_newlines(file->path);
}

void use_cell_of_function(const char *trace_path, const char *function, struct source_line *source)
{
	if (!source->file->path || strcmp(source->file->path, "<dynamic-code>") != 0)
		return;
	struct source_file file = {function, .language = SOURCE_PYTHON};
	uint64_t blank_lines = use_saved_cell(trace_path, &file);
	if (file.path == function)
		return;
	file.path = redacted_path(file.path);
	source->file = intern(&file, sizeof file);
	source->line += source->line ? blank_lines : 0;
}
