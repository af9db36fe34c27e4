/* The parts of the trace file that are mapped into memory. Other people can spoil them in two ways.
 * A page that was truncated away, or that the disk cannot store, raises SIGBUS. And if the file is
 * written anew, its pages silently become someone else's data. In both cases the mappings are
 * replaced by ordinary memory, so that stores which are under way do no harm. */
#ifndef DIAGTRACE_RUNTIME_MAPPING_H
#define DIAGTRACE_RUNTIME_MAPPING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A word of the mapped header and the value that it must have. If they differ, the file has been
 * overwritten. The fast path compares them too. */
struct sentinel {
	const uint64_t *word;
	uint64_t expected;
};

extern struct sentinel mapping_sentinel __attribute__((visibility("hidden")));

/* Gives false if the file was truncated or overwritten. It reads the mapping, so it may raise
 * SIGBUS. */
bool mappings_are_intact(void);

/* For the handler of SIGBUS. Says whether the address is ours, and if so makes it usable. */
bool mapping_absorb_fault(const void *address);

/* The rest needs the critical section. */
bool mappings_prepare(void);

/* Says that a handler of SIGBUS now calls mapping_absorb_fault. Until then nothing can be mapped.
 */
void mappings_allow(void);

/* Gives NULL with errno set. */
void *mapping_open(int descriptor, uint64_t offset, size_t size);

/* It also takes memory that is not the file's. */
void mapping_close(void *base, size_t size);

/* Sets the sentinel, or with NULL clears it. */
void mappings_watch(const uint64_t *word, uint64_t expected);

/* After this, no store reaches the file. */
void mappings_detach(void);

/* Unmaps the rest of the file when its trace has ended. No thread may still be writing to it. */
void mappings_release(void);

/* In the child of a fork. */
void mappings_after_fork(void);

#endif
