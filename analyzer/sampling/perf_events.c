#include "sampling/perf_events.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/base/intern.h"
#include "common/format/samples.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* About 100 Hz, since a timer's interrupt can take 30 us in a virtual machine. It is no round
 * number, so that it does not keep step with a program's own timer. */
#define PERIOD_NS 9973000

/* Each user may lock only about 500 KiB for each CPU, and other launchers need theirs too. */
#define RING_SIZE ((size_t)64 << 10)

/* At this many, every second sample is dropped, and from then on half as many are kept. */
#define MOST_SAMPLES ((size_t)1 << 20)
#define MOST_MAP_EVENTS ((size_t)1 << 20)

struct ring {
	int descriptor;
	struct perf_event_mmap_page *page;
};

/* A new mapping of code, or with no `object` a fork. */
struct map_event {
	uint64_t time_ns;
	uint32_t pid;
	uint32_t parent;
	const char *object;
	uint64_t start;
	uint64_t size;
	uint64_t offset;
	const struct map_event *earlier; /* the mapping before it in its process */
};

union record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		uint64_t address;
		uint32_t pid, tid;
		uint64_t time_ns;
	} sample;
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		uint64_t start, size, offset;
		char path[PATH_MAX + 64];
	} map;
	struct {
		struct perf_event_header header;
		uint32_t pid, parent, tid, parent_tid;
	} fork;
};

static size_t data_size(void)
{
	return MAX(RING_SIZE, (size_t)getpagesize());
}

static void close_rings(struct perf_events *events)
{
	for (size_t i = 0; i < events->ring_count; i++) {
		munmap(events->rings[i].page, (size_t)getpagesize() + data_size());
		close(events->rings[i].descriptor);
	}
	events->ring_count = 0;
}

static bool open_ring(struct perf_events *events, int cpu)
{
	struct perf_event_attr attributes = {
		.size = sizeof attributes,
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.sample_period = PERIOD_NS,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.disabled = true,
		.enable_on_exec = true,
		.inherit = true,
		.exclude_kernel = true,
		.exclude_hv = true,
		.mmap = true,
		.task = true,
		.sample_id_all = true,
		.use_clockid = true,
		.clockid = CLOCK_MONOTONIC,
	};
	struct ring ring = {.descriptor = (int)syscall(SYS_perf_event_open, &attributes, 0, cpu, -1,
						       PERF_FLAG_FD_CLOEXEC)};
	if (ring.descriptor < 0) {
		/* A CPU may be configured and yet offline. */
		if (errno != ENODEV)
			events->problem = format_text(PERF_REFUSED " (%s)", strerror(errno));
		return !events->problem;
	}
	ring.page = mmap(NULL, (size_t)getpagesize() + data_size(), PROT_READ | PROT_WRITE,
			 MAP_SHARED, ring.descriptor, 0);
	if (ring.page == MAP_FAILED) {
		events->problem =
			format_text("perf's buffers could not be locked (%s)", strerror(errno));
		close(ring.descriptor);
		return false;
	}
	APPEND(events->rings, events->ring_count, ring);
	return true;
}

/* A seccomp filter may kill the caller rather than fail the call, as systemd's does by default. So
 * a child tries it first. */
static bool is_fatal_to_open(void)
{
	if (prctl(PR_GET_SECCOMP) <= 0)
		return false;
	pid_t child = fork();
	if (child == 0) {
		prctl(PR_SET_DUMPABLE, 0);
		syscall(SYS_perf_event_open, NULL, 0, 0, -1, 0);
		_exit(EXIT_SUCCESS);
	}
	int status;
	return child > 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status) &&
	       WTERMSIG(status) == SIGSYS;
}

/* An event that children inherit needs a buffer for each CPU. */
void perf_events_start(struct perf_events *events)
{
	*events = (struct perf_events){.sample_ns = PERIOD_NS};
	if (is_fatal_to_open()) {
		events->problem = format_text(PERF_REFUSED " (by a seccomp filter)");
		return;
	}
	long cpus = sysconf(_SC_NPROCESSORS_CONF);
	for (int cpu = 0; cpu < cpus && open_ring(events, cpu); cpu++)
		;
	if (events->problem)
		close_rings(events);
}

