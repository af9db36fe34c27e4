#include "runtime/storage.h"

#include "runtime/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* If the file took descriptor 0, 1 or 2, whatever the program printed there would land in it. */
int storage_open(const char *path, int flags)
{
	int descriptor = open(path, flags | O_CLOEXEC, 0666);
	if (descriptor < 0 || descriptor > STDERR_FILENO)
		return descriptor;
	int higher = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close(descriptor);
	if (higher >= 0)
		return higher;
	if (flags & O_EXCL)
		unlink(path);
	errno = EMFILE;
	return -1;
}

bool still_names(const char *path, int descriptor)
{
	struct stat named;
	struct stat opened;
	return lstat(path, &named) == 0 && fstat(descriptor, &opened) == 0 &&
	       named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

uint32_t round_to_pages(uint32_t size)
{
	uint32_t page = (uint32_t)getpagesize();
	return (size + page - 1) / page * page;
}

bool is_shortage(int cause)
{
	return cause == EMFILE || cause == ENFILE || cause == ENOMEM;
}

static bool is_within_file_limit(uint64_t size)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur)
		return true;
	errno = EFBIG;
	return false;
}

bool resize(int descriptor, uint64_t size)
{
	return is_within_file_limit(size) && ftruncate(descriptor, (off_t)size) == 0;
}

bool write_at(int descriptor, const void *bytes, size_t length, uint64_t offset)
{
	if (!is_within_file_limit(offset + length))
		return false;
	for (size_t done = 0; done < length;) {
		ssize_t count = pwrite(descriptor, (const char *)bytes + done, length - done,
				       (off_t)(offset + done));
		if (count <= 0)
			return false;
		done += count;
	}
	return true;
}

bool write_zeros_at(int descriptor, size_t length, uint64_t offset)
{
	static char zeros[256 << 10];

	for (size_t done = 0; done < length; done += sizeof zeros) {
		size_t part = length - done < sizeof zeros ? length - done : sizeof zeros;
		/* If the kernel meets an unmapped page here, it undoes the write and tries again.
		 */
		memory_prefault(zeros, part, false);
		if (!write_at(descriptor, zeros, part, offset + done))
			return false;
	}
	return true;
}

bool make_parents(char *path)
{
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		bool exists = access(path, F_OK) == 0 || mkdir(path, 0777) == 0 || errno == EEXIST;
		*slash = '/';
		if (!exists)
			return false;
	}
	return true;
}
