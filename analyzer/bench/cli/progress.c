#include "bench/cli/progress.h"

#include "common/base/safe_text.h"

#include <string.h>

#define SHOWN_PATH 30

/* The cursor goes back to the margin, so that whatever a library prints starts there. */
void show_progress(const struct job *job, const char *position)
{
	const char *library = job->options.library ? job->options.library : "";
	size_t length = strlen(library);
	fprintf(stderr, "[%s] %.24s %s", position, job->line.function->routine->name,
		length > SHOWN_PATH ? "..." : "");
	print_plain(stderr, library + (length > SHOWN_PATH ? length - SHOWN_PATH : 0));
	fputc('\r', stderr);
}

void clear_progress(void)
{
	fputs("\033[K", stderr);
}