static void add_sample(struct perf_events *events, struct native_sample sample)
{
	if (events->arrivals++ % (events->sample_ns / PERIOD_NS) != 0)
		return;
	if (events->count == MOST_SAMPLES) {
		events->count /= 2;
		events->sample_ns *= 2;
		for (size_t i = 0; i < events->count; i++)
			events->samples[i] = events->samples[2 * i];
	}
	events->samples[events->count++] = sample;
}

static void add_record(struct perf_events *events, const union record *record)
{
	unsigned type = record->header.type;
	if (type == PERF_RECORD_SAMPLE) {
		add_sample(events,
			   (struct native_sample){record->sample.time_ns, record->sample.address,
						  NULL, record->sample.pid, record->sample.tid});
		return;
	}
	struct map_event event = {0};
	if (type == PERF_RECORD_MMAP)
		event = (struct map_event){.pid = record->map.pid,
					   .object = intern_text(record->map.path),
					   record->map.start,
					   record->map.size,
					   record->map.offset};
	else if (type == PERF_RECORD_FORK && record->fork.pid != record->fork.parent)
		event = (struct map_event){.pid = record->fork.pid, .parent = record->fork.parent};
	/* sample_id_all puts the time at the end of every other record. */
	memcpy(&event.time_ns, (const char *)record + record->header.size - sizeof event.time_ns,
	       sizeof event.time_ns);
	if (event.pid && events->map_event_count < MOST_MAP_EVENTS)
		APPEND(events->map_events, events->map_event_count, event);
}

static void copy_from_ring(void *to, const struct ring *ring, uint64_t position, size_t size)
{
	const char *data = (const char *)ring->page + getpagesize();
	size_t start = position % data_size();
	size_t first = MIN(size, data_size() - start);
	memcpy(mempcpy(to, data + start, first), data, size - first);
}

void perf_events_collect(struct perf_events *events)
{
	static union record record;

	/* Only the pages that are written take memory. */
	if (!events->samples && events->ring_count > 0)
		events->samples = checked(malloc(MOST_SAMPLES * sizeof *events->samples));
	for (const struct ring *ring = events->rings; ring < events->rings + events->ring_count;
	     ring++) {
		uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
		for (uint64_t tail = ring->page->data_tail; tail < head;
		     tail += record.header.size) {
			copy_from_ring(&record, ring, tail, sizeof record.header);
			if (record.header.size > sizeof record)
				continue;
			copy_from_ring(&record, ring, tail, record.header.size);
			add_record(events, &record);
		}
		__atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
	}
}

/* Samples and map events both start with their time. */
static int by_time(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left;
	uint64_t b = *(const uint64_t *)right;
	return (a > b) - (a < b);
}

static const struct map_event **newest_mapping(struct hash_table *processes, uint32_t pid)
{
	return hash_table_obtain(processes, hash_word(0, pid), sizeof(struct map_event *));
}

static void locate(struct native_sample *sample, const struct map_event *mapping)
{
	while (mapping && sample->address - mapping->start >= mapping->size)
		mapping = mapping->earlier;
	bool is_anonymous = !mapping || strcmp(mapping->object, "//anon") == 0;
	sample->object = is_anonymous ? intern_text(ANONYMOUS_CODE) : mapping->object;
	sample->address = is_anonymous ? 0 : sample->address - mapping->start + mapping->offset;
}

/* The mappings are replayed in order of time, since a library may be unloaded and another take its
 * place. Each CPU's buffer has only a part of that story. */
void perf_events_finish(struct perf_events *events)
{
	perf_events_collect(events);
	close_rings(events);
	if (events->count > 0)
		qsort(events->samples, events->count, sizeof *events->samples, by_time);
	if (events->map_event_count > 0)
		qsort(events->map_events, events->map_event_count, sizeof *events->map_events,
		      by_time);
	struct hash_table processes = {0};
	size_t next = 0;
	for (size_t i = 0; i < events->count; i++) {
		struct native_sample *sample = &events->samples[i];
		for (; next < events->map_event_count &&
		       events->map_events[next].time_ns <= sample->time_ns;
		     next++) {
			struct map_event *event = &events->map_events[next];
			const struct map_event **newest = newest_mapping(&processes, event->pid);
			event->earlier = *newest;
			*newest =
				event->object ? event : *newest_mapping(&processes, event->parent);
		}
		locate(sample, *newest_mapping(&processes, sample->pid));
	}
	hash_table_free(&processes, free);
}

void perf_events_free(struct perf_events *events)
{
	free(events->problem);
	free(events->samples);
	free(events->rings);
	free(events->map_events);
}
