/* This process's trace file, which is created when space is first needed. If the process is short
 * of descriptors or memory, recording waits until that passes. Any other failure stops it for good.
 *
 * All but trace_file_has_stopped, trace_file_exists and trace_file_generation need the critical
 * section. Those that may open the file also need a spare stack. */
#ifndef DIAGTRACE_WRITER_TRACE_FILE_H
#define DIAGTRACE_WRITER_TRACE_FILE_H

#include "common/format/trace_format.h"
#include "runtime/storage.h"

struct file_space {
	uint8_t *base; /* NULL on failure */
	uint64_t offset;
	uint32_t size;
	bool buffered; /* false if `base` maps the file itself */
};

struct byte_range {
	size_t start;
	size_t end;
};

bool trace_file_prepare(void);

bool trace_file_has_stopped(void);

/* Unlike the rest, it may be called before trace_file_prepare. */
bool trace_file_exists(void);

/* If set, it is called in the critical section as soon as a process has its file. */
extern void (*trace_file_created)(void);

/* Tells this process's file from the one that it inherited in a fork. 0 while it has none. */
uint32_t trace_file_generation(void);

bool trace_file_open(void);
const char *trace_file_path(void); /* once it is open */
void trace_file_stop(enum trace_stop reason, const char *cause);

/* Our own copy of the header, and a new descriptor of the file or -1, once it is open. */
const struct trace_header *trace_file_header(void);
int trace_file_reopen(void);

/* Stops recording if the file was truncated or overwritten; see mapping.h. */
void trace_file_check(void);

/* For calls that a shortage has kept out of the trace. */
void trace_file_note_missed(uint64_t calls);

uint64_t trace_file_size(void);
void trace_file_note_summary(void);

/* Adds whole pages to the open file. It does not check size limits; trace_space.h does. */
struct file_space trace_file_extend(uint32_t size);

/* Writes ranges of a buffered space, in the order given. */
bool trace_file_write(const uint8_t *base, uint64_t offset, const struct byte_range *ranges,
		      size_t count);

/* Measures the clock's rate again, for the header. Gives the ticks until the next measurement. */
uint64_t trace_file_calibrate(void);

/* `wait_ns` may be NULL. */
void trace_file_note_cpu_time(uint64_t cpu_ns, const uint64_t *wait_ns);

void trace_file_note_status(int status, bool exits_at_once);
void trace_file_note_exit(void);

/* Before an exec and after one that fails, if the file exists. */
void trace_file_note_exec(bool has_begun);

/* In the child of a fork: the file is the parent's. */
void trace_file_after_fork(void);

/* Notes the end of a span, unless this process's leader has. */
void trace_file_end_span(void);
bool trace_file_span_has_ended(void);

/* Lets go of the file, which no thread may still be writing to. Recording stays stopped until
 * trace_file_renew. */
void trace_file_release(void);
void trace_file_renew(void);

/* The errno that kept the file from being created, or 0. */
int trace_file_error(void);

#endif
