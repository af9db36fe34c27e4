/* The layout of a trace file; diagtrace-format(5) is the full description. Numbers given to kinds,
 * tags and types are never reused. */
#ifndef DIAGTRACE_COMMON_FORMAT_TRACE_FORMAT_H
#define DIAGTRACE_COMMON_FORMAT_TRACE_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
	       "headers are stored as they lie in memory");

#define TRACE_MAGIC "\211DIAG\r\n\032"
#define TRACE_MAGIC_SIZE 8
#define TRACE_VERSION 3
#define TRACE_BLOCK_SIZE 4096 /* chunks start at, and measure, multiples of this */
#define TRACE_MAX_CHUNK_SIZE (1U << 20)
#define TRACE_REGION_FAMILY "region"
#define TRACE_POOLED_REGIONS 0xffffffffU /* in place of a function, in a summary */
#define TRACE_REPLAY_STREAM 0xffffffffU	 /* has the totals of what GPU graphs replayed */
#define TRACE_GRAPH_KERNEL \
	"graph_kernel"		       /* stands for a graph's kernel that no known call launched */
#define TRACE_GRAPHS_COUNTED "counted" /* the fact cuda.graphs, if there is a stream of replays */
#define TRACE_MAX_DEPTH 256
#define TRACE_MAX_SITES 1024 /* in one chunk */
#define TRACE_MAX_WORDS 48   /* in a call's inputs, and in its outputs */
#define TRACE_MAX_STACK_FRAMES 64
#define TRACE_NO_RANK (-1)

enum trace_flag {
	TRACE_BUFFERED = 1,   /* written with pwrite, so a killed process may lack its last calls */
	TRACE_LOCKED = 2,     /* the writer holds flock(2) on the file for as long as it lives */
	TRACE_REPLACED = 4,   /* the writer has called exec, and that has not failed */
	TRACE_SUMMARISED = 8, /* from some point on, calls were aggregated and not kept */
	/* The next four are set only in reduced traces. */
	TRACE_REDUCED = 16,
	TRACE_FOLLOWED = 32, /* another process's trace starts where this one ends */
	TRACE_LOSSY = 64,    /* the original was cut short or damaged */
	TRACE_WAS_RUNNING = 128,
	/* The preload sets these. */
	TRACE_EXITED_AT_ONCE = 256, /* by _exit or quick_exit */
	/* Without this flag, a process that exited so looks killed. */
	TRACE_NOTES_EXIT_AT_ONCE = 512,
	TRACE_HAS_CPU_TIME = 1024,
	TRACE_HAS_CPU_WAIT = 2048,
	TRACE_SPAN = 4096,    /* it covers only a span of the process's life; see span.h */
	TRACE_EXCERPT = 8192, /* copied from another trace, so a stream may start at any sequence */
};

enum trace_stop {
	TRACE_STOP_NONE,
	TRACE_STOP_SIZE_LIMIT,
	TRACE_STOP_WRITE_FAILED,
	TRACE_STOP_LOW_DISK, /* the rest of the disk was left to the program */
};

struct trace_header {
	char magic[TRACE_MAGIC_SIZE];
	uint32_t version;
	uint32_t header_size; /* where the first chunk starts */
	char writer[16];      /* the release that wrote the file */
	char run[64];
	char host[64];
	uint64_t job; /* shared by the ranks of one parallel job, or 0 */
	uint32_t pid;
	int32_t rank;
	uint64_t start_unix_ns;
	uint64_t start_ticks;
	uint32_t flags;
	/* The rest changes while the process runs. */
	uint32_t stop;
	uint64_t ns_per_tick; /* 32.32 fixed point */
	uint64_t reserved_size;
	uint64_t exit_ticks; /* 0 unless the process called exit or _exit */
	uint64_t
		last_ticks; /* the last moment known to `reduce`, or to `run` of a killed process */
	uint64_t missed_calls; /* left out while the process was short of descriptors or memory */
	uint32_t exit_status;
	uint32_t reserved;
	/* Of all the process's threads, up to its exit or else its last calls. */
	uint64_t cpu_ns;
	uint64_t cpu_wait_ns; /* spent ready to run, but waiting for a core */
	uint64_t max_size;    /* DIAGTRACE_MAX_SIZE, which binds whoever appends to the file too */
	/* `diag-analyze run` sets these in one trace of the run. The first is the wall time of its
	 * command, and the others are the parts of the command's time that no trace holds. */
	uint64_t command_wall_ns;
	uint64_t other_wall_ns;
	uint64_t other_cpu_ns;
	uint64_t other_cpu_wait_ns;
	/* When recording was stopped and the process went on, or 0. A worker's leader sets it. */
	uint64_t span_end_ticks;
};

