/* Preloaded, this gives each file a quota of 1 MiB. Like a real one, it does not show as a lack of
 * free space. */
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved.
ssize_t pwrite(int descriptor, const void *bytes, size_t length, off_t offset)
{
	if (offset + length <= 1U << 20)
		return syscall(SYS_pwrite64, descriptor, bytes, length, offset);
	errno = EDQUOT;
	return -1;
}
