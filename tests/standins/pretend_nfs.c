/* Preloaded, this makes every file seem to be on NFS. */
#include <linux/magic.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

int fstatfs(int fildes, struct statfs *buf)
{
	int result = (int)syscall(SYS_fstatfs, fildes, buf);

	buf->f_type = NFS_SUPER_MAGIC;
	return result;
}

int fstatfs64(int fildes, struct statfs64 *buf)
{
	return fstatfs(fildes, (struct statfs *)buf);
}
