/* The GPU streams of one process in a Chrome trace, with an arrow from each launch to its work. */
#ifndef DIAGTRACE_EXPORT_CHROME_STREAMS_H
#define DIAGTRACE_EXPORT_CHROME_STREAMS_H

#include "common/base/hash_table.h"
#include "export/chrome_events.h"

struct trace;

struct streams {
	struct timeline *timeline;
	struct stream_work *work; /* sorted by correlation id */
	size_t count;
	struct hash_table replays; /* by entry */
	/* The GPU's clock may be behind the host's. All work is drawn this much later, which is
	 * just enough that none starts before its launch. */
	uint64_t delay_ns;
};

void streams_open(struct streams *streams, struct timeline *timeline, struct trace *trace);

/* Notes the work that a call launched. `source` is the track on which the call or one of its
 * callers is shown, or NULL for no arrow. */
void streams_note_launch(struct streams *streams, const struct call *call, bool is_selected,
			 const struct track *source);

/* Notes a call that a graph replayed, so that its kernels can name it. */
void streams_note_replay(struct streams *streams, const struct call *call, bool is_selected);

/* Writes the work that is within the limits. Work that belongs to no noted launch is written only
 * if `with_unclaimed` is set. */
void streams_close(struct streams *streams, uint32_t pid, bool with_unclaimed);

#endif
