/* Writes traces by hand, following diagtrace-format(5). It shares only that format's constants with
 * the recorder and the reader. A tick is a nanosecond, and times count from the process's start. */
#ifndef DIAGTRACE_TEST_TRACE_BUILDER_H
#define DIAGTRACE_TEST_TRACE_BUILDER_H

#include <stdbool.h>

#include "common/format/trace_format.h"

#define BUILDER_MAX_FUNCTIONS 256
#define BUILDER_MAX_FIELDS 8

/* Every new trace defines these. Each has integer inputs and an output `info`. */
enum sample_function {
	DGESV = 1, /* n, nrhs */
	DGETRF,	   /* m, n */
	DGEMM,	   /* m, n, k */
	DGEQRF,	   /* m, n, lwork */
	DDOT,	   /* n */
	FIRST_FREE_FUNCTION,
};

#define SAMPLE_LIBRARY 1
#define SAMPLE_LIBRARY_PATH "/opt/sample/liblapack.so"

struct built_field {
	const char *name;
	unsigned type; /* of one word */
};

/* The words of a call's inputs: WORDS(3, 4) for raw ones, INTEGERS(3, -1) for signed fields. */
struct words {
	uint64_t each[BUILDER_MAX_FIELDS];
};

#define WORDS(...) ((struct words){{__VA_ARGS__}})
#define INTEGERS(...) zigzagged(WORDS(__VA_ARGS__))
#define FIELDS(...) ((const struct built_field[]){__VA_ARGS__, {NULL, 0}})

struct words zigzagged(struct words integers);
uint64_t real_word(double real);

struct builder {
	struct trace_header header;
	uint8_t *bytes;
	size_t size;
	size_t cursor;
	struct trace_chunk chunk;
	uint32_t definition_chunks;
	uint32_t streams;
	uint64_t now;
	unsigned input_counts[BUILDER_MAX_FUNCTIONS];
	unsigned sites[BUILDER_MAX_FUNCTIONS]; /* one more than the slot, or 0 */
	unsigned site_count;
	unsigned site_module;	  /* which makes the calls; 0 is the sample library */
	unsigned source;	  /* of the calls that follow, or 0 */
	bool writes_only_changes; /* as the recorder does */
	struct words last_inputs[BUILDER_MAX_FUNCTIONS];
	int last_infos[BUILDER_MAX_FUNCTIONS];
	struct open_call {
		unsigned function;
		uint64_t start;
		struct words inputs;
	} stack[TRACE_MAX_DEPTH];
	unsigned depth;
};

/* Its run is named "run", and it starts `pid` seconds after 1970. */
struct builder *new_trace(uint32_t pid);

/* Definitions come before the first thread. */
void define_fact(struct builder *trace, const char *section, const char *key, enum fact_kind kind,
		 const char *value, size_t length);

/* Does nothing if the text is NULL. */
void define_text_fact(struct builder *trace, const char *section, const char *key,
		      const char *text);
/* An absolute path without .so in it gets no soname, as for a program. */
void define_module(struct builder *trace, unsigned id, const char *path);
void define_function(struct builder *trace, unsigned id, const char *name, unsigned module,
		     const struct built_field *inputs);
void define_region(struct builder *trace, unsigned id, const char *name);
void define_enumeration(struct builder *trace, unsigned id, unsigned member_count);
void define_text(struct builder *trace, unsigned id, const char *text);
void define_handle(struct builder *trace, unsigned id, uint64_t address);
void define_source_file(struct builder *trace, unsigned id, enum source_language language,
			const char *path, uint64_t size, uint64_t modified_ns);
void define_source(struct builder *trace, unsigned id, unsigned file, unsigned line,
		   const char *function);
void define_line_time(struct builder *trace, unsigned source, uint64_t wall_ns);

/* The calls that follow are made by this line, or for 0 by none. */
void use_source(struct builder *trace, unsigned source);

/* Threads are written one after another. Each goes on to a new chunk when one is full. */
void start_thread(struct builder *trace, uint32_t tid);
void enter(struct builder *trace, uint64_t time, unsigned function, struct words inputs);
void leave(struct builder *trace, uint64_t time);
void leave_with_info(struct builder *trace, uint64_t time, int info);
void unwind(struct builder *trace, uint64_t time);
void leaf(struct builder *trace, uint64_t start, uint64_t end, unsigned function,
	  struct words inputs);

/* Gives the offset of the new chunk. A nonzero `extension_or_0` is the tag of an extension record
 * to put first in it. */
size_t next_chunk(struct builder *trace, uint8_t extension_or_0);

/* A definition or an extension record, of any kind. */
void put_record(struct builder *trace, uint8_t kind, const char *payload);
void put_foreign_chunk(struct builder *trace, uint16_t kind);

/* A record whose payload is numbers: put_numbers(trace, TRACE_LAUNCH, NUMBERS(7)). */
#define NUMBERS(...) \
	(const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)
void put_numbers(struct builder *trace, uint8_t kind, const uint64_t *numbers, size_t count);

/* Starts a chunk of device work, or of the current thread's totals. Gives its offset. */
size_t start_chunk(struct builder *trace, enum trace_chunk_kind kind, uint32_t sequence);

/* Calls that start at `first` and each 10 ns after it, and take 5 ns. */
struct built_entry {
	uint64_t id;
	uint64_t parent;
	unsigned function;
	struct words inputs;
	uint64_t calls;
	uint64_t first;
	uint64_t epoch; /* 0 for a closed entry; an open one had half its calls before this */
};

void put_entry(struct builder *trace, struct built_entry entry);

/* Sends the current thread's next calls, a few dozen at most, to its double buffer. Gives the
 * buffer's offset. */
size_t start_double_buffer(struct builder *trace, uint64_t even_commits);

/* Completes `bytes`. An exit time of 0 is for a process that was killed. */
void finish_trace(struct builder *trace, uint64_t exit_time);
void free_trace(struct builder *trace);

#endif
