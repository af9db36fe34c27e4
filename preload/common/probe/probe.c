#include "common/probe/probe.h"

#include "common/base/prefix.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char last_path[PATH_MAX];
static char parts[FACT_MAX_LENGTH];
static size_t parts_length;

void fact_bytes(const struct probe *probe, const char *key, enum fact_kind kind, const char *value,
		size_t length)
{
	length = length < FACT_MAX_LENGTH ? length : FACT_MAX_LENGTH;
	probe->sink(probe->context, &(struct fact){probe->section, key, kind, value, length});
}

void fact_text(const struct probe *probe, const char *key, const char *text)
{
	fact_bytes(probe, key, FACT_TEXT, text, strlen(text));
}

void fact_line(const struct probe *probe, const char *key, const char *start)
{
	fact_bytes(probe, key, FACT_TEXT, start, strcspn(start, "\"\n"));
}

void fact_number(const struct probe *probe, const char *key, uint64_t number)
{
	char digits[24];
	fact_bytes(probe, key, FACT_NUMBER, digits,
		   snprintf(digits, sizeof digits, "%" PRIu64, number));
}

void fact_failure(const struct probe *probe, const char *key, const char *why, ...)
{
	static char text[512];

	va_list arguments;
	va_start(arguments, why);
	vsnprintf(text, sizeof text, why, arguments);
	va_end(arguments);
	fact_bytes(probe, key, FACT_FAILURE, text, strlen(text));
}

/* strerror would allocate to load the translations of the program's locale. */
void fact_errno(const struct probe *probe, const char *key, const char *source)
{
	if (errno == ENOENT)
		fact_failure(probe, key, "%s: No such file or directory", source);
	else if (errno == EACCES || errno == EPERM)
		fact_failure(probe, key, "%s: Permission denied", source);
	else
		fact_failure(probe, key, "%s: errno %d", source, errno);
}

void fact_unreadable(const struct probe *probe, const char *key)
{
	fact_errno(probe, key, last_path);
}

void fact_labelled(const struct probe *probe, const char *key, const char *text, const char *label)
{
	const char *value = labelled_value(text, label);
	if (value)
		fact_line(probe, key, value);
	else if (text)
		fact_failure(probe, key, "%s has no %s", last_path, label);
	else
		fact_unreadable(probe, key);
}

const char *element_key(const char *list, unsigned index, const char *member)
{
	static char key[64];

	snprintf(key, sizeof key, "%s.%u.%s", list, index, member);
	return key;
}

void parts_add(const char *format, ...)
{
	size_t room = sizeof parts - parts_length;
	va_list arguments;
	va_start(arguments, format);
	int length = vsnprintf(parts + parts_length, room, format, arguments);
	va_end(arguments);
	if (length >= 0 && (size_t)length < room)
		parts_length += (size_t)length + 1;
}

/* As a text, the parts have commas between them. */
void fact_parts(const struct probe *probe, const char *key, enum fact_kind kind)
{
	if (kind == FACT_TEXT && parts_length > 0) {
		parts_length--;
		for (size_t i = 0; i < parts_length; i++)
			if (!parts[i])
				parts[i] = ',';
	}
	fact_bytes(probe, key, kind, parts, parts_length);
	parts_length = 0;
}

/* A variable can lead to a FIFO, which must not hold the program up. */
static int open_formatted(const struct probe *probe, const char *path, va_list arguments)
{
	size_t length = snprintf(last_path, sizeof last_path, "%s", probe->root);
	if (length < sizeof last_path)
		length += vsnprintf(last_path + length, sizeof last_path - length, path, arguments);
	if (length < sizeof last_path)
		return open(last_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	errno = ENAMETOOLONG;
	return -1;
}

int probe_open(const struct probe *probe, const char *path, ...)
{
	va_list arguments;
	va_start(arguments, path);
	int file = open_formatted(probe, path, arguments);
	va_end(arguments);
	return file;
}

/* A page is enough, and the kernel takes long over all of cpuinfo on a large machine. */
char *probe_read(const struct probe *probe, const char *path, ...)
{
	static char page[4096];

	va_list arguments;
	va_start(arguments, path);
	int file = open_formatted(probe, path, arguments);
	va_end(arguments);
	if (file < 0)
		return NULL;
	size_t length = 0;
	ssize_t count;
	while ((count = read(file, page + length, sizeof page - 1 - length)) > 0)
		length += count;
	close(file);
	page[length] = '\0';
	return count < 0 ? NULL : page;
}

const char *labelled_value(const char *text, const char *label)
{
	for (const char *line = text; line; line = line ? line + 1 : NULL) {
		size_t gap = has_prefix(line, label) ? strspn(line + strlen(label), " \t:=\"") : 0;
		if (gap > 0)
			return line + strlen(label) + gap;
		line = strchr(line, '\n');
	}
	return NULL;
}

/* Not getenv, which a program may have replaced with its own. */
const char *probe_variable(const char *name)
{
	size_t length = strlen(name);
	for (char **entry = environ; entry && *entry; entry++)
		if (has_prefix(*entry, name) && (*entry)[length] == '=' && (*entry)[length + 1])
			return *entry + length + 1;
	return NULL;
}
