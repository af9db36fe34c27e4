#include "writer/trace_file.h"

#include "common/base/version.h"
#include "runtime/clock.h"
#include "runtime/environment.h"
#include "runtime/mapping.h"
#include "runtime/memory.h"
#include "runtime/message.h"
#include "runtime/pause.h"
#include "runtime/run.h"
#include "runtime/settings.h"
#include "writer/size_limit.h"
#include "writer/trace_name.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define LONGEST_FLUSH_INTERVAL_NS 100000000
/* A leader stores the rest of the header from outside. */
#define OWN_HEADER_SIZE offsetof(struct trace_header, span_end_ticks)
#define MOST_GIVEN_BACK ((uint64_t)64 << 20)

/* All zeros until the file is created. */
struct trace_file {
	bool stopped;
	bool is_in_shortage;
	bool has_told_of_shortage;
	uint32_t generation;
	struct trace_header header;  /* our own copy, which nobody else can change */
	struct trace_header *mapped; /* the file's, or NULL if it is written through buffers */
	void *locking_page;	     /* of a file that is written through buffers */
	int error;
	dev_t device;
	ino_t inode;
	char path[PATH_MAX];
};

static struct trace_file *file;

void (*trace_file_created)(void);

bool trace_file_prepare(void)
{
	file = memory_map_for_this_process(sizeof *file);
	if (file)
		file->stopped = is_idle();
	run_note_process();
	return file && mappings_prepare();
}

