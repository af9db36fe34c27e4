#include "runtime/message.h"

#include "runtime/critical.h"
#include "runtime/standard_error.h"

#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "diagtrace: "

enum message_level message_threshold = MESSAGE_WARNING;

static bool write_all(int descriptor, const char *bytes, size_t length)
{
	while (length > 0) {
		ssize_t written = write(descriptor, bytes, length);
		if (written > 0) {
			bytes += written;
			length -= written;
		} else if (written == 0 || errno != EAGAIN ||
			   poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, -1) < 0) {
			return false;
		}
	}
	return true;
}

/* A closed pipe or a file at its size limit raises a signal that would kill the program. */
bool write_without_signals(int descriptor, const char *bytes, size_t length)
{
	sigset_t pending;
	sigpending(&pending);
	if (write_all(descriptor, bytes, length))
		return true;
	int cause = errno;
	int raised = cause == EPIPE ? SIGPIPE : SIGXFSZ;
	if ((cause == EPIPE || cause == EFBIG) && !sigismember(&pending, raised)) {
		sigemptyset(&pending);
		sigaddset(&pending, raised);
		sigtimedwait(&pending, NULL, &(struct timespec){0, 0});
	}
	errno = cause;
	return false;
}

const char *error_text(int number)
{
	return strerror_l(number, newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

struct request {
	const char *format;
	va_list arguments;
};

static void write_message(void *context)
{
	struct request *request = context;
	char line[2 * PATH_MAX + 512];
	// NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): `message` has started it.
	(void)vsnprintf(stpcpy(line, PREFIX), sizeof line - strlen(PREFIX), request->format,
			request->arguments);
	size_t length = 0;
	for (; line[length]; length++)
		if ((unsigned char)line[length] < ' ' || line[length] == '\177')
			line[length] = '?';
	line[length] = '\n';
	if (standard_error_is_in_place())
		write_without_signals(STDERR_FILENO, line, length + 1);
}

void message(enum message_level level, const char *format, ...)
{
	if (level > message_threshold)
		return;
	struct request request = {.format = format};
	va_start(request.arguments, format);
	critical_run(write_message, &request);
	va_end(request.arguments);
}
