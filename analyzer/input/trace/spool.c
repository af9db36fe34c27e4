#include "input/trace/spool.h"

#include "base/message.h"
#include "common/base/allocate.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* A guard against gzip bombs. The timestamps in a real trace keep it from compressing nearly this
 * well. */
#define LARGEST_RATIO 200
#define SIZE_AT_ANY_RATIO ((uint64_t)64 << 20)

/* Each copy holds a descriptor, and a job may have more ranks than the usual limit on those. */
static void allow_all_descriptors(void)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

int open_nameless_file(const char *folder)
{
	char *path = format_text("%s/diagtrace-XXXXXX", folder);
	int descriptor = mkostemp(path, O_CLOEXEC);
	if (descriptor >= 0)
		unlink(path);
	free(path);
	return descriptor;
}

/* Gives 0 or an error number, which is EOVERFLOW for data that grows too much. */
static int copy_rest(struct byte_source *source, int descriptor)
{
	for (uint64_t size = 0; source->start < source->end || source_refill(source);) {
		if (size > SIZE_AT_ANY_RATIO && size / source->bytes_read > LARGEST_RATIO)
			return EOVERFLOW;
		ssize_t count = write(descriptor, source->bytes + source->start,
				      source->end - source->start);
		if (count < 0)
			return errno;
		source->start += (size_t)count;
		size += (size_t)count;
	}
	return 0;
}

const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");
	return folder && *folder == '/' && access(folder, W_OK) == 0 ? folder : "/tmp";
}

int spool_trace(const char *name, struct byte_source *source)
{
	const char *folder = temporary_folder();
	allow_all_descriptors();
	int descriptor = open_nameless_file(folder);
	int error = descriptor < 0 ? errno : copy_rest(source, descriptor);
	if (error == EOVERFLOW)
		print_message("%s: gzip data that grows over %d times is refused; "
			      "if it is a trace, unpack it first",
			      name, LARGEST_RATIO);
	else if (error)
		print_message("%s: cannot copy it to %s: %s; TMPDIR names another folder", name,
			      folder, strerror(error));
	else if (source_failure(source))
		print_message("%s: %s", name, source_failure(source));
	if (error && descriptor >= 0)
		close(descriptor);
	return error ? -1 : descriptor;
}