void trace_file_after_fork(void)
{
	memset(file, 0, offsetof(struct trace_file, path));
	file->stopped = is_idle();
	mappings_after_fork();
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

const struct trace_header *trace_file_header(void)
{
	return &file->header;
}

int trace_file_error(void)
{
	return file->error;
}

/* Write real zeros, not a hole. A full disk then fails here, where we can record that, and not as a
 * SIGBUS in the middle of a call. */
static bool reserve(int descriptor, uint64_t offset, size_t size, bool buffered)
{
	size_t length = buffered ? 1 : size;
	return write_zeros_at(descriptor, length, offset + size - length);
}

/* The same inode may have been given other contents, as by cp or a shell's `>` or `>>`. */
static bool is_still_ours(int descriptor)
{
	struct stat status;
	uint64_t start_ticks;
	return fstat(descriptor, &status) == 0 && status.st_dev == file->device &&
	       status.st_ino == file->inode &&
	       (uint64_t)status.st_size == file->header.reserved_size &&
	       pread(descriptor, &start_ticks, sizeof start_ticks,
		     offsetof(struct trace_header, start_ticks)) == sizeof start_ticks &&
	       start_ticks == file->header.start_ticks;
}

/* No descriptor stays open: the program may close them all and reuse the numbers. */
int trace_file_reopen(void)
{
	int descriptor = storage_open(file->path, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
	if (descriptor < 0 || is_still_ours(descriptor))
		return descriptor;
	close(descriptor);
	errno = ESTALE;
	return -1;
}

/* Each word is stored whole, since a kill may come between any two. */
static void update_mapped_header(void)
{
	for (size_t offset = offsetof(struct trace_header, flags);
	     file->mapped && offset < OWN_HEADER_SIZE; offset += sizeof(uint64_t)) {
		uint64_t word;
		memcpy(&word, (const char *)&file->header + offset, sizeof word);
		__atomic_store_n((uint64_t *)((char *)file->mapped + offset), word,
				 __ATOMIC_RELAXED);
	}
}

static bool write_header_to(int descriptor)
{
	return write_at(descriptor, &file->header, OWN_HEADER_SIZE, 0);
}

static void publish_header(void)
{
	update_mapped_header();
	int descriptor = file->mapped && mappings_are_intact() ? -1 : trace_file_reopen();
	if (descriptor < 0)
		return;
	if (!write_header_to(descriptor) && file->stopped)
		resize(descriptor, file->header.reserved_size + TRACE_FAILURE_HOLE);
	close(descriptor);
}

void trace_file_stop(enum trace_stop reason, const char *cause)
{
	if (file->stopped)
		return;
	__atomic_store_n(&file->stopped, true, __ATOMIC_RELAXED);
	if (!file->generation) {
		message(MESSAGE_ERROR, "cannot create %s: %s; running untraced",
			*file->path ? file->path : "a trace", cause);
		return;
	}
	message(MESSAGE_ERROR, "cannot extend %s: %s; later calls are not recorded", file->path,
		cause);
	file->header.stop = reason;
	publish_header();
}

static void begin_shortage(const char *cause)
{
	if (!file->has_told_of_shortage)
		message(MESSAGE_WARNING, "cannot %s %s: %s; calls are left out until that passes",
			file->generation ? "extend" : "create", file->path, cause);
	file->is_in_shortage = file->has_told_of_shortage = true;
}

static void fail_for_errno(void)
{
	if (is_shortage(errno))
		begin_shortage(error_text(errno));
	else if (errno == ESTALE)
		trace_file_stop(TRACE_STOP_WRITE_FAILED, "it has been truncated or replaced");
	else
		trace_file_stop(errno == EFBIG ? TRACE_STOP_SIZE_LIMIT : TRACE_STOP_WRITE_FAILED,
				error_text(errno));
}

void trace_file_check(void)
{
	if (file->stopped || mappings_are_intact())
		return;
	mappings_detach();
	int descriptor = trace_file_reopen();
	if (descriptor >= 0)
		close(descriptor);
	trace_file_stop(TRACE_STOP_WRITE_FAILED, descriptor < 0
							 ? "it has been truncated or replaced"
							 : "its disk is full or has failed");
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
		.missed_calls = header->missed_calls,
		.max_size = settings.max_size,
	};
	memcpy(header->magic, TRACE_MAGIC, TRACE_MAGIC_SIZE);
	memcpy(header->run, this_run.id, sizeof header->run);
	gethostname(header->host, sizeof header->host - 1);
}

static bool write_header(const struct claimed_file *claimed)
{
	struct trace_header *header = &file->header;
	describe_process(header, TRACE_NOTES_EXIT_AT_ONCE | (settings.is_span ? TRACE_SPAN : 0) |
					 (claimed->locked ? TRACE_LOCKED : 0));
	struct stat status;
	if (fstat(claimed->descriptor, &status) != 0 ||
	    !disk_can_spare(claimed->descriptor, (uint64_t)status.st_size,
			    header->header_size - (uint64_t)status.st_size))
		return false;
	file->device = status.st_dev;
	file->inode = status.st_ino;
	return write_header_to(claimed->descriptor) &&
	       write_zeros_at(claimed->descriptor, header->header_size - OWN_HEADER_SIZE,
			      OWN_HEADER_SIZE);
}

/* The mapping of the first page keeps the file's lock after the descriptor is closed, and until
 * this process ends or execs. So a buffered file has one too, and no child inherits it. */
static void map_header(int descriptor)
{
	size_t size = file->header.header_size;
	file->mapped = mapping_open(descriptor, 0, size);
	void *page = file->mapped;
	if (!page) {
		page = mmap(NULL, size, PROT_NONE, MAP_PRIVATE, descriptor, 0);
		file->locking_page = page == MAP_FAILED ? NULL : page;
		file->header.flags |= TRACE_BUFFERED;
		file->header.flags &= page == MAP_FAILED ? ~(uint32_t)TRACE_LOCKED : UINT32_MAX;
		write_header_to(descriptor);
	}
	if (page != MAP_FAILED)
		madvise(page, size, MADV_DONTFORK);
	mappings_watch(file->mapped ? &file->mapped->start_ticks : NULL, file->header.start_ticks);
}

/* If the user has exported LD_PRELOAD, our own commands are traced too, and must not displace the
 * trace that they are reading. diag-bench is still traced if `diag-analyze run` started it, which
 * sets the variable below, or if its trace would hide no other run. */
static bool is_unwanted(void)
{
	const char *name = program_invocation_short_name;
	return strcmp(name, "diag-analyze") == 0 ||
	       (strcmp(name, "diag-bench") == 0 && !environment_get("DIAGTRACE_UNTRACED") &&
		trace_name_would_hide_a_run());
}

static bool create(void)
{
	static uint32_t generations;

	if (is_unwanted()) {
		message(MESSAGE_INFO, "not tracing %s over another run",
			program_invocation_short_name);
		__atomic_store_n(&file->stopped, true, __ATOMIC_RELAXED);
		return false;
	}
	if (settings.max_size < round_to_pages(sizeof file->header)) {
		trace_file_stop(TRACE_STOP_SIZE_LIMIT, "DIAGTRACE_MAX_SIZE is less than a page");
		return false;
	}
	struct claimed_file claimed;
	const char *problem = trace_name_claim(file->path, &claimed, write_header);
	if (problem) {
		file->error = errno;
		if (is_shortage(errno))
			begin_shortage(problem);
		else
			trace_file_stop(TRACE_STOP_WRITE_FAILED, problem);
		return false;
	}
	map_header(claimed.descriptor);
	close(claimed.descriptor);
	file->is_in_shortage = false;
	__atomic_store_n(&file->generation, ++generations, __ATOMIC_RELAXED);
	message(MESSAGE_INFO, "writing %s%s", file->path, file->mapped ? "" : " through buffers");
	if (trace_file_created)
		trace_file_created();
	return true;
}

/* During a shortage every call comes here, so the test for its end is a cheap one. */
static bool shortage_has_passed(void)
{
	int descriptor = storage_open("/", O_PATH);
	if (descriptor < 0 && is_shortage(errno))
		return false;
	if (descriptor >= 0)
		close(descriptor);
	file->is_in_shortage = false;
	return true;
}

bool trace_file_open(void)
{
	trace_file_check();
	if (file->stopped || (file->is_in_shortage && !shortage_has_passed()))
		return false;
	return file->generation || create();
}

void trace_file_note_missed(uint64_t calls)
{
	if (file->stopped)
		return;
	file->header.missed_calls += calls;
	update_mapped_header();
}

uint64_t trace_file_size(void)
{
	return file->header.reserved_size;
}

void trace_file_note_summary(void)
{
	file->header.flags |= TRACE_SUMMARISED;
	publish_header();
}

/* A quota does not show in the free space, so we learn of it only by using it up. Truncate the
 * trace to leave the program some room. A truncated list of calls is still readable, but a summary
 * is not, so that is left whole. */
static void give_back_quota(int descriptor)
{
	uint64_t size = file->header.reserved_size;
	uint64_t kept = size - MIN(size / 2, MOST_GIVEN_BACK);
	kept = MAX(kept - kept % file->header.header_size, file->header.header_size);
	if (file->header.flags & TRACE_SUMMARISED)
		return;
	mappings_detach();
	if (resize(descriptor, kept))
		file->header.reserved_size = kept;
}

static uint8_t *map_space(int descriptor, uint64_t offset, uint32_t size)
{
	uint8_t *base = NULL;
	if (reserve(descriptor, offset, size, !file->mapped))
		base = file->mapped ? mapping_open(descriptor, offset, size) : memory_map(size);
	if (!base) {
		int cause = errno;
		resize(descriptor, offset);
		if (cause == EDQUOT)
			give_back_quota(descriptor);
		errno = cause;
		return NULL;
	}
	file->header.reserved_size = offset + size;
	update_mapped_header();
	return base;
}

struct file_space trace_file_extend(uint32_t size)
{
	struct file_space space = {.size = size};
	space.offset = file->header.reserved_size;
	space.buffered = !file->mapped;
	int descriptor = trace_file_reopen();
	space.base = descriptor < 0 ? NULL : map_space(descriptor, space.offset, space.size);
	int cause = errno;
	if (descriptor >= 0)
		close(descriptor);
	errno = cause;
	if (!space.base)
		fail_for_errno();
	return space;
}

bool trace_file_write(const uint8_t *base, uint64_t offset, const struct byte_range *ranges,
		      size_t count)
{
	int descriptor = trace_file_reopen();
	bool written = descriptor >= 0;
	for (const struct byte_range *range = ranges; written && range < ranges + count; range++)
		written = offset + range->end <= file->header.reserved_size &&
			  write_at(descriptor, base + range->start, range->end - range->start,
				   offset + range->start);
	written = written && write_header_to(descriptor);
	int cause = errno;
	/* NFS reports a failed write only now. */
	if (descriptor >= 0 && close(descriptor) != 0 && written) {
		cause = errno;
		written = false;
	}
	errno = cause;
	if (!written)
		fail_for_errno();
	return written;
}

/* The next measurement is due when the run is twice as old, so the rate is never far out if the
 * process is killed. */
uint64_t trace_file_calibrate(void)
{
	uint64_t ns_per_tick = clock_measure_ns_per_tick();
	if (!file->generation || ns_per_tick == 0)
		return 0;
	file->header.ns_per_tick = ns_per_tick;
	update_mapped_header();
	uint64_t longest = ((uint64_t)LONGEST_FLUSH_INTERVAL_NS << 32) / ns_per_tick;
	uint64_t age = clock_ticks() - clock_start_ticks();
	return file->header.exit_ticks ? 0 : MIN(age, longest);
}

void trace_file_note_cpu_time(uint64_t cpu_ns, const uint64_t *wait_ns)
{
	file->header.cpu_ns = cpu_ns;
	file->header.cpu_wait_ns = wait_ns ? *wait_ns : 0;
	file->header.flags |= TRACE_HAS_CPU_TIME | (wait_ns ? TRACE_HAS_CPU_WAIT : 0);
	update_mapped_header();
}

void trace_file_note_exec(bool has_begun)
{
	file->header.flags &= ~(uint32_t)TRACE_REPLACED;
	file->header.flags |= has_begun ? TRACE_REPLACED : 0;
	publish_header();
}

/* A short run, or a summary, may never reopen the file, and so not notice that it has gone. */
static void stop_if_gone(void)
{
	int descriptor = trace_file_reopen();
	if (descriptor >= 0) {
		close(descriptor);
	} else if (errno == ENOENT || errno == ESTALE) {
		message(MESSAGE_WARNING,
			"%s was deleted, moved or changed while it was being written", file->path);
		__atomic_store_n(&file->stopped, true, __ATOMIC_RELAXED);
	}
}

void trace_file_note_status(int status, bool exits_at_once)
{
	file->header.flags |= exits_at_once ? TRACE_EXITED_AT_ONCE : 0;
	file->header.exit_status = (uint32_t)status & UINT8_MAX;
	if (file->generation)
		publish_header();
}

/* If every call was missed, a file that says so is better than none. */
void trace_file_note_exit(void)
{
	if (file->header.missed_calls > 0)
		trace_file_open();
	if (!file->generation)
		return;
	trace_file_calibrate();
	/* Keep an earlier time: MPI_Abort records the exit, and then takes a while to end the
	 * process. */
	if (!file->header.exit_ticks)
		file->header.exit_ticks = clock_ticks();
	publish_header();
	trace_file_check();
	if (!file->stopped && file->mapped)
		stop_if_gone();
}

bool trace_file_span_has_ended(void)
{
	return file->mapped && mappings_are_intact() &&
	       __atomic_load_n(&file->mapped->span_end_ticks, __ATOMIC_RELAXED);
}

void trace_file_end_span(void)
{
	int descriptor = file->generation ? trace_file_reopen() : -1;
	if (descriptor < 0)
		return;
	uint64_t ticks;
	if (pread(descriptor, &ticks, sizeof ticks, OWN_HEADER_SIZE) == sizeof ticks && !ticks) {
		ticks = file->header.exit_ticks ? file->header.exit_ticks : clock_ticks();
		write_at(descriptor, &ticks, sizeof ticks, OWN_HEADER_SIZE);
	}
	close(descriptor);
}

void trace_file_release(void)
{
	__atomic_store_n(&file->stopped, true, __ATOMIC_RELAXED);
	__atomic_store_n(&file->generation, 0, __ATOMIC_RELAXED);
	if (file->locking_page)
		munmap(file->locking_page, file->header.header_size);
	file->mapped = file->locking_page = NULL;
	mappings_release();
}

void trace_file_renew(void)
{
	memset(file, 0, offsetof(struct trace_file, path) + 1);
}
