/* What probes are written with: reading the system's files, and reporting facts. */
#ifndef DIAGTRACE_COMMON_PROBE_PROBE_H
#define DIAGTRACE_COMMON_PROBE_PROBE_H

#include "common/probe/fact.h"

#include <stdbool.h>
#include <sys/types.h>

#define PROBE_FORMAT(index) __attribute__((format(printf, index, (index) + 1)))

struct probe {
	fact_sink *sink;
	void *context;
	const char *root;
	const char *section;
};

void fact_bytes(const struct probe *probe, const char *key, enum fact_kind kind, const char *value,
		size_t length);
void fact_text(const struct probe *probe, const char *key, const char *text);
void fact_line(const struct probe *probe, const char *key, const char *start);
void fact_number(const struct probe *probe, const char *key, uint64_t number);
PROBE_FORMAT(3) void fact_failure(const struct probe *probe, const char *key, const char *why, ...);
void fact_errno(const struct probe *probe, const char *key, const char *source);

/* Says why the last file or folder could not be read. */
void fact_unreadable(const struct probe *probe, const char *key);

/* Reports the value that follows `label` in `text`, which is what probe_read last gave. For NULL it
 * reports why that read failed. */
void fact_labelled(const struct probe *probe, const char *key, const char *text, const char *label);

/* A key such as caches.0.level, which lasts until the next call. */
const char *element_key(const char *list, unsigned index, const char *member);

/* parts_add appends an item to a list, and fact_parts reports the list and empties it. There is one
 * list at a time, and an item that does not fit is left out. */
PROBE_FORMAT(1) void parts_add(const char *format, ...);
void fact_parts(const struct probe *probe, const char *key, enum fact_kind kind);

/* These take a path under the probe's root. probe_read gives up to a page of the file, which lasts
 * until the next call, or NULL. */
PROBE_FORMAT(2) char *probe_read(const struct probe *probe, const char *path, ...);
PROBE_FORMAT(2) int probe_open(const struct probe *probe, const char *path, ...);

/* The value on the line that starts with `label`, as in `label : value` or `LABEL="value"`. */
const char *labelled_value(const char *text, const char *label);

/* An empty variable counts as unset. */
const char *probe_variable(const char *name);

#endif
