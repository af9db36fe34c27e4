#include "input/trace/trace.h"

void trace_note_damage(struct trace *trace, uint64_t offset)
{
	if (!trace->damaged_at || offset < trace->damaged_at)
		trace->damaged_at = offset;
	trace->process.incomplete = trace->process.is_damaged = true;
}
