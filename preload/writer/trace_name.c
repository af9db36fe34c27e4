#include "writer/trace_name.h"

#include "common/format/trace_format.h"
#include "runtime/environment.h"
#include "runtime/message.h"
#include "runtime/run.h"
#include "runtime/settings.h"
#include "writer/older_traces.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXTENSION ".bin"
#define MAX_ATTEMPTS 1000
#define LONGEST_WAIT_MS 1000

/* Reads the placeholder after a '%', and gives its text. */
static const char *placeholder(const char **pattern)
{
	static char text[256];

	switch (*(*pattern)++) {
	case '%':
		return "%";
	case 'p':
		(void)snprintf(text, sizeof text, "%d", (int)run_pid());
		return text;
	case 'r':
		(void)snprintf(text, sizeof text, "%d", this_run.rank < 0 ? 0 : this_run.rank);
		return text;
	case 'h':
		return gethostname(text, sizeof text) == 0 ? text : NULL;
	case 'q': {
		const char *end = strchr(*pattern, '}');
		if (**pattern != '{' || !end)
			return NULL;
		(void)snprintf(text, sizeof text, "%.*s", (int)(end - *pattern - 1), *pattern + 1);
		*pattern = end + 1;
		return environment_get(text);
	}
	default:
		return NULL;
	}
}

bool trace_name_expand(const char *pattern, char *path, size_t size)
{
	size_t used = 0;
	while (*pattern) {
		const char *text = pattern++;
		size_t length = 1;
		if (*text == '%') {
			text = placeholder(&pattern);
			if (!text)
				return false;
			length = strlen(text);
		}
		if (used + length >= size)
			return false;
		memcpy(path + used, text, length);
		used += length;
	}
	path[used] = '\0';
	return true;
}

static bool with_suffix(char result[PATH_MAX], const char *path, const char *suffix)
{
	size_t stem = strlen(path);
	if (stem > strlen(EXTENSION) && strcmp(path + stem - strlen(EXTENSION), EXTENSION) == 0)
		stem -= strlen(EXTENSION);
	return snprintf(result, PATH_MAX, "%.*s%s%s", (int)stem, path, suffix, path + stem) <
	       PATH_MAX;
}

static bool tells_ranks_apart(const char *pattern)
{
	return strstr(pattern, "%r") || strstr(pattern, "%p") || strstr(pattern, "%q");
}

/* `path` is only scratch space, and on failure holds as much of the name as is known. */
static const char *find_wanted_path(char wanted[PATH_MAX], char path[PATH_MAX])
{
	if (!trace_name_expand(settings.output, wanted, PATH_MAX)) {
		(void)snprintf(path, PATH_MAX, "%s", settings.output);
		return "a variable in it is no longer set";
	}
	bool relative = wanted[0] != '/';
	if (relative && !settings.start_directory) {
		memcpy(path, wanted, PATH_MAX);
		return "the starting directory has been deleted";
	}
	size_t length = snprintf(path, PATH_MAX, "%s%s%s", relative ? settings.start_directory : "",
				 relative ? "/" : "", wanted);
	if (length + sizeof "/" TRACE_DEFAULT_NAME > PATH_MAX)
		return error_text(ENAMETOOLONG);

	struct stat status;
	if (path[length - 1] == '/')
		stpcpy(path + length, TRACE_DEFAULT_NAME);
	else if (strcmp(settings.output, TRACE_DEFAULT_NAME) != 0 && stat(path, &status) == 0 &&
		 S_ISDIR(status.st_mode))
		stpcpy(path + length, "/" TRACE_DEFAULT_NAME);

	char rank[16] = "";
	if (this_run.rank != TRACE_NO_RANK && !tells_ranks_apart(settings.output))
		(void)snprintf(rank, sizeof rank, ".r%d", this_run.rank);
	return with_suffix(wanted, path, rank) ? NULL : error_text(ENAMETOOLONG);
}

static int open_unnamed_beside(char *path)
{
	char *name = strrchr(path, '/') + 1;
	char initial = *name;
	*name = '\0';
	int descriptor = storage_open(path, O_RDWR | O_TMPFILE);
	*name = initial;
	return descriptor;
}

/* The file has a header before it has a name, so that no kill can leave it empty. */
static bool link_with_header(char *path, header_writer *write_header)
{
	struct claimed_file unnamed = {.descriptor = open_unnamed_beside(path)};
	if (unnamed.descriptor < 0)
		return false;
	char link[32];
	(void)snprintf(link, sizeof link, "/proc/self/fd/%d", unnamed.descriptor);
	bool named = write_header(&unnamed) &&
		     linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
	close(unnamed.descriptor);
	return named;
}

/* The file is reopened by its new name, because valgrind fails on a mapping of an unnamed one. NFS
 * and some other file systems have no O_TMPFILE, and get a plain exclusive create. */
