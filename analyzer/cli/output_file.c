#include "cli/output_file.h"

#include "common/base/allocate.h"
#include "input/trace/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

#define MOST_LINKS 40
#define ACL_ATTRIBUTE "system.posix_acl_access"

/* The path of `name` in the folder that holds `path`. The caller frees it. */
static char *beside(const char *path, const char *name)
{
	return format_text("%.*s%s", (int)(basename(path) - path), path, name);
}

static bool is_in_proc(const char *path)
{
	char *folder = beside(path, ".");
	struct statfs status;
	bool is_in = statfs(folder, &status) == 0 && status.f_type == PROC_SUPER_MAGIC;
	free(folder);
	return is_in;
}

/* realpath will not do, since the last link may point to a file that does not exist yet. Gives NULL
 * for a path such as /dev/fd/3, which is an open descriptor and cannot be replaced. */
static char *follow_links(const char *path)
{
	char *target = checked(strdup(path));
	char link[PATH_MAX];
	for (int i = 0; i < MOST_LINKS && !is_in_proc(target); i++) {
		ssize_t length = readlink(target, link, sizeof link - 1);
		if (length < 0)
			return target;
		link[length] = '\0';
		char *next = *link == '/' ? checked(strdup(link)) : beside(target, link);
		free(target);
		target = next;
	}
	free(target);
	return NULL;
}

static bool is_standard_output(const struct stat *status)
{
	struct stat out;
	return fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == status->st_dev &&
	       out.st_ino == status->st_ino;
}

bool output_file_can_be_written(const char *path)
{
	struct stat status;
	if (stat(path, &status) == 0) {
		errno = EISDIR;
		return !S_ISDIR(status.st_mode) &&
		       (is_standard_output(&status) || eaccess(path, W_OK) == 0);
	}
	if (errno != ENOENT || !*path)
		return false;
	char *target = follow_links(path);
	errno = ENOENT;
	if (!target)
		return false;
	char *folder = beside(target, ".");
	bool can = eaccess(folder, W_OK | X_OK) == 0;
	free(folder);
	free(target);
	return can;
}

/* The draft is made beside the target if possible. That fails on NFS and Lustre, which lack
 * O_TMPFILE, and in a read-only folder. It is then made in TMPDIR, and copied into place later. */
static int open_draft(const char *target)
{
	char *folder = beside(target, ".");
	int draft = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
	free(folder);
	return draft >= 0 ? draft : open_nameless_file(temporary_folder());
}

bool output_file_open(struct output_file *file, const char *path)
{
	*file = (struct output_file){0};
	if (!output_file_can_be_written(path))
		return false;
	struct stat status;
	bool exists = stat(path, &status) == 0;
	if (exists && is_standard_output(&status)) {
		file->stream = stdout;
		return true;
	}
	file->target = !exists || S_ISREG(status.st_mode) ? follow_links(path) : NULL;
	int descriptor = file->target ? open_draft(file->target)
				      : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (descriptor < 0) {
		free(file->target);
		return false;
	}
	file->stream = checked(fdopen(descriptor, "w"));
	return true;
}

static bool copy_all(int from, int to)
{
	off_t offset = 0;
	ssize_t count;
	while ((count = sendfile(to, from, &offset, INT_MAX)) > 0)
		continue;
	return count == 0;
}

/* The ACL must be copied too. On a file that has one, the group bits of the mode hold the ACL's
 * mask, and without the ACL they would give the group too much access. */
static bool copy_permissions(const char *from, const struct stat *old, int to)
{
	static char acl[XATTR_SIZE_MAX];

	struct stat new;
	if (fstat(to, &new) != 0 || ((new.st_uid != old->st_uid || new.st_gid != old->st_gid) &&
				     fchown(to, old->st_uid, old->st_gid) != 0))
		return false;
	ssize_t size = getxattr(from, ACL_ATTRIBUTE, acl, sizeof acl);
	if (size < 0)
		fremovexattr(to, ACL_ATTRIBUTE);
	else if (fsetxattr(to, ACL_ATTRIBUTE, acl, (size_t)size, 0) != 0)
		return false;
	return (new.st_mode == old->st_mode &&size < 0) || fchmod(to, old->st_mode & ALLPERMS) == 0;
}

/* Links the draft to `name`, or else copies it there. It gets the permissions of `old`, the file
 * that it will replace, before anyone can read it. `old` is NULL if there is no such file. */
static bool give_name(int draft, const char *name, const char *target, const struct stat *old)
{
	char *self = format_text("/proc/self/fd/%d", draft);
	bool is_linked = (!old || copy_permissions(target, old, draft)) && fsync(draft) == 0 &&
			 linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
	free(self);
	if (is_linked)
		return true;
	int copy = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
	if (copy < 0)
		return false;
	bool is_copied = (!old || copy_permissions(target, old, copy)) && copy_all(draft, copy) &&
			 fsync(copy) == 0;
	close(copy);
	return is_copied;
}

static bool replace(int draft, const char *target, const struct stat *old)
{
	/* The pid alone is not unique: ranks on other hosts may share this folder. */
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	char *hidden = format_text(".diagtrace-%d-%lx", (int)getpid(), now.tv_nsec);
	char *name = beside(target, hidden);
	bool is_replaced = give_name(draft, name, target, old) && rename(name, target) == 0;
	int cause = errno;
	if (!is_replaced)
		unlink(name);
	free(name);
	free(hidden);
	errno = cause;
	return is_replaced;
}

/* Writes into the existing file. The space is allocated first, so that a full disk leaves the old
 * contents intact. */
static bool overwrite(int draft, const char *target, const struct stat *old)
{
	off_t size = lseek(draft, 0, SEEK_END);
	int file = open(target, O_WRONLY | O_CLOEXEC);
	if (file < 0)
		return false;
	int cause =
		size > old->st_size ? posix_fallocate(file, old->st_size, size - old->st_size) : 0;
	bool is_written = (cause || copy_all(draft, file)) &&
			  ftruncate(file, cause ? old->st_size : size) == 0 && !cause &&
			  fsync(file) == 0;
	close(file);
	errno = cause ? cause : errno;
	return is_written;
}

/* Renaming over a file fails if it is another user's, is a mount point, or is in a read-only
 * folder. Such a file is overwritten in place. */
static bool put_in_place(int draft, const char *target)
{
	struct stat old;
	bool exists = stat(target, &old) == 0;
	if (replace(draft, target, exists ? &old : NULL))
		return true;
	bool cannot_rename = errno == EPERM || errno == EACCES || errno == EBUSY ||
			     errno == EROFS || errno == EINVAL;
	return exists && cannot_rename && overwrite(draft, target, &old);
}

bool output_file_commit(struct output_file *file)
{
	bool is_written = fflush(file->stream) == 0 && !ferror(file->stream);
	if (is_written && file->target) {
		/* The draft briefly has a temporary name. A fatal signal at that moment would leave
		 * that file behind. */
		sigset_t all;
		sigset_t before;
		sigfillset(&all);
		sigprocmask(SIG_SETMASK, &all, &before);
		is_written = put_in_place(fileno(file->stream), file->target);
		sigprocmask(SIG_SETMASK, &before, NULL);
	}
	int cause = errno;
	bool is_closed = fclose(file->stream) == 0;
	free(file->target);
	*file = (struct output_file){0};
	errno = is_written ? errno : cause;
	return is_written && is_closed;
}

void output_file_discard(struct output_file *file)
{
	fclose(file->stream);
	free(file->target);
	*file = (struct output_file){0};
}
