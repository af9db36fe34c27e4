/* This process's trace file. The file is created when
 * space is first wanted. A shortage of descriptors or memory holds that up until it passes; any
 * other failure ends it for good. Everything here but the three questions needs the critical
 * section, and whatever may open the file needs a spare stack too. */
#ifndef DIAGTRACE_WRITER_TRACE_FILE_H
#define DIAGTRACE_WRITER_TRACE_FILE_H

#include "common/format/trace_format.h"
#include "runtime/storage.h"

struct file_space {
	uint8_t *base; /* NULL if there is none to be had */
	uint64_t offset;
	uint32_t size;
	bool buffered; /* else the file itself is mapped there */
};

struct byte_range {
	size_t start;
	size_t end;
};

bool trace_file_prepare(void);

bool trace_file_has_stopped(void);

/* Unlike the rest, it may be called before trace_file_prepare. */
bool trace_file_exists(void);

/* Differs for each file in a line of forks, and is 0 while this process has none. */
uint32_t trace_file_generation(void);

bool trace_file_open(void);
const char *trace_file_path(void); /* once it is open */
void trace_file_stop(enum trace_stop reason, const char *cause);

/* Stops if the file has been spoiled; see mapping.h. */
void trace_file_check(void);

/* For calls that a shortage has kept out of the trace. */
void trace_file_note_missed(uint64_t calls);

uint64_t trace_file_size(void);
void trace_file_note_summary(void);

/* Adds whole pages to the open file, whatever its limits; trace_space.h minds those. */
struct file_space trace_file_extend(uint32_t size);

/* Writes ranges of a buffered space, in the order given. */
bool trace_file_write(const uint8_t *base, uint64_t offset, const struct byte_range *ranges,
		      size_t count);

/* Improves the rate of the clock that the header states. Gives the ticks until it is due again. */
uint64_t trace_file_calibrate(void);

void trace_file_note_status(int status, bool exits_at_once);
void trace_file_note_exit(void);

/* Before an exec and after one that fails, if the file exists. */
void trace_file_note_exec(bool has_begun);

/* In the child of a fork: the file is the parent's. */
void trace_file_after_fork(void);

#endif
