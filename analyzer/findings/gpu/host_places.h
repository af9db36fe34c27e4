/* Where the host was while its devices had no work, and which waits left them without any. */
#ifndef DIAGTRACE_FINDINGS_GPU_HOST_PLACES_H
#define DIAGTRACE_FINDINGS_GPU_HOST_PLACES_H

#include "findings/finding.h"
#include "findings/gpu/gaps.h"

enum place_kind {
	PLACE_LAUNCHING, /* in launches, and the brief moments between them */
	PLACE_BETWEEN_CALLS,
	PLACE_IN_CALL, /* one that neither waits nor merely launches */
	PLACE_WAITING, /* for a device, or for a copy of pageable memory */
};

/* A process has one place for all its launching. Others are told apart by line and function. */
struct host_place {
	enum place_kind kind;
	struct call_copy example;	 /* between calls, it is the later one */
	const struct source_line *after; /* between calls: the earlier one's line, or NULL */
	uint64_t visits;
	uint64_t passes; /* between calls: the visits, and the times that the way was brief */
	uint64_t host_ns;
	/* The idle time that it is to blame for. A wait is blamed for the host's later work too, if
	 * a device would have had work queued meanwhile but for the wait. */
	uint64_t idle_ns;
	uint64_t longest_idle_ns; /* of one visit */
	uint64_t idle_visits;
	bool has_launched;

	/* For launching: the calls whose work had ended before the next was launched, the time of
	 * that work, and the host's time from each to the next. */
	uint64_t short_launches;
	uint64_t short_graphs; /* among those; their time is credited to the captured calls */
	uint64_t short_device_ns;
	uint64_t short_host_ns;

	/* For a wait. */
	uint64_t pageable_ns;		 /* the time of its pageable copies on the device */
	uint8_t pageable_ends;		 /* a set of trace_pageable */
	const struct host_place *sequel; /* where the host then spent most of `idle_ns`, or NULL */
	uint64_t sequel_ns;

	uint64_t hideable_ns; /* the part of `idle_ns` that waits could be blamed for */
};

/* What one line's calls took on the host. */
struct line_calls {
	uint64_t ns;
	uint64_t launches;
	struct call_copy launch; /* the first of those */
};

struct host_places {
	struct host_place **items; /* the most idle time first */
	size_t count;
	const struct line_calls *main_launcher; /* the line with the most launches, or NULL */
	bool has_backward_pass; /* or other work launched by a thread with no line */
	struct hash_table by_key;
	struct hash_table lines;
};

void host_places_find(struct host_places *places, const struct gaps *gaps, struct trace *trace);

/* The time in a script's line's traced calls. */
uint64_t host_places_traced_ns(const struct host_places *places, const struct source_line *line);

void host_places_release(struct host_places *places);

#endif
