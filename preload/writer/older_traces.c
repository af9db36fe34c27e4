#include "writer/older_traces.h"

#include "common/format/trace_identity.h"
#include "runtime/run.h"
#include "runtime/storage.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

unsigned free_number(bool (*is_taken)(const char *path, unsigned number), const char *path)
{
	unsigned taken = 0;
	unsigned unused = 1;
	while (unused <= UINT_MAX / 2 && is_taken(path, unused)) {
		taken = unused;
		unused *= 2;
	}
	while (unused - taken > 1) {
		unsigned middle = taken + (unused - taken) / 2;
		*(is_taken(path, middle) ? &taken : &unused) = middle;
	}
	return unused;
}

static bool exists(const char *path)
{
	struct stat status;
	return lstat(path, &status) == 0;
}

static bool read_header(int descriptor, struct trace_header *header)
{
	return pread(descriptor, header, sizeof *header, 0) == sizeof *header &&
	       memcmp(header->magic, TRACE_MAGIC, TRACE_MAGIC_SIZE) == 0;
}

static bool peek(const char *path, struct trace_header *header)
{
	struct stat status;
	bool is_file = lstat(path, &status) == 0 && S_ISREG(status.st_mode);
	int descriptor = is_file ? storage_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK) : -1;
	if (descriptor < 0)
		return false;
	bool is_trace = read_header(descriptor, header);
	close(descriptor);
	return is_trace;
}

/* Number 0 is PATH.old itself. A name that is too long comes out empty, which rename refuses. */
static const char *old_name(char name[PATH_MAX], const char *path, unsigned number)
{
	if (snprintf(name, PATH_MAX, "%s.old%s%.0u", path, number ? "." : "", number) >= PATH_MAX)
		*name = '\0';
	return name;
}

static bool is_old_number_taken(const char *path, unsigned number)
{
	char name[PATH_MAX];
	return exists(old_name(name, path, number));
}

/* The caller holds the lock of the file at `path`, so no other process is giving out these names.
 */
static bool keep_as_old(const char *path, bool old_is_trace)
{
	char old[PATH_MAX];
	char numbered[PATH_MAX];
	if (!exists(old_name(old, path, 0)))
		return rename(path, old) == 0;
	old_name(numbered, path, free_number(is_old_number_taken, path));
	bool is_vacated = old_is_trace && rename(old, numbered) == 0;
	return rename(path, is_vacated ? old : numbered) == 0;
}

/* A trace is finished if its lock is free. If its writer could not lock it, only a recorded exit
 * shows that. */
static enum name_holder holder_of(int descriptor)
{
	bool locked = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
	bool is_in_use = !locked && errno == EWOULDBLOCK;
	struct stat status;
	struct trace_header header;
	if (fstat(descriptor, &status) == 0 && status.st_size == 0)
		return is_in_use ? HELD_BY_THIS_RUN : HELD_BY_EMPTY_FILE;
	if (!read_header(descriptor, &header))
		return HELD_BY_OTHER_FILE;
	bool job_tells = !trace_job_may_repeat(this_run.job) || header.rank != this_run.rank;
	if (trace_is_of_run(&header, this_run.id, job_tells ? this_run.job : 0))
		return HELD_BY_THIS_RUN;
	bool lock_tells = locked && (header.flags & TRACE_LOCKED);
	return is_in_use || (!lock_tells && !header.exit_ticks) ? HELD_BY_ANOTHER_RUN
								: HELD_BY_NOTHING;
}

/* It has one descriptor open at a time, since the program may have no more to spare. */
enum name_holder make_way_at(const char *path)
{
	char old[PATH_MAX];
	struct trace_header header;
	bool old_is_trace = peek(old_name(old, path, 0), &header);
	int descriptor = storage_open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
	if (descriptor < 0)
		return errno == ENOENT	     ? HELD_BY_NOTHING
		       : peek(path, &header) ? HELD_BY_ANOTHER_RUN
					     : HELD_BY_OTHER_FILE;
	enum name_holder holder = holder_of(descriptor);
	if (holder == HELD_BY_NOTHING && still_names(path, descriptor) &&
	    !keep_as_old(path, old_is_trace))
		holder = HELD_BY_ANOTHER_RUN;
	close(descriptor);
	return holder;
}

bool has_other_runs_beside(const char *path)
{
	char pattern[2 * PATH_MAX + 2];
	char *end = pattern;
	for (const char *name = strrchr(path, '/'); path <= name; path++) {
		if (strchr("*?[\\", *path))
			*end++ = '\\';
		*end++ = *path;
	}
	stpcpy(end, "*");
	glob_t files;
	if (glob(pattern, GLOB_NOSORT, NULL, &files) != 0)
		return false;
	bool found = false;
	struct trace_header header;
	for (size_t i = 0; i < files.gl_pathc && !found; i++)
		found = peek(files.gl_pathv[i], &header) &&
			!trace_is_of_run(&header, this_run.id, 0);
	globfree(&files);
	return found;
}
