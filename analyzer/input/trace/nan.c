#include "input/trace/nan.h"

#include "common/base/count.h"
#include "common/base/intern.h"
#include "common/call/nan_place.h"

struct nan_report read_nan_report(struct byte_reader *payload)
{
	static const enum nan_state states[] = {
		[TRACE_NAN_HANDED] = NAN_HANDED,
		[TRACE_NAN_MADE] = NAN_MADE,
		[TRACE_NAN_RETURNED] = NAN_RETURNED,
	};
	uint64_t origin = varint_get(payload);
	bool is_infinite = varint_get(payload) != 0;
	struct byte_reader name = bytes_get(payload);
	if (payload->overrun || origin == 0 || origin >= COUNT(states))
		return (struct nan_report){.state = NAN_NONE};
	return (struct nan_report){states[origin], is_infinite,
				   intern(name.next, (size_t)(name.end - name.next)),
				   nan_place_get(*payload)};
}
