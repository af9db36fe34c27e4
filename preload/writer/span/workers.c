#include "writer/span/workers.h"

#include "common/format/trace_identity.h"
#include "runtime/run.h"
#include "runtime/storage.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The traces of one run have the same name up to the first dot. */
static bool is_named_alike(const char *name, const char *own_name)
{
	return strncmp(name, own_name, strcspn(own_name, ".")) == 0;
}

/* A free lock shows that the worker died within the span, which its trace must go on saying. */
static void end_trace(const char *path, uint64_t ticks)
{
	int descriptor = storage_open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
	if (descriptor < 0)
		return;
	struct trace_header header;
	if (pread(descriptor, &header, sizeof header, 0) == sizeof header &&
	    memcmp(header.magic, TRACE_MAGIC, TRACE_MAGIC_SIZE) == 0 &&
	    trace_is_of_run(&header, this_run.id, 0) && !header.exit_ticks &&
	    !header.span_end_ticks && !(header.flags & TRACE_REPLACED) &&
	    (!(header.flags & TRACE_LOCKED) ||
	     (flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)))
		write_at(descriptor, &ticks, sizeof ticks,
			 offsetof(struct trace_header, span_end_ticks));
	close(descriptor);
}

/* opendir would use the program's allocator. */
void worker_traces_end(const char *path, uint64_t ticks)
{
	char other[PATH_MAX];
	const char *own_name = strrchr(path, '/') + 1;
	int folder_length = (int)(own_name - path);
	(void)snprintf(other, sizeof other, "%.*s", folder_length, path);
	int folder = storage_open(other, O_RDONLY | O_DIRECTORY);
	if (folder < 0)
		return;
	_Alignas(struct dirent64) char entries[8192];
	for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
		for (long at = 0; at < size;) {
			const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
			if ((entry->d_type == DT_REG || entry->d_type == DT_UNKNOWN) &&
			    is_named_alike(entry->d_name, own_name) &&
			    snprintf(other, sizeof other, "%.*s%s", folder_length, path,
				     entry->d_name) < PATH_MAX)
				end_trace(other, ticks);
			at += entry->d_reclen;
		}
	}
	close(folder);
}
