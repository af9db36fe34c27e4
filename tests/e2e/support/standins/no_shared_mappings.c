/* Preloaded, this makes traces seem to be on a file system that cannot map files for writing, such
 * as FUSE with direct I/O. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved.
void *mmap(void *address, size_t size, int protection, int flags, int descriptor, off_t offset)
{
	char magic = 0;

	if ((flags & MAP_SHARED) && pread(descriptor, &magic, 1, 0) == 1 && magic == '\211') {
		errno = ENODEV;
		return MAP_FAILED;
	}
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	return (void *)syscall(SYS_mmap, address, size, protection, flags, descriptor, offset);
}
