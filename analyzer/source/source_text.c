#include "source/source_text.h"

#include "base/redaction.h"
#include "common/base/allocate.h"
#include "common/base/file_time.h"
#include "common/base/hash_table.h"
#include "common/base/intern.h"
#include "source/literals.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LARGEST_FILE ((uint64_t)16 << 20)
#define MOST_BYTES_READ ((uint64_t)64 << 20)
#define LONGEST_LINE 1000

struct read_file {
	const char **lines;
	size_t count;
};

static bool is_unchanged(const struct source_file *file, const struct stat *status)
{
	return S_ISREG(status->st_mode) && (uint64_t)status->st_size == file->size &&
	       modified_ns_of(status) == file->modified_ns;
}

/* Gives NULL unless the file is as it was during the run. The caller frees the text. */
static char *read_unchanged(const struct source_file *file)
{
	static uint64_t bytes_read;

	/* Merely opening a device can have effects, so the file is looked at first. */
	struct stat status;
	if (stat(file->path, &status) != 0 || !is_unchanged(file, &status) ||
	    file->size > LARGEST_FILE || (bytes_read += file->size) > MOST_BYTES_READ)
		return NULL;
	int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (descriptor < 0)
		return NULL;
	char *text = allocate(file->size + 1);
	bool is_whole = read(descriptor, text, file->size) == (ssize_t)file->size &&
			fstat(descriptor, &status) == 0 && is_unchanged(file, &status);
	close(descriptor);
	if (is_whole)
		return text;
	free(text);
	return NULL;
}

/* The whole file is read, since a line may lie inside a string that began far above it. */
static void split_into_lines(struct read_file *lines, const struct source_file *file)
{
	char *text = read_unchanged(file);
	if (!text)
		return;
	/* Python also ends a line at a lone carriage return. */
	for (char *at = text; file->language == SOURCE_PYTHON && (at = strchr(at, '\r')); at++)
		if (at[1] != '\n')
			*at = '\n';
	const char *byte_order_mark = "\xef\xbb\xbf";
	size_t skipped = strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0
				 ? strlen(byte_order_mark)
				 : 0;
	for (char *rest = without_literals(text + skipped, file->language, file->path); rest;)
		APPEND(lines->lines, lines->count, strsep(&rest, "\n"));
	free(text);
}

const char *source_text(const struct source_line *source)
{
	static struct hash_table files;

	const struct source_file *file = source->file;
	if (is_redacting() || !file->path || file->size == 0 ||
	    file->language >= SOURCE_LANGUAGE_COUNT)
		return NULL;
	size_t known = files.count;
	struct read_file *lines =
		hash_table_obtain(&files, hash_word(0, (uintptr_t)file), sizeof *lines);
	if (files.count > known)
		split_into_lines(lines, file);
	if (source->line == 0 || source->line > lines->count)
		return NULL;
	const char *text = lines->lines[source->line - 1];
	text += strspn(text, " \t\f");
	size_t length = strnlen(text, LONGEST_LINE);
	while (length > 0 && strchr(" \t\r", text[length - 1]))
		length--;
	char copy[LONGEST_LINE];
	for (size_t i = 0; i < length; i++)
		copy[i] = (char)(text[i] == '\t' ? ' ' : text[i]);
	return length > 0 ? intern(copy, length) : NULL;
}

char *private_source_text(const struct source_line *source)
{
	char *text = source_text(source) ? read_unchanged(source->file) : NULL;
	char *rest = text;
	for (uint64_t line = 1; rest && line < source->line; line++)
		strsep(&rest, "\n");
	char *line = rest ? checked(strndup(rest, strcspn(rest, "\n"))) : NULL;
	free(text);
	return line;
}
