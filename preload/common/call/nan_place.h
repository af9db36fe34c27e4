/* Where in an array a NaN or Inf lies, and how a trace stores that. */
#ifndef DIAGTRACE_COMMON_CALL_NAN_PLACE_H
#define DIAGTRACE_COMMON_CALL_NAN_PLACE_H

#include "common/call/call.h"
#include "common/format/trace_encoding.h"

/* A scalar has no place, and stores nothing. */
static inline uint8_t *nan_place_put(uint8_t *out, const struct nan_place *place)
{
	if (place->layout == PLACE_NONE)
		return out;
	const uint64_t numbers[] = {place->layout,  place->row,	   place->column, place->rows,
				    place->columns, place->offset, place->member};
	for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
		out = varint_put(out, numbers[i]);
	return out;
}

static inline struct nan_place nan_place_get(struct byte_reader in)
{
	uint64_t layout = varint_get(&in);
	struct nan_place place = {.layout = layout <= PLACE_IN_ROW_MAJOR ? layout : PLACE_NONE};
	place.row = varint_get(&in);
	place.column = varint_get(&in);
	place.rows = varint_get(&in);
	place.columns = varint_get(&in);
	place.offset = varint_get(&in);
	place.member = varint_get(&in);
	return in.overrun ? (struct nan_place){0} : place;
}

#endif
