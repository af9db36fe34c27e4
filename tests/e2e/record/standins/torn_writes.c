/* SIGKILL can stop a write between two pages. Preloaded, this counts the writes that span pages,
 * and ends the one whose number is TORN_WRITE in that way. */
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved.
ssize_t pwrite(int descriptor, const void *bytes, size_t length, off_t offset)
{
	static long spanning;
	const char *chosen = getenv("TORN_WRITE");
	size_t on_first_page = getpagesize() - offset % getpagesize();

	if (length > on_first_page && chosen && spanning++ == strtol(chosen, NULL, 10)) {
		syscall(SYS_pwrite64, descriptor, bytes, on_first_page, offset);
		raise(SIGKILL);
	}
	return syscall(SYS_pwrite64, descriptor, bytes, length, offset);
}