/* A full copy-on-write disk refuses even a change to the header, but lets a file grow by a hole.
 * A hole of this size after the last chunk stands for TRACE_STOP_WRITE_FAILED. */
#define TRACE_FAILURE_HOLE 512

#define TRACE_CHUNK_MAGIC 0x4b4e4843U

enum trace_chunk_kind {
	TRACE_CHUNK_DEFINITIONS = 1,
	TRACE_CHUNK_CALLS = 2,
	TRACE_CHUNK_DEVICE_WORK = 3,
	TRACE_CHUNK_TOTALS = 4,
	TRACE_CHUNK_DOUBLE_BUFFER = 5,
	TRACE_CHUNK_COUNTERS = 6,
};

struct trace_chunk {
	uint32_t magic;
	uint32_t header_checksum; /* of the fields from `kind` to `base_ticks` */
	uint16_t kind;
	uint16_t header_size;
	uint32_t size;
	uint32_t stream; /* for calls, a number for the thread, since kernels reuse tids */
	uint32_t sequence;
	uint32_t tid;
	uint32_t reserved;
	uint64_t base_ticks;
	/* A length in the low half, and in the high half the checksum of that many bytes of
	 * records. They share a word so that one store sets both. */
	uint64_t seal;
};

/* A double buffer holds the calls of a thread that are not yet in its totals. A flush ends with one
 * store to `commits`. That store both switches to the other half and makes the new totals count, so
 * a kill at any moment neither loses a call nor counts it twice. */
struct trace_double_buffer {
	struct trace_chunk chunk;
	uint64_t commits; /* 0 while it is not in use; the parity picks the half */
	uint64_t reserved;
};

struct trace_buffer_half {
	uint64_t base_ticks;
	uint32_t tid;
	uint32_t is_shared; /* the totals are of several threads, one after another */
};

static inline size_t trace_buffer_half_size(uint32_t chunk_size)
{
	return (chunk_size - sizeof(struct trace_double_buffer)) / 2;
}

static inline size_t trace_buffer_half_offset(uint32_t chunk_size, uint64_t commits)
{
	return sizeof(struct trace_double_buffer) +
	       (commits & 1) * trace_buffer_half_size(chunk_size);
}

enum trace_entry_kind {
	TRACE_ENTRY_CLOSED = 1, /* its sums are varints */
	TRACE_ENTRY_OPEN = 2,	/* it ends in a trace_open_sums */
	/* As those two, with a trace_launch_sums after the other sums. */
	TRACE_ENTRY_CLOSED_WITH_LAUNCHES = 3,
	TRACE_ENTRY_OPEN_WITH_LAUNCHES = 4,
};

enum trace_entry_flag {
	TRACE_ENTRY_UNWOUND = 1,
	TRACE_ENTRY_UNFINISHED = 2,
	TRACE_ENTRY_END_LOST = 3,
	TRACE_ENTRY_ENDINGS = 3,
	/* Calls with its parent's inputs that went wrong. They are siblings of the parent's calls,
	 * and not their callees. */
	TRACE_ENTRY_OUTCOME = 4,
	TRACE_ENTRY_ARGS_DROPPED = 8,
	TRACE_ENTRY_SCALARS_DROPPED = 16, /* real values and handles are left out */
	TRACE_ENTRY_HAS_SOURCE = 32,
	TRACE_ENTRY_ESTIMATED = 64, /* its times are estimates */
	TRACE_ENTRY_COUNTED = 128,  /* its calls were only counted */
	TRACE_ENTRY_REPLAYED = 256, /* a GPU graph ran its calls, so they took no host time */
};

struct trace_sums {
	uint64_t calls;
	uint64_t ticks;
	uint64_t min_ticks;
	uint64_t max_ticks;
	uint64_t last_start;
};

/* The sums of an entry that may still grow. The writer stores the members in this order. */
struct trace_open_sums {
	/* These count until the double buffer's `commits` reaches `epoch`, and `latest` counts from
	 * then on. */
	struct trace_sums before;
	uint64_t epoch;
	struct trace_sums latest;
	uint64_t device_ns;
};

/* A call counts as timed if it succeeded, has device time, and the work of each of its TRACE_LAUNCH
 * records was measured. */
struct trace_launch_sums {
	uint64_t timed_calls;
	uint64_t timed_ns; /* their device time, with their callees' */
	uint64_t launches; /* the entry's own TRACE_LAUNCH records */
	uint64_t untimed_launches;
};

#define TRACE_PATH_COUNTER 1 /* the kind of entry in a chunk of counters */

/* It ends such an entry, and changes in place. */
struct trace_counter {
	uint64_t calls;
	/* An estimate of the time of so many of them, from a sample. */
	uint64_t timed_calls;
	uint64_t ticks;
};

