#include "input/trace/file.h"

#include "base/message.h"
#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "input/trace/index.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define FIXED_TEXT(field) intern(field, strnlen(field, sizeof(field)))

static bool has_magic(const struct trace_header *header)
{
	return memcmp(header->magic, TRACE_MAGIC, TRACE_MAGIC_SIZE) == 0;
}

bool trace_peek_each(const char *path, header_visitor *visit, void *context)
{
	struct stat status;
	gzFile file =
		stat(path, &status) == 0 && S_ISREG(status.st_mode) ? gzopen(path, "rbe") : NULL;
	if (!file)
		return true;
	struct trace_header header;
	bool goes_on = true;
	while (gzread(file, &header, sizeof header) == sizeof header && has_magic(&header)) {
		goes_on = visit(context, &header);
		if (!goes_on || !(header.flags & TRACE_FOLLOWED) ||
		    header.reserved_size < sizeof header || header.reserved_size > INT32_MAX ||
		    gzseek(file, (z_off_t)(header.reserved_size - sizeof header), SEEK_CUR) < 0)
			break;
	}
	gzclose(file);
	return goes_on;
}

static bool keep_first(void *first, const struct trace_header *header)
{
	*(struct trace_header *)first = *header;
	return false;
}

bool trace_peek(const char *path, struct trace_header *header)
{
	return !trace_peek_each(path, keep_first, header);
}

static bool read_header(struct trace *trace, int descriptor)
{
	const char *path = trace->process.path;
	struct trace_header *header = &trace->header;
	ssize_t length = pread(descriptor, header, sizeof *header, (off_t)trace->start);
	if (length < 0)
		print_message("%s: %s", path, strerror(errno));
	else if (!has_magic(header))
		print_message("%s: not a diagtrace trace", path);
	else if (header->version > TRACE_VERSION)
		print_message("%s: format %" PRIu32
			      " (diagtrace %.16s) is newer than this build, which reads "
			      "up to format %d",
			      path, header->version, header->writer, TRACE_VERSION);
	else if (length < (ssize_t)sizeof *header)
		print_message("%s: cut short at byte %zd, inside its header", path, length);
	else if (header->version == 0 || header->header_size == 0 ||
		 header->header_size % TRACE_BLOCK_SIZE != 0 || header->ns_per_tick == 0)
		print_message("%s: its header is damaged", path);
	else
		return true;
	return false;
}

static enum process_fate find_fate(const struct trace_header *header, int descriptor)
{
	if (header->exit_ticks)
		return PROCESS_EXITED;
	if (header->flags & TRACE_REDUCED)
		return header->flags & TRACE_WAS_RUNNING ? PROCESS_RUNNING : PROCESS_VANISHED;
	if (flock(descriptor, LOCK_SH | LOCK_NB) != 0)
		return errno == EWOULDBLOCK ? PROCESS_RUNNING : PROCESS_VANISHED;
	flock(descriptor, LOCK_UN);
	return PROCESS_VANISHED;
}

static const char *stop_cause(uint32_t stop)
{
	switch (stop) {
	case TRACE_STOP_NONE:
		return NULL;
	case TRACE_STOP_SIZE_LIMIT:
		return "at a size limit";
	case TRACE_STOP_LOW_DISK:
		return "to leave the program room on a nearly full disk";
	default:
		return "when a write failed";
	}
}

/* What became of the process after its span is no part of the trace. */
static void end_at_span(struct trace_header *header)
{
	header->exit_ticks = header->span_end_ticks;
	header->exit_status = 0;
	header->flags &= ~(uint32_t)(TRACE_REPLACED | TRACE_EXITED_AT_ONCE);
}

