#include "record/storage.h"

#include "common/count.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

/* Otherwise what is printed to the closed stream, our own messages too, would land in the file. */
int storage_open(const char *path, int flags)
{
	int descriptor = open(path, flags | O_CLOEXEC, 0666);
	if (descriptor < 0 || descriptor > STDERR_FILENO)
		return descriptor;
	int higher = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close(descriptor);
	return higher;
}

bool storage_is_remote(int descriptor)
{
	enum {
		NFS = 0x6969,
		LUSTRE = 0x0bd00bd0,
		GPFS = 0x47504653,
		BEEGFS = 0x19830326,
		CEPH = 0x00c36400,
		FUSE = 0x65735546,
		PLAN9 = 0x01021997,
		OPENAFS = 0x5346414f,
	};
	const uint32_t cifs = 0xff534d42;
	const uint32_t smb2 = 0xfe534d42;
	const uint32_t panfs = 0xaad7aaea;
	const uint32_t remote[] = {NFS,	  LUSTRE,  GPFS, BEEGFS, CEPH, FUSE,
				   PLAN9, OPENAFS, cifs, smb2,	 panfs};

	struct statfs status;
	if (fstatfs(descriptor, &status) != 0)
		return true;
	for (size_t i = 0; i < COUNT(remote); i++)
		if ((uint32_t)status.f_type == remote[i])
			return true;
	return false;
}

bool write_at(int descriptor, const void *bytes, size_t length, uint64_t offset)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + length > limit.rlim_cur) {
		errno = EFBIG;
		return false;
	}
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
