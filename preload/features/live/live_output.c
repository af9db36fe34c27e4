#include "features/live/live_output.h"

#include "common/base/version.h"
#include "features/live/format_context.h"
#include "runtime/clock.h"
#include "runtime/message.h"
#include "runtime/settings.h"
#include "runtime/standard_error.h"
#include "runtime/storage.h"
#include "writer/size_limit.h"
#include "writer/trace_name.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HEADER "# diagtrace " DIAGTRACE_VERSION " live log\n"

enum {
	PREFIX_TID = 1,
	PREFIX_ELAPSED = 2,
};

static struct destination {
	const char *pattern; /* NULL for stderr */
	bool has_failed;
	bool has_gaps;
	char path[PATH_MAX]; /* empty until the first line */
} destinations[OUTPUT_COUNT];

static unsigned prefixes;
static uint64_t previous_line_ns;
static uint64_t this_line_ns;

static const char *parse_path(const char *value, enum live_output first, enum live_output last)
{
	static char path[PATH_MAX];

	if (!trace_name_expand(value, path, sizeof path))
		return "expected a path with only %p, %h, %r, %% and %q{VAR} for a variable that "
		       "is set; ignoring it";
	for (unsigned i = first; i <= last; i++)
		destinations[i].pattern = value;
	return NULL;
}

const char *live_parse_path(const char *value)
{
	return parse_path(value, OUTPUT_TRACE, OUTPUT_PROFILE);
}

const char *live_parse_trace_path(const char *value)
{
	return parse_path(value, OUTPUT_TRACE, OUTPUT_TRACE);
}

const char *live_parse_bench_path(const char *value)
{
	return parse_path(value, OUTPUT_BENCH, OUTPUT_BENCH);
}

const char *live_parse_profile_path(const char *value)
{
	return parse_path(value, OUTPUT_PROFILE, OUTPUT_PROFILE);
}

const char *live_parse_prefix(const char *value)
{
	static const char *const names[] = {"none", "tid", "elapsed", "both", NULL};

	return settings_parse_flags(value, names, &prefixes)
		       ? NULL
		       : "expected tid, elapsed or both; using no prefix";
}

FILE *live_output_start(void)
{
	static char prefix[64];

	int length = 0;
	if (prefixes & PREFIX_TID)
		length = snprintf(prefix, sizeof prefix, "[tid %ld] ", syscall(SYS_gettid));
	if (prefixes & PREFIX_ELAPSED) {
		this_line_ns = clock_monotonic_ns();
		uint64_t elapsed_ns = previous_line_ns ? this_line_ns - previous_line_ns : 0;
		(void)snprintf(prefix + length, sizeof prefix - length, "[%+9.3f ms] ",
			       (double)elapsed_ns / 1e6);
	}
	return format_context_start_text(prefix);
}

static bool find_path(struct destination *destination)
{
	char expanded[PATH_MAX];
	errno = ENOENT;
	if (!trace_name_expand(destination->pattern, expanded, sizeof expanded))
		return false;
	bool relative = expanded[0] != '/';
	if (relative && !settings.start_directory)
		return false;
	errno = ENAMETOOLONG;
	return snprintf(destination->path, PATH_MAX, "%s%s%s",
			relative ? settings.start_directory : "", relative ? "/" : "",
			expanded) < PATH_MAX;
}

static bool is_empty_file(int descriptor)
{
	struct stat status;
	return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;
}

/* Of the processes that find the file empty, one writes the header while the others wait. */
static bool write_header(int descriptor)
{
	if (!is_empty_file(descriptor))
		return true;
	flock(descriptor, LOCK_EX);
	return !is_empty_file(descriptor) ||
	       write_without_signals(descriptor, HEADER, strlen(HEADER));
}

/* Checks the free space only when the file is about to grow into another block. */
static bool may_grow(int descriptor, size_t length)
{
	struct stat status;
	if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
		return true;
	uint64_t size = (uint64_t)status.st_size;
	return (size > 0 && (size - 1) % TRACE_BLOCK_SIZE + length < TRACE_BLOCK_SIZE) ||
	       disk_can_spare(descriptor, size, length);
}

/* O_NONBLOCK keeps a named pipe that nobody reads from hanging the program. */
static bool append(struct destination *destination, const char *text, size_t length)
{
	const int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
	if (!destination->path[0] && !find_path(destination))
		return false;
	int descriptor = storage_open(destination->path, flags);
	if (descriptor < 0 && errno == ENOENT && make_parents(destination->path))
		descriptor = storage_open(destination->path, flags);
	if (descriptor < 0)
		return false;
	bool written = may_grow(descriptor, length) && write_header(descriptor) &&
		       write_without_signals(descriptor, text, length);
	int cause = errno;
	close(descriptor);
	errno = cause;
	return written;
}

bool live_output_send(enum live_output output)
{
	struct destination *destination = &destinations[output];
	if (destination->has_failed)
		return false;
	size_t length;
	const char *text = format_context_text(&length);
	previous_line_ns = this_line_ns;
	if (!destination->pattern)
		return standard_error_is_in_place() &&
		       write_without_signals(STDERR_FILENO, text, length);
	if (append(destination, text, length))
		return true;
	if (is_shortage(errno)) {
		if (!destination->has_gaps)
			message(MESSAGE_WARNING,
				"cannot write %s: %s; lines are left out until that passes",
				destination->path, error_text(errno));
		destination->has_gaps = true;
		return false;
	}
	message(MESSAGE_WARNING, "cannot write %s: %s; no more live text goes there",
		destination->path[0] ? destination->path : destination->pattern, error_text(errno));
	for (unsigned i = 0; i < OUTPUT_COUNT; i++)
		destinations[i].has_failed |= destinations[i].pattern == destination->pattern;
	return false;
}

void live_outputs_after_fork(void)
{
	previous_line_ns = 0;
	for (unsigned i = 0; i < OUTPUT_COUNT; i++)
		if (destinations[i].pattern)
			destinations[i].path[0] = '\0';
}
