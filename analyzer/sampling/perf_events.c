#include "sampling/perf_events.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/base/intern.h"
#include "common/format/samples.h"
#include "sampling/process_tree.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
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
#define THREAD_RING_SIZE ((size_t)16 << 10)

/* At this many, every second sample is dropped, and from then on half as many are kept. */
#define MOST_SAMPLES ((size_t)1 << 20)
#define MOST_MAP_EVENTS ((size_t)1 << 20)

struct ring {
	int descriptor;
	struct perf_event_mmap_page *page;
	size_t size; /* of its data */
	pid_t pid;   /* these two are 0 for a CPU's buffer */
	pid_t tid;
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

static void close_ring(const struct ring *ring)
{
	munmap(ring->page, (size_t)getpagesize() + ring->size);
	close(ring->descriptor);
}

static void close_rings(struct perf_events *events)
{
	for (size_t i = 0; i < events->ring_count; i++)
		close_ring(&events->rings[i]);
	events->ring_count = 0;
}

/* Opens the buffer of one thread, or with a `tid` of 0 that of our children on one CPU. */
static bool open_ring(struct perf_events *events, pid_t pid, pid_t tid, int cpu)
{
	struct perf_event_attr attributes = {
		.size = sizeof attributes,
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.sample_period = PERIOD_NS,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.disabled = !tid,
		.enable_on_exec = !tid,
		.inherit = !tid,
		.exclude_kernel = true,
		.exclude_hv = true,
		.mmap = true,
		.task = true,
		.sample_id_all = true,
		.use_clockid = true,
		.clockid = CLOCK_MONOTONIC,
	};
	struct ring ring = {.descriptor = (int)syscall(SYS_perf_event_open, &attributes, tid, cpu,
						       -1, PERF_FLAG_FD_CLOEXEC),
			    .size = MAX(tid ? THREAD_RING_SIZE : RING_SIZE, (size_t)getpagesize()),
			    .pid = pid,
			    .tid = tid};
	if (ring.descriptor < 0) {
		/* A CPU may be configured and yet offline, and a thread may have ended. */
		if (errno != ENODEV && errno != ESRCH)
			events->problem = format_text(PERF_REFUSED " (%s)", strerror(errno));
		return !events->problem;
	}
	ring.page = mmap(NULL, (size_t)getpagesize() + ring.size, PROT_READ | PROT_WRITE,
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

void perf_events_start_empty(struct perf_events *events)
{
	*events = (struct perf_events){.sample_ns = PERIOD_NS};
	if (is_fatal_to_open())
		events->problem = format_text(PERF_REFUSED " (by a seccomp filter)");
}

/* An event that children inherit needs a buffer for each CPU. */
void perf_events_start(struct perf_events *events)
{
	perf_events_start_empty(events);
	long cpus = sysconf(_SC_NPROCESSORS_CONF);
	for (int cpu = 0; cpu < cpus && !events->problem && open_ring(events, 0, 0, cpu); cpu++)
		;
	if (events->problem)
		close_rings(events);
}

/* The kernel reports only the mappings that are made from now on. */
static void add_present_mappings(struct perf_events *events, pid_t pid)
{
	char *path = format_text("/proc/%d/maps", (int)pid);
	FILE *maps = fopen(path, "re");
	free(path);
	char *line = NULL;
	for (size_t size = 0; maps && getline(&line, &size, maps) > 0;) {
		struct map_event event = {.pid = (uint32_t)pid};
		uint64_t end;
		char access[5];
		int name = 0;
		line[strcspn(line, "\n")] = '\0';
		// NOLINTNEXTLINE(cert-err34-c): the kernel writes these numbers.
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %n", &event.start,
			   &end, access, &event.offset, &name) != 4 ||
		    !strchr(access, 'x') || !name || !line[name])
			continue;
		event.size = end - event.start;
		event.object = intern_text(line + name);
		APPEND(events->map_events, events->map_event_count, event);
	}
	free(line);
	if (maps)
		fclose(maps);
}

/* Closes the buffers of the process's threads that have ended, and takes out of `tids` those that
 * have a buffer. Gives whether the process had any. */
static bool match_rings(struct perf_events *events, pid_t pid, pid_t *tids, size_t *count)
{
	bool is_known = false;
	size_t kept = 0;
	for (size_t i = 0; i < events->ring_count; i++) {
		struct ring ring = events->rings[i];
		size_t place = 0;
		while (place < *count && tids[place] != ring.tid)
			place++;
		is_known |= ring.pid == pid;
		if (ring.pid == pid && place == *count) {
			close_ring(&ring);
			continue;
		}
		if (place < *count)
			tids[place] = tids[--*count];
		events->rings[kept++] = ring;
	}
	events->ring_count = kept;
	return is_known;
}

/* An event that new threads inherit would need a descriptor for each thread on each CPU. */
void perf_events_follow(struct perf_events *events, pid_t pid)
{
	if (events->problem)
		return;
	size_t count;
	pid_t *tids = list_threads(pid, &count);
	perf_events_collect(events);
	bool is_known = match_rings(events, pid, tids, &count);
	for (size_t i = 0; i < count && open_ring(events, pid, tids[i], -1); i++)
		;
	free(tids);
	if (!is_known)
		add_present_mappings(events, pid);
	/* The samples of some threads must not pass for those of all. */
	if (events->problem) {
		close_rings(events);
		events->count = 0;
	}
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
						  .pid = record->sample.pid, record->sample.tid});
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
	size_t start = position % ring->size;
	size_t first = MIN(size, ring->size - start);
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
