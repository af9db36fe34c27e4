#include "record/trace_file.h"

#include "record/clock.h"
#include "record/memory.h"
#include "record/message.h"
#include "record/run.h"
#include "record/settings.h"
#include "record/trace_name.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define LONGEST_UPKEEP_INTERVAL_NS 100000000
/* Calls stop this far short of the size limit, so that most summaries still fit under it. */
#define MOST_HEADROOM ((uint64_t)32 << 20)
#define MAX_SUMMARY_SIZE ((uint64_t)256 << 20)

/* All zeros until the file is created. */
struct trace_file {
	bool stopped;
	uint64_t summary_start; /* the size at which calls began to be added up, or 0 */
	uint32_t generation;
	struct trace_header *header; /* the file's own first page, unless buffered */
	struct trace_header buffered_header;
	dev_t device;
	ino_t inode;
	char path[PATH_MAX];
};

static struct trace_file *file;

bool trace_file_prepare(void)
{
	file = memory_map_for_this_process(sizeof *file);
	run_note_process();
	return file != NULL;
}

void trace_file_forget(void)
{
	memset(file, 0, offsetof(struct trace_file, path));
	run_note_process();
}

bool trace_file_has_stopped(void)
{
	return __atomic_load_n(&file->stopped, __ATOMIC_RELAXED);
}

bool trace_file_exists(void)
{
	return file && trace_file_generation() != 0;
}

uint32_t trace_file_generation(void)
{
	return __atomic_load_n(&file->generation, __ATOMIC_RELAXED);
}

const char *trace_file_path(void)
{
	return file->path;
}

static bool is_buffered(void)
{
	return file->header == &file->buffered_header;
}

/* Real zeros make a full disk fail here, and not as SIGBUS in the middle of a record. */
static bool reserve(int descriptor, uint64_t offset, size_t size, bool buffered)
{
	size_t length = buffered ? 1 : size;
	return write_zeros_at(descriptor, length, offset + size - length);
}

/* No descriptor stays open: the program may close them all and reuse the numbers. */
static int reopen(void)
{
	int descriptor = storage_open(file->path, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
	if (descriptor < 0)
		return -1;
	struct stat status;
	if (fstat(descriptor, &status) == 0 && status.st_dev == file->device &&
	    status.st_ino == file->inode)
		return descriptor;
	close(descriptor);
	errno = ESTALE;
	return -1;
}

static bool write_buffered_header(int descriptor)
{
	return !is_buffered() || write_at(descriptor, file->header, sizeof *file->header, 0);
}

static void publish_header(void)
{
	int descriptor = is_buffered() ? reopen() : -1;
	if (descriptor >= 0) {
		write_buffered_header(descriptor);
		close(descriptor);
	}
}

void trace_file_stop(enum trace_stop reason, const char *cause)
{
	if (file->stopped)
		return;
	__atomic_store_n(&file->stopped, true, __ATOMIC_RELAXED);
	if (!file->header) {
		message(MESSAGE_ERROR, "cannot create %s: %s; running untraced",
			*file->path ? file->path : "a trace", cause);
		return;
	}
	message(MESSAGE_ERROR, "cannot extend %s: %s; later calls are not recorded", file->path,
		cause);
	file->header->stop = reason;
	publish_header();
}

static void stop_for_errno(void)
{
	trace_file_stop(errno == EFBIG ? TRACE_STOP_SIZE_LIMIT : TRACE_STOP_WRITE_FAILED,
			errno == ESTALE ? "the file has been replaced" : error_text(errno));
}

static uint32_t round_to_pages(uint32_t size)
{
	uint32_t page = (uint32_t)getpagesize();
	return (size + page - 1) / page * page;
}

static void describe_process(struct trace_header *header, uint32_t flags)
{
	*header = (struct trace_header){
		.version = TRACE_VERSION,
		.header_size = round_to_pages(sizeof *header),
		.writer = DIAGTRACE_VERSION,
		.job = this_run.job,
		.pid = (uint32_t)run_pid(),
		.rank = this_run.rank,
		.start_unix_ns = clock_start_unix_ns(),
		.start_ticks = clock_start_ticks(),
		.flags = flags,
		.ns_per_tick = clock_measure_ns_per_tick(),
		.reserved_size = round_to_pages(sizeof *header),
	};
	memcpy(header->magic, TRACE_MAGIC, TRACE_MAGIC_SIZE);
	memcpy(header->run, this_run.id, sizeof header->run);
	gethostname(header->host, sizeof header->host - 1);
}

static bool write_header(const struct claimed_file *claimed)
{
	struct trace_header *header = &file->buffered_header;
	bool buffered = storage_is_remote(claimed->descriptor);
	describe_process(header,
			 (buffered ? TRACE_BUFFERED : 0) | (claimed->locked ? TRACE_LOCKED : 0));
	struct stat status;
	if (fstat(claimed->descriptor, &status) != 0)
		return false;
	file->device = status.st_dev;
	file->inode = status.st_ino;
	return write_at(claimed->descriptor, header, sizeof *header, 0) &&
	       reserve(claimed->descriptor, sizeof *header, header->header_size - sizeof *header,
		       buffered);
}

/* The mapping of the first page keeps the file's lock after the descriptor is closed, and until
 * this process ends or execs. So a buffered file has one too, and no child inherits it. */
static void map_header(int descriptor)
{
	struct trace_header *header = &file->buffered_header;
	bool buffered = header->flags & TRACE_BUFFERED;
	void *page = mmap(NULL, header->header_size, buffered ? PROT_NONE : PROT_READ | PROT_WRITE,
			  buffered ? MAP_PRIVATE : MAP_SHARED, descriptor, 0);
	if (page == MAP_FAILED)
		header->flags = TRACE_BUFFERED;
	else
		madvise(page, header->header_size, MADV_DONTFORK);
	file->header = header->flags & TRACE_BUFFERED ? header : page;
}

bool trace_file_open(void)
{
	static uint32_t generations;

	if (file->stopped || file->header)
		return !file->stopped;
	struct claimed_file claimed;
	const char *problem = trace_name_claim(file->path, &claimed, write_header);
	if (problem) {
		trace_file_stop(TRACE_STOP_WRITE_FAILED, problem);
		return false;
	}
	map_header(claimed.descriptor);
	close(claimed.descriptor);
	__atomic_store_n(&file->generation, ++generations, __ATOMIC_RELAXED);
	message(MESSAGE_INFO, "writing %s%s", file->path, is_buffered() ? " through buffers" : "");
	return true;
}

static uint8_t *map_space(int descriptor, uint64_t offset, uint32_t size)
{
	if (!reserve(descriptor, offset, size, is_buffered()))
		return NULL;
	file->header->reserved_size = offset + size;
	if (is_buffered())
		return write_buffered_header(descriptor) ? memory_map(size) : NULL;
	void *base =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)offset);
	return base == MAP_FAILED ? NULL : base;
}

