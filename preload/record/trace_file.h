/* This process's trace file, and the chunks that are handed out of it. The file is created when
 * the first chunk is wanted. Any failure gives one message and ends the handing out for good.
 * Everything here but the four questions needs the critical section. */
#ifndef DIAGTRACE_TRACE_FILE_H
#define DIAGTRACE_TRACE_FILE_H

#include "common/trace_format.h"
#include "record/storage.h"

/* All zeros is a chunk that is not open. */
struct chunk {
	uint8_t *cursor; /* just past the last whole record */
	uint8_t *base;
	uint64_t offset;
	uint32_t size;
	uint32_t written; /* bytes already in the file, if the chunk is a buffer */
	bool buffered;
};

bool trace_file_prepare(void);

bool trace_file_has_stopped(void);
bool trace_file_is_summary(void);

/* Unlike the rest, it may be called before trace_file_prepare. */
bool trace_file_exists(void);

/* Differs for each file in a line of forks, and is 0 while this process has none. */
uint32_t trace_file_generation(void);

bool trace_file_open(void);
const char *trace_file_path(void); /* once it is open */
void trace_file_stop(enum trace_stop reason, const char *cause);

/* Says whether calls are now kept as totals, which starts when `wanted` more bytes are too many. */
bool trace_file_turns_to_summary(uint32_t wanted);

/* The caller fills in what the chunk is for. Its size may be raised. */
bool chunk_open(struct chunk *chunk, struct trace_chunk header);

/* Makes sure that the records so far are in the file. */
void chunk_flush(struct chunk *chunk);

/* The same, with a checksum over them. More records may follow. */
void chunk_seal(struct chunk *chunk);
void chunk_close(struct chunk *chunk);

/* For a buffered chunk whose records change in place. The chunk's header is written after it. */
bool chunk_write_part(const struct chunk *chunk, size_t start, size_t end);

/* The same for records that follow those in the file: a kill leaves all of them or none. */
bool chunk_write_records(const struct chunk *chunk, size_t start, size_t end);

/* Improves the rate of the clock that the header states. Gives the ticks until it is due again. */
uint64_t trace_file_calibrate(void);

void trace_file_note_exit(void);

/* Before an exec and after one that fails, if the file exists. */
void trace_file_note_exec(bool has_begun);

/* In the child of a fork: the file is the parent's. */
void trace_file_forget(void);

#endif
