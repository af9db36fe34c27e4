/* glibc exports the stat family only from 2.33. Before that its headers called the functions below,
 * which it still has. These definitions are hidden, so they serve the preload alone. */
#include <sys/stat.h>

#if __GLIBC_PREREQ(2, 33)

#ifdef __x86_64__
#define STAT_LAYOUT 1
#else
#define STAT_LAYOUT 0
#endif

int __fxstat(int layout, int descriptor, struct stat *status);
int __lxstat(int layout, const char *path, struct stat *status);
int __xstat(int layout, const char *path, struct stat *status);

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved.
int fstat(int descriptor, struct stat *status)
{
	return __fxstat(STAT_LAYOUT, descriptor, status);
}

int lstat(const char *path, struct stat *status)
{
	return __lxstat(STAT_LAYOUT, path, status);
}

int stat(const char *path, struct stat *status)
{
	return __xstat(STAT_LAYOUT, path, status);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#endif
