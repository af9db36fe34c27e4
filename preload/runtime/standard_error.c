#include "runtime/standard_error.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
	bool is_open;
	dev_t device;
	ino_t inode;
} noted;

void standard_error_note(void)
{
	int saved_errno = errno;
	struct stat status = {0};
	noted.is_open = fstat(STDERR_FILENO, &status) == 0;
	noted.device = status.st_dev;
	noted.inode = status.st_ino;
	errno = saved_errno;
}

bool standard_error_is_in_place(void)
{
	struct stat status;
	return noted.is_open && fstat(STDERR_FILENO, &status) == 0 &&
	       status.st_dev == noted.device && status.st_ino == noted.inode;
}
