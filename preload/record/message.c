#include "record/message.h"

#include "record/critical.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "diagtrace: "

enum message_level message_threshold = MESSAGE_WARNING;

/* A closed pipe or a file at its size limit raises a signal that would kill the program. */
static void write_without_signals(const char *line, size_t length)
{
	sigset_t pending;
	sigpending(&pending);
	if (write(STDERR_FILENO, line, length) >= 0 || (errno != EPIPE && errno != EFBIG))
		return;
	int raised = errno == EPIPE ? SIGPIPE : SIGXFSZ;
	if (sigismember(&pending, raised))
		return;
	sigemptyset(&pending);
	sigaddset(&pending, raised);
	sigtimedwait(&pending, NULL, &(struct timespec){0, 0});
}

void message(enum message_level level, const char *format, ...)
{
	static char line[PATH_MAX + 512] = PREFIX;

	if (level > message_threshold)
		return;
	critical_enter();
	va_list arguments;
	va_start(arguments, format);
	(void)vsnprintf(line + strlen(PREFIX), sizeof line - strlen(PREFIX), format, arguments);
	va_end(arguments);
	size_t length = 0;
	for (; line[length]; length++)
		if ((unsigned char)line[length] < ' ' || line[length] == '\177')
			line[length] = '?';
	line[length] = '\n';
	write_without_signals(line, length + 1);
	critical_leave();
}
