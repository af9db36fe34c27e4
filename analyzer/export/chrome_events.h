/* The events of a Chrome trace, and the numbers of the tracks that they lie on. */
#ifndef DIAGTRACE_EXPORT_CHROME_EVENTS_H
#define DIAGTRACE_EXPORT_CHROME_EVENTS_H

#include "base/json.h"
#include "base/process.h"
#include "common/base/hash_table.h"

/* From --from, --to and --min-duration. */
struct timeline_limits {
	uint64_t from_ns;
	uint64_t to_ns;
	uint64_t shortest_ns;
};

struct track {
	uint32_t pid;
	uint32_t tid;
};

struct timeline {
	FILE *out;
	struct timeline_limits limits;
	size_t event_count;
	size_t slice_count;
	size_t arrow_count;
	uint64_t largest_delay_ns; /* the most by which GPU work was shifted; see `streams` */
	uint32_t fresh_ids;
	struct hash_table ids;	  /* by process and real id */
	struct hash_table in_use; /* the real ids that are shown unchanged */
};

static inline bool is_in_time_range(const struct timeline *timeline, uint64_t start_ns,
				    uint64_t duration_ns)
{
	const struct timeline_limits *limits = &timeline->limits;
	return start_ns < limits->to_ns &&
	       (start_ns >= limits->from_ns || duration_ns > limits->from_ns - start_ns);
}

/* The pid or tid to show. It is the real one, unless another process has already used that number,
 * as can happen across hosts. It is then a fresh id, which no real process can have. */
uint32_t timeline_id(struct timeline *timeline, const struct process *process, uint32_t real_id);
uint32_t timeline_fresh_id(struct timeline *timeline);

cJSON *new_event(const char *phase, const char *name, const char *category, struct track track,
		 uint64_t time_ns);
cJSON *microseconds_json(uint64_t ns);

/* Each of these deletes or frees what it is given. */
void timeline_add(struct timeline *timeline, cJSON *event);
void timeline_name_process(struct timeline *timeline, uint32_t pid, char *name, size_t position);
void timeline_name_track(struct timeline *timeline, struct track track, char *name);

void timeline_release(struct timeline *timeline);

#endif
