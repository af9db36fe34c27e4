#include "record/trace_name.h"

#include "common/trace_identity.h"
#include "record/environment.h"
#include "record/message.h"
#include "record/run.h"
#include "record/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXTENSION ".bin"
#define MAX_ATTEMPTS 100000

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

static bool still_names(const char *path, int descriptor)
{
	struct stat named;
	struct stat opened;
	return lstat(path, &named) == 0 && fstat(descriptor, &opened) == 0 &&
	       named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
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

/* The file has a header before it has a name, so that no kill can leave it empty. It is then opened
 * by that name, since valgrind cannot bear a mapping of the unnamed one. */
static int create_with_header(char *path, header_writer *write_header)
{
	struct claimed_file unnamed = {.descriptor = open_unnamed_beside(path)};
	if (unnamed.descriptor < 0)
		return -1;
	unnamed.locked = flock(unnamed.descriptor, LOCK_EX | LOCK_NB) == 0;
	char link[32];
	(void)snprintf(link, sizeof link, "/proc/self/fd/%d", unnamed.descriptor);
	bool named = write_header(&unnamed) &&
		     linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
	int descriptor = named ? storage_open(path, O_RDWR | O_NOFOLLOW) : -1;
	close(unnamed.descriptor);
	return descriptor;
}

/* NFS and some others have no unnamed files. */
static int create_exclusively(char *path, header_writer *write_header)
{
	int descriptor = create_with_header(path, write_header);
	return descriptor < 0 ? storage_open(path, O_RDWR | O_CREAT | O_EXCL) : descriptor;
}

/* Until the file is locked, another process may take it for litter and remove it. */
static bool create(char *path, struct claimed_file *file, header_writer *write_header)
{
	file->descriptor = create_exclusively(path, write_header);
	if (file->descriptor < 0 && errno == ENOENT && make_parents(path))
		file->descriptor = create_exclusively(path, write_header);
	if (file->descriptor < 0)
		return false;
	file->locked = flock(file->descriptor, LOCK_EX | LOCK_NB) == 0;
	bool is_ours =
		(file->locked || errno != EWOULDBLOCK) && still_names(path, file->descriptor);
	if (is_ours && write_header(file))
		return true;
	int cause = is_ours ? errno : EEXIST;
	if (is_ours)
		unlink(path);
	close(file->descriptor);
	errno = cause;
	return false;
}

/* If the new name exists, ext4 starts writing the whole file to the disk before it returns. But
 * another user's file may turn out not to move. */
static void keep_as_old(const char *path)
{
	static char old[PATH_MAX];

	if (snprintf(old, sizeof old, "%s.old", path) >= PATH_MAX)
		return;
	struct stat status;
	if (lstat(path, &status) == 0 && status.st_uid == geteuid())
		unlink(old);
	(void)rename(path, old);
}

/* Moves a finished run's file, or one that is no trace, out of the way. */
static void retire(const char *path)
{
	static struct trace_header holder;

	int descriptor = storage_open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
	if (descriptor < 0)
		return;
	bool locked = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
	bool in_use = !locked && errno == EWOULDBLOCK;
	ssize_t length = pread(descriptor, &holder, sizeof holder, 0);
	bool is_litter = length == 0;
	if (length == sizeof holder && memcmp(holder.magic, TRACE_MAGIC, TRACE_MAGIC_SIZE) == 0) {
		bool lock_tells = locked && (holder.flags & TRACE_LOCKED);
		bool job_tells =
			!trace_job_may_repeat(this_run.job) || holder.rank != this_run.rank;
		is_litter = locked && holder.flags == TRACE_LOCKED && !holder.stop &&
			    holder.reserved_size == holder.header_size;
		in_use |= !is_litter &&
			  (trace_is_of_run(&holder, this_run.id, job_tells ? this_run.job : 0) ||
			   (!lock_tells && !holder.exit_ticks));
	}
	if (!in_use && still_names(path, descriptor)) {
		if (is_litter)
			unlink(path);
		else
			keep_as_old(path);
	}
	close(descriptor);
}

const char *trace_name_claim(char path[PATH_MAX], struct claimed_file *file,
			     header_writer *write_header)
{
	static char wanted[PATH_MAX];

	const char *problem = find_wanted_path(wanted, path);
	if (problem)
		return problem;
	memcpy(path, wanted, PATH_MAX);

	struct stat status;
	if (lstat(path, &status) == 0) {
		if (!S_ISREG(status.st_mode))
			return "it exists and is not a regular file";
		retire(path);
	}
	for (unsigned attempt = 0; !create(path, file, write_header); attempt++) {
		if (errno != EEXIST || attempt == MAX_ATTEMPTS)
			return error_text(errno);
		char suffix[32];
		int length = snprintf(suffix, sizeof suffix, ".%d", (int)run_pid());
		if (attempt > 0)
			(void)snprintf(suffix + length, sizeof suffix - length, ".%u", attempt);
		if (!with_suffix(path, wanted, suffix))
			return error_text(ENAMETOOLONG);
	}
	return NULL;
}
