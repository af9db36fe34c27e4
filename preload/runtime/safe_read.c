#include "runtime/safe_read.h"

#include "runtime/critical.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static size_t rest_of_page(uintptr_t address, size_t most)
{
	size_t rest = SMALLEST_PAGE - address % SMALLEST_PAGE;
	return rest < most ? rest : most;
}

/* A seccomp filter may kill the process for calling process_vm_readv, and cannot be asked. */
static bool is_sandboxed(void)
{
	return prctl(PR_GET_SECCOMP) != 0;
}

/* For a sandbox that forbids process_vm_readv. */
static bool read_through_pipe(char *destination, uintptr_t source, size_t size)
{
	int ends[2];
	critical_enter();
	bool opened = pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0;
	for (size_t done = 0, length; opened && done < size; done += length) {
		length = rest_of_page(source + done, size - done);
		if (write(ends[1], (const void *)(source + done), length) <= 0 ||
		    read(ends[0], destination + done, length) <= 0)
			memset(destination + done, 0, length);
	}
	if (opened) {
		close(ends[0]);
		close(ends[1]);
	}
	critical_leave();
	return opened;
}

/* It names the thread, not the process: process_vm_readv fails for a pid whose main thread has
 * ended. */
bool read_safely(void *destination, uintptr_t source, size_t size)
{
	if (is_sandboxed())
		return read_through_pipe(destination, source, size);
	pid_t self = (pid_t)syscall(SYS_gettid);
	for (size_t done = 0; done < size;) {
		struct iovec to = {(char *)destination + done, size - done};
		struct iovec from = {(void *)(source + done), size - done};
		ssize_t count = process_vm_readv(self, &to, 1, &from, 1, 0);
		if (count < 0 && errno != EFAULT)
			return read_through_pipe(to.iov_base, source + done, to.iov_len);
		if (count <= 0) {
			count = (ssize_t)rest_of_page(source + done, size - done);
			memset(to.iov_base, 0, count);
		}
		done += count;
	}
	return true;
}

static bool gather_through_pipe(struct iovec to, const struct iovec *pieces, size_t count)
{
	int ends[2];
	bool is_whole = false;
	critical_enter();
	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0) {
		is_whole = writev(ends[1], pieces, (int)count) == (ssize_t)to.iov_len &&
			   read(ends[0], to.iov_base, to.iov_len) == (ssize_t)to.iov_len;
		close(ends[0]);
		close(ends[1]);
	}
	critical_leave();
	return is_whole;
}

bool gather_safely(void *destination, const struct iovec *pieces, size_t count)
{
	struct iovec to = {destination, 0};
	for (size_t i = 0; i < count; i++)
		to.iov_len += pieces[i].iov_len;
	if (is_sandboxed())
		return gather_through_pipe(to, pieces, count);
	return process_vm_readv((pid_t)syscall(SYS_gettid), &to, 1, pieces, count, 0) ==
	       (ssize_t)to.iov_len;
}
