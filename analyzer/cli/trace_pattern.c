#include "cli/trace_pattern.h"

#include "common/base/allocate.h"
#include "common/base/memstream.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void print_literal_pattern(FILE *out, const char *text)
{
	for (; *text; text++)
		*text == '%' ? fputs("%%", out) : fputc(*text, out);
}

/* Expands each %q{NAME} whose value has a slash. Such a value may make the path absolute, and the
 * wildcard with which we later search for the traces would not match it. */
static char *with_folders_expanded(const char *pattern)
{
	struct memstream expanded;
	FILE *out = memstream_open(&expanded);
	while (*pattern) {
		const char *end = strncmp(pattern, "%q{", 3) == 0 ? strchr(pattern, '}') : NULL;
		char *name = end ? checked(strndup(pattern + 3, end - pattern - 3)) : NULL;
		const char *value = name ? getenv(name) : NULL;
		free(name);
		if (value && strchr(value, '/')) {
			print_literal_pattern(out, value);
			pattern = end + 1;
		} else {
			size_t length = pattern[0] == '%' && pattern[1] ? 2 : 1;
			fwrite(pattern, 1, length, out);
			pattern += length;
		}
	}
	return memstream_close(&expanded);
}

static char *pattern_in(const char *folder, const char *pattern)
{
	struct memstream joined;
	FILE *out = memstream_open(&joined);
	print_literal_pattern(out, folder);
	fprintf(out, "/%s", pattern);
	return memstream_close(&joined);
}

char *output_pattern(const char *trace_folder)
{
	const char *setting = getenv("DIAGTRACE_OUTPUT");
	char *pattern =
		trace_folder ? pattern_in(trace_folder, "trace.bin")
			     : with_folders_expanded(setting && *setting ? setting : "trace.bin");
	char *folder = pattern[0] == '/' ? NULL : get_current_dir_name();
	if (!folder)
		return pattern;
	char *absolute = pattern_in(folder, pattern);
	free(folder);
	free(pattern);
	return absolute;
}

char *with_real_folder(const char *path)
{
	char *given = format_text("%.*s.", (int)(basename(path) - path), path);
	char *folder = realpath(given, NULL);
	char *full = format_text("%s/%s", folder ? folder : given, basename(path));
	free(folder);
	free(given);
	return full;
}

bool is_path_of_trace(const char *path)
{
	char *pattern = output_pattern(NULL);
	char *trace = with_real_folder(pattern);
	char *other = with_real_folder(path);
	bool is_same = strcmp(trace, other) == 0;
	free(other);
	free(trace);
	free(pattern);
	return is_same;
}

/* The pattern with a wildcard for each placeholder, and without its extension. */
static char *glob_for(const char *pattern)
{
	char *glob = literal_glob(pattern);
	char *end = glob;
	for (const char *c = glob; *c; c++) {
		bool is_placeholder = c[0] == '%' && c[1] && *++c != '%';
		if (is_placeholder && *c == 'q' && strchr(c, '}'))
			c = strchr(c, '}');
		*end++ = (char)(is_placeholder ? '*' : *c);
	}
	*end = '\0';
	char *extension = strrchr(glob, '.');
	if (extension && strcmp(extension, ".bin") == 0)
		*extension = '\0';
	return glob;
}

static void list_traces(const char *pattern, struct trace_list *traces)
{
	char *stem = glob_for(pattern);
	char *files = format_text("%s*", stem);
	char *in_folder = format_text("%s*/trace*.bin", stem);
	trace_list_add(traces, files);
	if (stem[strlen(stem) - 1] != '/')
		trace_list_add(traces, in_folder);
	free(in_folder);
	free(files);
	free(stem);
}

void find_traces(const char *pattern, const char *run, struct trace_list *traces)
{
	list_traces(pattern, traces);
	trace_list_keep_run(traces, run);
}

void find_traces_of_process(const char *pattern, uint32_t pid, uint64_t earliest_unix_ns,
			    struct trace_list *traces)
{
	list_traces(pattern, traces);
	size_t kept = 0;
	char run[sizeof traces->files->header.run + 1] = "";
	for (size_t i = 0; i < traces->count && !*run; i++) {
		const struct trace_header *header = &traces->files[i].header;
		if (header->pid == pid && header->start_unix_ns >= earliest_unix_ns)
			memcpy(run, header->run, sizeof header->run);
	}
	/* Other ranks of its job may have been attached to as well, but those are other runs. */
	for (size_t i = 0; i < traces->count; i++) {
		struct listed_trace file = traces->files[i];
		if (!*run || strncmp(file.header.run, run, sizeof file.header.run) != 0) {
			free(file.path);
			continue;
		}
		size_t place = file.header.pid == pid ? 0 : kept;
		traces->files[kept++] = traces->files[place];
		traces->files[place] = file;
	}
	traces->count = kept;
}

int create_trace(const char *pattern, pid_t pid, char **path)
{
	if (strchr(pattern, '%'))
		return -1;
	struct stat status;
	bool is_folder = stat(pattern, &status) == 0 && S_ISDIR(status.st_mode);
	char *usual = format_text("%s%s", pattern, is_folder ? "/trace.bin" : "");
	const char *extension = strrchr(usual, '.');
	extension = extension && strcmp(extension, ".bin") == 0 ? extension : strchr(usual, '\0');
	*path = lstat(usual, &status) == 0 ? format_text("%.*s.%d%s", (int)(extension - usual),
							 usual, (int)pid, extension)
					   : checked(strdup(usual));
	free(usual);
	int descriptor = open(*path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (descriptor < 0)
		free(*path);
	return descriptor;
}
