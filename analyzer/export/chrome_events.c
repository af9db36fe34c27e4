#include "export/chrome_events.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"

#include <inttypes.h>
#include <stdlib.h>

/* Linux's PID_MAX_LIMIT, which no pid or tid reaches. */
#define FIRST_FRESH_ID (1U << 22)

struct id {
	const struct process *process;
	uint32_t real;
	uint32_t shown;
};

static bool same_id(const void *item, const void *key)
{
	const struct id *a = item;
	const struct id *b = key;
	return a->process == b->process && a->real == b->real;
}

uint32_t timeline_fresh_id(struct timeline *timeline)
{
	return FIRST_FRESH_ID + timeline->fresh_ids++;
}

uint32_t timeline_id(struct timeline *timeline, const struct process *process, uint32_t real_id)
{
	struct id wanted = {process, real_id, real_id};
	uint64_t hash = hash_word(hash_word(0, (uintptr_t)process), real_id);
	struct id *id = hash_table_find(&timeline->ids, hash, same_id, &wanted);
	if (id)
		return id->shown;
	id = allocate(sizeof *id);
	*id = wanted;
	hash_table_add(&timeline->ids, hash, id);
	uint64_t number = hash_word(0, real_id);
	if (real_id == 0 || real_id >= FIRST_FRESH_ID ||
	    hash_table_find(&timeline->in_use, number, NULL, NULL))
		id->shown = timeline_fresh_id(timeline);
	else
		hash_table_add(&timeline->in_use, number, id);
	return id->shown;
}

cJSON *microseconds_json(uint64_t ns)
{
	char text[32];
	snprintf(text, sizeof text, "%" PRIu64 ".%03u", ns / 1000, (unsigned)(ns % 1000));
	return cJSON_CreateRaw(text);
}

cJSON *new_event(const char *phase, const char *name, const char *category, struct track track,
		 uint64_t time_ns)
{
	cJSON *event = cJSON_CreateObject();
	json_add(event, "ph", json_text(phase));
	json_add(event, "name", json_text(name));
	json_add(event, "cat", json_text(category));
	json_add(event, "pid", json_count(track.pid));
	json_add(event, "tid", json_count(track.tid));
	json_add(event, "ts", microseconds_json(time_ns));
	return event;
}

void timeline_add(struct timeline *timeline, cJSON *event)
{
	json_print_element(timeline->out, timeline->event_count++, event);
}

static void describe(struct timeline *timeline, struct track track, const char *property,
		     const char *key, cJSON *value)
{
	cJSON *event = new_event("M", property, "__metadata", track, 0);
	json_add(json_add(event, "args", cJSON_CreateObject()), key, value);
	timeline_add(timeline, event);
}

void timeline_name_process(struct timeline *timeline, uint32_t pid, char *name, size_t position)
{
	struct track track = {pid, pid};
	describe(timeline, track, "process_name", "name", json_text(name));
	describe(timeline, track, "process_sort_index", "sort_index", json_count(position));
	free(name);
}

void timeline_name_track(struct timeline *timeline, struct track track, char *name)
{
	describe(timeline, track, "thread_name", "name", json_text(name));
	free(name);
}

void timeline_release(struct timeline *timeline)
{
	hash_table_free(&timeline->in_use, NULL);
	hash_table_free(&timeline->ids, free);
}
