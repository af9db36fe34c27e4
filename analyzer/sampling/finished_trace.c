#include "sampling/finished_trace.h"

#include "base/message.h"
#include "input/trace/definitions.h"
#include "input/trace/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

/* A recorded exit is no proof, since calls made by later exit handlers are still written. */
static bool writer_has_gone(int descriptor, const struct trace_header *header)
{
	/* An excerpt is written in one go at its end, by a process that lives on. */
	if (header->flags & TRACE_EXCERPT)
		return header->span_end_ticks != 0;
	if (header->flags & TRACE_LOCKED)
		return flock(descriptor, LOCK_SH | LOCK_NB) == 0;
	return kill((pid_t)header->pid, 0) != 0 && errno == ESRCH;
}

/* The program may have left a gzipped or reduced copy of a trace, and another run may have taken
 * the name since it was listed. */
static int open_if_finished(const struct listed_trace *file)
{
	int descriptor = open(file->path, O_RDWR | O_CLOEXEC);
	struct trace_header header;
	if (descriptor < 0 ||
	    (pread(descriptor, &header, sizeof header, 0) == sizeof header &&
	     memcmp(&header, &file->header, offsetof(struct trace_header, flags)) == 0 &&
	     !(header.flags & TRACE_REDUCED) && writer_has_gone(descriptor, &header)))
		return descriptor;
	close(descriptor);
	return -1;
}

bool is_finished_trace(const struct listed_trace *file)
{
	int descriptor = open_if_finished(file);
	if (descriptor >= 0)
		close(descriptor);
	return descriptor >= 0;
}

struct trace *finished_trace_open(const struct listed_trace *file)
{
	int descriptor = open_if_finished(file);
	struct trace *trace = descriptor < 0 ? NULL : trace_open(file->path, descriptor, false);
	if (!trace || (!trace->cut_short && !trace->damaged_at && trace_read_definitions(trace)))
		return trace;
	trace_close(trace);
	return NULL;
}

/* After the last whole chunk, since a killed process may have left one without its header. */
static uint64_t end_of_chunks(const struct trace *trace)
{
	uint64_t end = trace->header.header_size;
	for (size_t i = 0; i < trace->chunk_count; i++)
		end = MAX(end, trace->chunks[i].offset + trace->chunks[i].size);
	return end;
}

static bool write_whole(int descriptor, const char *bytes, size_t size, uint64_t offset)
{
	for (ssize_t count; size > 0;
	     bytes += count, size -= (size_t)count, offset += (size_t)count)
		if ((count = pwrite(descriptor, bytes, size, (off_t)offset)) <= 0)
			return false;
	return true;
}

static bool write_header(const struct trace *trace, uint64_t reserved_size)
{
	struct trace_header header = trace->header;
	header.reserved_size = reserved_size;
	return write_whole(trace->spool, (const char *)&header, sizeof header, 0);
}

/* Gives what went wrong, or NULL. A trace that stopped for want of room gets no larger. */
static const char *append(const struct trace *trace, const char *chunks, size_t size)
{
	uint64_t end = end_of_chunks(trace);
	if (trace->header.stop)
		return "its recording had stopped";
	if (end + size > trace->header.max_size)
		return "it would pass DIAGTRACE_MAX_SIZE";
	if (write_whole(trace->spool, chunks, size, end) && write_header(trace, end + size))
		return ftruncate(trace->spool, (off_t)(end + size)) == 0 ? NULL : strerror(errno);
	const char *problem = strerror(errno);
	if (ftruncate(trace->spool, (off_t)end) != 0 ||
	    ftruncate(trace->spool, (off_t)trace->size) != 0)
		print_message("%s may now read as damaged at its end", trace->process.path);
	return problem;
}

void finished_trace_append(const struct trace *trace, const char *chunks, size_t size)
{
	static bool has_warned;

	/* A second Ctrl-C must not leave half a chunk. */
	sigset_t all;
	sigset_t earlier;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &earlier);
	const char *problem = write_header(trace, trace->header.reserved_size)
				      ? append(trace, chunks, size)
				      : strerror(errno);
	sigprocmask(SIG_SETMASK, &earlier, NULL);
	if (problem && !has_warned)
		print_message("cannot add the samples to %s: %s", trace->process.path, problem);
	has_warned |= problem != NULL;
}