enum trace_definition {
	TRACE_DEFINE_FACT = 1,
	TRACE_DEFINE_MODULE = 2,
	TRACE_DEFINE_ENUMERATION = 3,
	TRACE_DEFINE_FUNCTION = 4,
	TRACE_DEFINE_TEXT = 5,
	TRACE_DEFINE_HANDLE = 6,
	TRACE_DEFINE_SOURCE_FILE = 7,
	TRACE_DEFINE_SOURCE = 8, /* a line of the user's script */
	/* `diag-analyze run` adds these two, from its samples. */
	TRACE_DEFINE_LINE_TIME = 9,
	TRACE_DEFINE_NATIVE_TIME = 10,
	TRACE_DEFINE_MATRIX_USE = 11,
};

enum source_language {
	SOURCE_NATIVE = 0, /* compiled code; its lines come from debug information, not the trace */
	SOURCE_PYTHON = 1,
	SOURCE_R = 2,
	SOURCE_JULIA = 3,
	SOURCE_OCTAVE = 4,
	SOURCE_LANGUAGE_COUNT
};

enum trace_function_flag {
	TRACE_FUNCTION_PROXY = 1, /* on a worker thread, it stands for another thread's open call */
	TRACE_FUNCTION_PATCHED = 2, /* its first call came through a patch */
};

enum trace_tag {
	TRACE_END = 0,
	TRACE_LEAVE_SAME = 1,
	TRACE_LEAVE_CHANGED = 2,
	TRACE_UNWIND = 3,
	TRACE_SITE = 4,
	TRACE_IN_FLIGHT = 5,
	TRACE_ENTER = 6,
	TRACE_FIRST_EXTENSION = 7, /* from here on a length follows, so that a reader can skip */
	TRACE_LAUNCH = 7,
	TRACE_OPERAND_FILE = 8,
	/* A launch that may put no work on the device, such as a copy of 0 bytes. */
	TRACE_POSSIBLE_LAUNCH = 9,
	TRACE_GAP = 10, /* the ends of the open calls may be missing */
	TRACE_NAN = 12,
	TRACE_COUNTED_INSIDE = 13,
	TRACE_START_ESTIMATED = 14,
	TRACE_CAPTURED = 15, /* the call's work went into a GPU graph, and did not run */
	TRACE_STACK = 16,
	TRACE_SOURCE = 17, /* of the site whose record comes next */
	TRACE_FIRST_SHORT_ENTER = 32,
};

enum trace_nan {
	TRACE_NAN_HANDED = 1,
	TRACE_NAN_MADE = 2,
	TRACE_NAN_RETURNED = 3, /* but some input could not be scanned */
};

enum trace_device_work {
	TRACE_DEVICE_KERNEL = 1,
	TRACE_DEVICE_COPY = 2,
	TRACE_DEVICE_FILL = 3,
};

/* Which ends of a copy are in pageable host memory. */
enum trace_pageable {
	TRACE_FROM_PAGEABLE = 1,
	TRACE_TO_PAGEABLE = 2,
};

enum fact_kind {
	FACT_TEXT = 1,
	FACT_NUMBER = 2,  /* in decimal */
	FACT_LIST = 3,	  /* texts, each ended by a zero byte */
	FACT_FAILURE = 4, /* why the value is not known */
};

enum field_type {
	FIELD_SIGNED = 1,
	FIELD_UNSIGNED = 2,
	FIELD_LETTER = 3,
	FIELD_TEXT = 4,
	FIELD_ENUM = 5,
	FIELD_F32 = 6,
	FIELD_F64 = 7,
	FIELD_C32 = 8,
	FIELD_C64 = 9,
	FIELD_ADDRESS = 10,
	FIELD_HANDLE = 11,
	FIELD_SCALAR = 12, /* a scalar_format, then the real and the imaginary part */
};

/* The catalog has these numbers too. */
enum scalar_format {
	SCALAR_F16 = 1,
	SCALAR_BF16 = 2,
	SCALAR_F32 = 3,
	SCALAR_F64 = 4,
	SCALAR_I32 = 5,
	SCALAR_COMPLEX = 16, /* added to the format of the parts */
};

enum field_role {
	FIELD_INPUT = 1,
	FIELD_OUTPUT = 2,
	FIELD_UPDATED = 3, /* the value on return of an argument that is an input too */
	FIELD_RESULT = 4,
};

static inline unsigned field_type_words(unsigned type)
{
	return type == FIELD_SCALAR ? 3 : type == FIELD_C32 || type == FIELD_C64 ? 2 : 1;
}

static inline bool field_type_is_real(unsigned type)
{
	return (type >= FIELD_F32 && type <= FIELD_C64) || type == FIELD_SCALAR;
}

static inline uint64_t field_word_mask(unsigned type)
{
	return ((uint64_t)1 << field_type_words(type)) - 1;
}

#endif