/* The size is taken after the header, so that a trace which is growing does not look cut short. */
static struct trace *open_at(const char *path, int descriptor, uint64_t start)
{
	struct trace *trace = allocate(sizeof *trace);
	const struct trace_header *header = &trace->header;
	trace->process.path = intern_text(path);
	trace->start = start;
	struct stat status;
	if (!read_header(trace, descriptor) || fstat(descriptor, &status) != 0) {
		free(trace);
		return NULL;
	}
	uint64_t size = (uint64_t)status.st_size - start;
	trace->cut_short = size < header->reserved_size;
	trace->size = start + ((header->flags & TRACE_REDUCED) && !trace->cut_short
				       ? header->reserved_size
				       : size);
	if (!(header->flags & TRACE_REDUCED) && !trace->cut_short && !header->stop &&
	    size % TRACE_BLOCK_SIZE == TRACE_FAILURE_HOLE)
		trace->header.stop = TRACE_STOP_WRITE_FAILED;
	if (header->span_end_ticks)
		end_at_span(&trace->header);
	trace->spool = -1;
	trace->process = (struct process){
		.path = trace->process.path,
		.writer = FIXED_TEXT(header->writer),
		.run = FIXED_TEXT(header->run),
		.host = FIXED_TEXT(header->host),
		.pid = header->pid,
		.rank = header->rank,
		.fate = find_fate(header, descriptor),
		.exit_status = header->exit_status,
		.exited_at_once = header->flags & TRACE_EXITED_AT_ONCE,
		.hides_exit_at_once = !(header->flags & TRACE_NOTES_EXIT_AT_ONCE),
		.is_damaged = trace->cut_short || (header->flags & TRACE_LOSSY),
		.may_lack_last_calls = (header->flags & TRACE_BUFFERED) && !header->exit_ticks &&
				       !(header->flags & TRACE_REPLACED),
		.stop_cause = stop_cause(header->stop),
		.missed_calls = header->missed_calls,
		.is_summarised = header->flags & TRACE_SUMMARISED,
		.is_reduced = header->flags & TRACE_REDUCED,
		.called_exec = header->flags & TRACE_REPLACED,
		.is_span = header->flags & TRACE_SPAN,
		.outlived_span = header->span_end_ticks != 0,
		.start_unix_ns = header->start_unix_ns,
		.cpu_ns = header->cpu_ns,
		.cpu_wait_ns = header->cpu_wait_ns,
		.knows_cpu_time = header->flags & TRACE_HAS_CPU_TIME,
		.knows_cpu_wait = header->flags & TRACE_HAS_CPU_WAIT,
		.facts = allocate(0), /* Views form the pointer to its end. */
	};
	struct process *process = &trace->process;
	process->incomplete =
		process->is_damaged || process->may_lack_last_calls || process->stop_cause;
	trace_index_chunks(trace, descriptor);
	return trace;
}

struct trace *trace_open(const char *path, int descriptor, bool reopenable)
{
	struct trace *trace = open_at(path, descriptor, 0);
	if (trace && !reopenable)
		trace->spool = descriptor;
	else
		close(descriptor);
	return trace;
}

/* A damaged header costs only its own process. */
struct trace *trace_open_next(const struct trace *previous, size_t *losses)
{
	if (!(previous->header.flags & TRACE_FOLLOWED))
		return NULL;
	const char *path = previous->process.path;
	int descriptor = previous->spool >= 0 ? previous->spool : open(path, O_RDONLY | O_CLOEXEC);
	struct trace *next = NULL;
	struct trace_header header;
	uint64_t expected = previous->size > previous->start ? previous->size
							     : previous->start + TRACE_BLOCK_SIZE;
	for (uint64_t start = expected;
	     !next && pread(descriptor, &header, sizeof header, (off_t)start) == sizeof header;
	     start += TRACE_BLOCK_SIZE)
		next = has_magic(&header) ? open_at(path, descriptor, start) : NULL;
	if (!next || next->start != expected) {
		++*losses;
		print_message("%s: %s at byte %" PRIu64 "; some of its processes are missing", path,
			      next ? "damaged" : "cut short or damaged", expected);
	}
	if (next)
		next->spool = previous->spool;
	if (previous->spool < 0 && descriptor >= 0)
		close(descriptor);
	return next;
}

void trace_report_losses(const struct trace *trace)
{
	const struct process *process = &trace->process;
	if (trace->cut_short)
		print_message("%s: cut short at byte %" PRIu64 " of %" PRIu64
			      "; reading it as far as it goes",
			      process->path, trace->size,
			      trace->start + trace->header.reserved_size);
	if (trace->damaged_at)
		print_message("%s: damaged, first in the chunk at byte %" PRIu64
			      "; the calls in damaged chunks are left out",
			      process->path, trace->damaged_at);
	if (process->missed_calls > 0)
		print_message("%s: recording had a gap, in which %" PRIu64
			      " call%s went unrecorded",
			      process->path, process->missed_calls,
			      process->missed_calls == 1 ? "" : "s");
	if (process->stop_cause)
		print_message("%s: recording stopped early, %s; later calls are missing",
			      process->path, process->stop_cause);
	if (trace->header.flags & TRACE_LOSSY)
		print_message("%s: the trace of process %" PRIu32
			      " was cut short or damaged when it was reduced",
			      process->path, process->pid);
	if (trace->header.flags & TRACE_WAS_RUNNING)
		print_message("%s: process %" PRIu32
			      " was still running when its trace was reduced",
			      process->path, process->pid);
	else if (process->fate == PROCESS_RUNNING)
		print_message("%s: process %" PRIu32
			      " is still running; these are its calls so far",
			      process->path, process->pid);
	else if (process->may_lack_last_calls)
		print_message(
			"%s: written through buffers by a process that did not exit normally; its "
			"last calls may be missing",
			process->path);
}

/* The processes of a reduced file share one temporary copy, so it is left open. */
void trace_close(struct trace *trace)
{
	if (trace->spool >= 0 && !(trace->header.flags & TRACE_REDUCED))
		close(trace->spool);
	hash_table_free(&trace->defined, NULL);
	hash_table_free(&trace->stacks, NULL);
	hash_table_free(&trace->providers, free);
	free(trace->process.line_times);
	free(trace->process.native_times);
	free(trace->process.matrix_uses);
	free(trace->process.facts);
	free(trace->process.functions);
	free(trace->device_times);
	free(trace->chunks);
	free(trace->threads);
	free(trace);
}