static int create_exclusively(char *path, header_writer *write_header)
{
	if (!link_with_header(path, write_header))
		return storage_open(path, O_RDWR | O_CREAT | O_EXCL);
	int descriptor = storage_open(path, O_RDWR | O_NOFOLLOW);
	int cause = errno;
	if (descriptor < 0)
		unlink(path);
	errno = cause;
	return descriptor;
}

/* Another process may be holding the lock for a moment, to see whose the file is. */
static bool lock_soon(int descriptor)
{
	for (int tries = 0; tries < LONGEST_WAIT_MS; tries++) {
		if (flock(descriptor, LOCK_EX | LOCK_NB) == 0)
			return true;
		if (errno != EWOULDBLOCK)
			break;
		poll(NULL, 0, 1);
	}
	return false;
}

static bool create(char *path, struct claimed_file *file, header_writer *write_header)
{
	file->descriptor = create_exclusively(path, write_header);
	if (file->descriptor < 0 && errno == ENOENT && make_parents(path))
		file->descriptor = create_exclusively(path, write_header);
	if (file->descriptor < 0)
		return false;
	file->locked = lock_soon(file->descriptor);
	if (write_header(file))
		return true;
	int cause = errno;
	unlink(path);
	close(file->descriptor);
	errno = cause;
	return false;
}

static bool has_default_name(const char *path)
{
	return strcmp(strrchr(path, '/') + 1, TRACE_DEFAULT_NAME) == 0;
}

/* The user has named this very file, and not only its folder or a pattern. */
static bool was_named_by_user(const char *path)
{
	return !has_default_name(path) && !strchr(settings.output, '%') &&
	       this_run.rank == TRACE_NO_RANK;
}

/* Takes over an empty file that the user made for us, as with DIAGTRACE_OUTPUT=$(mktemp). */
static bool fill_empty_file(const char *path, struct claimed_file *file,
			    header_writer *write_header)
{
	file->descriptor = storage_open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
	if (file->descriptor < 0)
		return false;
	file->locked = flock(file->descriptor, LOCK_EX | LOCK_NB) == 0;
	if (file->locked && lseek(file->descriptor, 0, SEEK_END) == 0 && write_header(file))
		return true;
	close(file->descriptor);
	return false;
}

/* Number 1 is the pid alone. The rest are for a process that has called exec. */
static bool with_pid(char result[PATH_MAX], const char *path, unsigned number)
{
	char suffix[32];
	(void)snprintf(suffix, sizeof suffix, ".%d%s%.0u", (int)run_pid(), number > 1 ? "." : "",
		       number - 1);
	errno = ENAMETOOLONG;
	return with_suffix(result, path, suffix);
}

static bool is_pid_name_taken(const char *path, unsigned number)
{
	char name[PATH_MAX];
	struct stat status;
	return with_pid(name, path, number) && lstat(name, &status) == 0;
}

/* Processes on other hosts, or in other containers, may have this pid too. */
static bool create_with_pid(char *path, const char *wanted, struct claimed_file *file,
			    header_writer *write_header)
{
	unsigned first = free_number(is_pid_name_taken, wanted);
	for (unsigned attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		if (with_pid(path, wanted, first + attempt) && create(path, file, write_header))
			return true;
		if (errno != EEXIST)
			break;
	}
	return false;
}

bool trace_name_would_hide_a_run(void)
{
	char wanted[PATH_MAX];
	char scratch[PATH_MAX];
	if (find_wanted_path(wanted, scratch))
		return false;
	return !(was_named_by_user(wanted) && access(wanted, F_OK) != 0) &&
	       has_other_runs_beside(wanted);
}

const char *trace_name_claim(char path[PATH_MAX], struct claimed_file *file,
			     header_writer *write_header)
{
	char wanted[PATH_MAX];
	const char *problem = find_wanted_path(wanted, path);
	errno = 0;
	if (problem)
		return problem;
	memcpy(path, wanted, PATH_MAX);

	struct stat status;
	enum name_holder holder = HELD_BY_NOTHING;
	if (lstat(path, &status) == 0) {
		if (!S_ISREG(status.st_mode) && !has_default_name(path))
			return "it exists and is not a regular file";
		holder = S_ISREG(status.st_mode) ? make_way_at(path) : HELD_BY_OTHER_FILE;
	}
	if (holder == HELD_BY_EMPTY_FILE && was_named_by_user(path) &&
	    fill_empty_file(path, file, write_header))
		return NULL;
	if (holder == HELD_BY_NOTHING && create(path, file, write_header))
		return NULL;
	if ((holder == HELD_BY_NOTHING && errno != EEXIST) ||
	    !create_with_pid(path, wanted, file, write_header))
		return error_text(errno);
	if (holder == HELD_BY_ANOTHER_RUN)
		message(MESSAGE_WARNING, "%s belongs to another run; writing %s", wanted, path);
	/* No warning for an empty file, which may be a trace that a sibling has just created. */
	else if (holder == HELD_BY_OTHER_FILE)
		message(MESSAGE_WARNING, "%s is not a trace, so it is left alone; writing %s",
			wanted, path);
	return NULL;
}
