/* What the samples have shown of each site that passes a matrix, and its record in the trace. */
#ifndef DIAGTRACE_FEATURES_MATRICES_USES_H
#define DIAGTRACE_FEATURES_MATRICES_USES_H

#include "common/format/matrix_counts.h"
#include "features/matrices/operand.h"

struct use {
	const struct arg_spec *spec; /* NULL in a free entry */
	const struct source *source;
	uintptr_t return_address;
	int64_t m;
	int64_t n;
	uint32_t id; /* changes when the entry is given to another site */
	uint32_t library_frames;
	uint64_t counts[MATRIX_COUNT_KINDS];
	uint64_t written_total;	 /* the sum of the counts in its last record */
	unsigned calls_to_await; /* within which the second of two whole matrices should come */
	bool is_repeated_later;	 /* a later call had a matrix like one of this site's */
};

/* A way to keep hold of an entry that may be given to another site. */
struct use_link {
	struct use *use;
	uint32_t id;
};

static inline struct use_link link_to(struct use *use)
{
	return (struct use_link){use, use->id};
}

static inline struct use *linked_use(struct use_link link)
{
	return link.use && link.use->id == link.id ? link.use : NULL;
}

/* NULL if there is no room. */
struct use *use_for(const struct frame *frame, const struct operands *operands);

/* Call it after changing the counts. It writes them now and then, so that a process which is killed
 * leaves most of them. */
void use_save(struct use *use);

/* It needs the critical section. */
void uses_save_all(void);

void uses_after_fork(void);

#endif