bool trace_file_is_summary(void)
{
	return __atomic_load_n(&file->summary_start, __ATOMIC_RELAXED) != 0;
}

bool trace_file_turns_to_summary(uint32_t wanted)
{
	if (file->summary_start || !trace_file_open())
		return file->summary_start;
	uint64_t headroom =
		settings.max_size / 4 < MOST_HEADROOM ? settings.max_size / 4 : MOST_HEADROOM;
	if (!settings.summarises &&
	    file->header->reserved_size + wanted <= settings.max_size - headroom)
		return false;
	__atomic_store_n(&file->summary_start, file->header->reserved_size, __ATOMIC_RELAXED);
	file->header->flags |= TRACE_SUMMARISED;
	publish_header();
	if (!settings.summarises)
		message(MESSAGE_WARNING,
			"%s has reached DIAGTRACE_MAX_SIZE; later calls are kept as totals",
			file->path);
	return true;
}

struct file_space trace_file_extend(uint32_t least_size)
{
	struct file_space space = {.size = round_to_pages(least_size)};
	if (!trace_file_open())
		return space;
	space.offset = file->header->reserved_size;
	space.buffered = is_buffered();
	if (trace_file_turns_to_summary(space.size) &&
	    space.offset + space.size - file->summary_start > MAX_SUMMARY_SIZE) {
		trace_file_stop(TRACE_STOP_SIZE_LIMIT, "its summary has too many call paths");
		return space;
	}
	int descriptor = reopen();
	space.base = descriptor < 0 ? NULL : map_space(descriptor, space.offset, space.size);
	if (!space.base)
		stop_for_errno();
	if (descriptor >= 0)
		close(descriptor);
	return space;
}

bool trace_file_write(const uint8_t *base, uint64_t offset, const struct byte_range *ranges,
		      size_t count)
{
	int descriptor = reopen();
	bool written = descriptor >= 0;
	for (const struct byte_range *range = ranges; written && range < ranges + count; range++)
		written = write_at(descriptor, base + range->start, range->end - range->start,
				   offset + range->start);
	written = written && write_buffered_header(descriptor);
	if (!written)
		stop_for_errno();
	/* NFS reports a failed write only now. */
	if (descriptor >= 0 && close(descriptor) != 0) {
		stop_for_errno();
		written = false;
	}
	return written;
}

/* Due again when the run is twice as old, so the error in a killed run's times stays small. */
uint64_t trace_file_calibrate(void)
{
	uint64_t ns_per_tick = clock_measure_ns_per_tick();
	if (!file->header || ns_per_tick == 0)
		return 0;
	__atomic_store_n(&file->header->ns_per_tick, ns_per_tick, __ATOMIC_RELAXED);
	uint64_t longest = ((uint64_t)LONGEST_UPKEEP_INTERVAL_NS << 32) / ns_per_tick;
	uint64_t age = clock_ticks() - clock_start_ticks();
	return file->header->exit_ticks ? 0 : age < longest ? age : longest;
}

void trace_file_note_exec(bool has_begun)
{
	file->header->flags &= ~(uint32_t)TRACE_REPLACED;
	file->header->flags |= has_begun ? TRACE_REPLACED : 0;
	publish_header();
}

/* A short run, or a summary, may have had no cause to reopen the file since it went. */
static void warn_if_gone(void)
{
	int descriptor = reopen();
	if (descriptor >= 0)
		close(descriptor);
	else if (errno == ENOENT || errno == ESTALE)
		message(MESSAGE_WARNING, "%s was deleted or moved while it was being written",
			file->path);
}

void trace_file_note_exit(void)
{
	if (!file->header)
		return;
	trace_file_calibrate();
	file->header->exit_ticks = clock_ticks();
	publish_header();
	if (!file->stopped && !is_buffered())
		warn_if_gone();
}
