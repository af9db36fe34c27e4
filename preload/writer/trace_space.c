#include "writer/trace_space.h"

#include "runtime/clock.h"
#include "runtime/memory.h"
#include "runtime/message.h"
#include "runtime/settings.h"
#include "writer/size_limit.h"

#include <string.h>
#include <sys/param.h>

#define LIMIT_LIFETIME_NS 100000000
/* The last quarter of the size limit is kept for the summary, but within these bounds. Under a very
 * small limit, calls still get a quarter. */
#define LEAST_HEADROOM ((uint64_t)512 << 10)
#define MOST_HEADROOM ((uint64_t)32 << 20)
#define MAX_SUMMARY_SIZE ((uint64_t)256 << 20)
/* Near the limit, a chunk shrinks to this fraction of the room that is left. */
#define CHUNK_SHARE 16

static struct trace_space {
	uint64_t summary_start; /* the size at which calls began to be added up, or 0 */
	struct size_limit limit;
	uint64_t limit_expiry_ns;
} * space;

bool trace_space_prepare(void)
{
	space = memory_map_for_this_process(sizeof *space);
	return space != NULL;
}

void trace_space_reset(void)
{
	*space = (struct trace_space){0};
}

static void stop_at_limit(void)
{
	char cause[80];
	stpcpy(stpcpy(cause, "it has reached "), space->limit.name);
	trace_file_stop(space->limit.reason, cause);
}

/* Asking a network file system for its free space is slow. */
static uint64_t size_limit(void)
{
	uint64_t now = clock_monotonic_ns();
	if (now >= space->limit_expiry_ns || space->limit.is_volatile) {
		space->limit = size_limit_for(trace_file_path(), trace_file_size());
		space->limit_expiry_ns = now + LIMIT_LIFETIME_NS;
	}
	return space->limit.bytes;
}

static uint64_t room_below(uint64_t limit)
{
	return limit > trace_file_size() ? limit - trace_file_size() : 0;
}

static uint64_t room_for_calls(void)
{
	uint64_t limit = size_limit();
	uint64_t headroom = MAX(limit / 4, MIN(limit - limit / 4, LEAST_HEADROOM));
	return room_below(limit - MIN(headroom, MOST_HEADROOM));
}

bool trace_is_summary(void)
{
	return __atomic_load_n(&space->summary_start, __ATOMIC_RELAXED) != 0;
}

bool trace_switches_to_summary(uint32_t least_size)
{
	if (space->summary_start || !trace_file_open())
		return space->summary_start;
	if (!settings.summarises && round_to_pages(least_size) <= room_for_calls())
		return false;
	__atomic_store_n(&space->summary_start, trace_file_size(), __ATOMIC_RELAXED);
	trace_file_note_summary();
	if (!settings.summarises)
		message(MESSAGE_WARNING, "%s has reached %s; later calls are kept as totals",
			trace_file_path(), space->limit.name);
	return true;
}

uint64_t trace_space_left(void)
{
	return room_below(size_limit());
}

unsigned trace_summary_percent(void)
{
	uint64_t used = trace_file_size() - space->summary_start;
	return used ? (unsigned)(100 * used / (used + trace_space_left())) : 0;
}

/* Stops recording and gives 0 if there is no room. */
static uint32_t size_to_grant(uint32_t least_size, uint32_t usual_size)
{
	uint64_t share =
		trace_switches_to_summary(least_size) ? trace_space_left() : room_for_calls();
	uint32_t size = round_to_pages(MAX(least_size, MIN(usual_size, share / CHUNK_SHARE)));
	if (size > room_below(space->limit.bytes)) {
		stop_at_limit();
		return 0;
	}
	if (space->summary_start &&
	    trace_file_size() + size - space->summary_start > MAX_SUMMARY_SIZE) {
		trace_file_stop(TRACE_STOP_SIZE_LIMIT, "its summary has too many call paths");
		return 0;
	}
	return size;
}

struct file_space trace_space_take(uint32_t least_size, uint32_t usual_size)
{
	uint32_t size = trace_file_open() ? size_to_grant(least_size, usual_size) : 0;
	return size ? trace_file_extend(size) : (struct file_space){0};
}
