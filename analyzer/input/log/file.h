/* A text log as an input. It is read once, as a stream. */
#ifndef DIAGTRACE_INPUT_LOG_FILE_H
#define DIAGTRACE_INPUT_LOG_FILE_H

#include "input/log/lines.h"
#include "input/log/parse/log.h"

#include <sys/stat.h>

struct log_file {
	struct log log;
	struct stat status;
	struct line_reader reader;
	void **states; /* one for each format */
	bool was_read;
	bool is_read_last; /* as a format asked */
};

/* Takes over the source, and reads up to the first line that has a format's marker. If there is
 * none, says why and gives NULL. */
struct log_file *log_file_open(const char *path, const struct stat *status,
			       struct byte_source source);

/* Exits, after saying why, if the log is past a limit. */
void log_file_read(struct log_file *file, struct log_calls *calls);

/* If the log was read, says how many records were used and how many were not understood. */
void log_file_close(struct log_file *file);

#endif
