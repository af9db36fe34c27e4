/* This process's trace file, and the space that is handed out of it. The file is created when
 * space is first wanted. A shortage of descriptors or memory holds that up until it passes; any
 * other failure ends it for good. Everything here but the four questions needs the critical
 * section, and whatever may open the file needs a spare stack too. */
#ifndef DIAGTRACE_TRACE_FILE_H
#define DIAGTRACE_TRACE_FILE_H

#include "common/trace_format.h"
#include "record/storage.h"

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
bool trace_file_is_summary(void);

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

/* Says whether calls are now kept as totals, which starts when so many more bytes are too many. */
bool trace_file_turns_to_summary(uint32_t least_size);

/* The bytes by which the file may still grow, and how much of the summary's room is used. */
uint64_t trace_file_room(void);
unsigned trace_file_summary_percent(void);

/* Gives zeroed memory for the next part of the file, for mapping_close to release. Near the size
 * limit it is less than the usual size. */
struct file_space trace_file_extend(uint32_t least_size, uint32_t usual_size);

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
void trace_file_forget(void);

#endif
