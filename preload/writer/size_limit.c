#include "writer/size_limit.h"

#include "runtime/settings.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/statfs.h>

/* We leave a twentieth of the disk free, or on a large disk this much. */
#define KEPT_SHARE 20
#define MOST_KEPT ((uint64_t)64 << 20)

#define AMPLE_ROOM ((uint64_t)16 << 30)

/* A file also takes no more than half of the space that would be free without it. Some FUSE file
 * systems report no blocks at all; those get no limit. */
static uint64_t limit_on_disk(const struct statfs *disk, uint64_t size)
{
	if (disk->f_blocks == 0)
		return UINT64_MAX;
	uint64_t block = (uint64_t)(disk->f_frsize ? disk->f_frsize : disk->f_bsize);
	uint64_t kept = MIN(disk->f_blocks / KEPT_SHARE * block, MOST_KEPT);
	uint64_t free_without_us = disk->f_bavail * block + size;
	return free_without_us < kept ? 0 : MIN(free_without_us - kept, free_without_us / 2);
}

static void tighten(struct size_limit *limit, struct size_limit other)
{
	if (other.bytes < limit->bytes)
		*limit = other;
}

struct size_limit size_limit_for(const char *path, uint64_t size)
{
	struct size_limit limit = {settings.max_size, TRACE_STOP_SIZE_LIMIT,
				   .name = "DIAGTRACE_MAX_SIZE"};
	struct rlimit files;
	if (getrlimit(RLIMIT_FSIZE, &files) == 0)
		tighten(&limit,
			(struct size_limit){files.rlim_cur, TRACE_STOP_SIZE_LIMIT,
					    .name = "the process's limit on the size of a file"});
	struct statfs disk;
	uint64_t on_disk = statfs(path, &disk) == 0 ? limit_on_disk(&disk, size) : UINT64_MAX;
	tighten(&limit, (struct size_limit){on_disk, TRACE_STOP_LOW_DISK,
					    .name = "its share of a nearly full disk"});
	limit.is_volatile = on_disk < size + AMPLE_ROOM;
	return limit;
}

bool disk_can_spare(int descriptor, uint64_t size, uint64_t more)
{
	struct statfs disk;
	if (fstatfs(descriptor, &disk) != 0 || size + more <= limit_on_disk(&disk, size))
		return true;
	errno = ENOSPC;
	return false;
}
