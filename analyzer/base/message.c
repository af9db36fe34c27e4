#include "base/message.h"

#include "common/base/allocate.h"
#include "common/base/safe_text.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SMALLEST_JOB_WITH_BAR ((uint64_t)4 << 20)
#define BAR "########################################"
#define BAR_WIDTH ((int)sizeof BAR - 1)

static struct {
	uint64_t total;
	uint64_t done;
	int percent_shown;
} progress;

bool takes_escapes(FILE *stream)
{
	const char *terminal = getenv("TERM");
	return isatty(fileno(stream)) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static void erase_bar(void)
{
	if (progress.percent_shown)
		fputs("\r\033[K", stderr);
	progress.percent_shown = 0;
}

void print_message(const char *format, ...)
{
	char *text;
	va_list arguments;
	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	erase_bar();
	fprintf(stderr, "%s: ", program_invocation_short_name);
	print_plain(stderr, checked(length < 0 ? NULL : text));
	fputc('\n', stderr);
	free(text);
}

void progress_start(uint64_t total_bytes)
{
	progress.total =
		total_bytes >= SMALLEST_JOB_WITH_BAR && takes_escapes(stderr) ? total_bytes : 0;
	progress.done = 0;
}

static void advance_bar(uint64_t bytes)
{
	progress.done += bytes;
	int percent =
		progress.done < progress.total ? (int)(100 * progress.done / progress.total) : 100;
	if (percent == progress.percent_shown)
		return;
	progress.percent_shown = percent;
	fprintf(stderr, "\rreading [%-*.*s] %3d%%", BAR_WIDTH, percent * BAR_WIDTH / 100, BAR,
		percent);
}

void progress_advance(uint64_t bytes)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	if (!progress.total)
		return;
	pthread_mutex_lock(&lock);
	advance_bar(bytes);
	pthread_mutex_unlock(&lock);
}

void progress_finish(void)
{
	erase_bar();
	progress.total = 0;
}
