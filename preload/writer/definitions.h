/* The part of the trace that explains the rest: the system's facts, and each module, function,
 * enumeration and text, before the first call that mentions it. Defining needs the critical
 * section, does nothing the second time, and fails only when the file cannot grow. */
#ifndef DIAGTRACE_WRITER_DEFINITIONS_H
#define DIAGTRACE_WRITER_DEFINITIONS_H

#include "common/probe/system_probe.h"
#include "runtime/modules.h"
#include "writer/trace_file.h"

static inline bool is_defined(const uint32_t *defined_in)
{
	uint32_t generation = __atomic_load_n(defined_in, __ATOMIC_ACQUIRE);
	return generation != 0 && generation == trace_file_generation();
}

bool define_module(struct module *module);
bool define_text(uint32_t *defined_in, uint32_t id, const char *bytes, size_t length);
bool define_handle(uint32_t *defined_in, uint32_t id, uint64_t address);

/* Adds a fact that was learnt after start-up. It does not create a trace, but goes into this
 * process's and its forked children's, now and in later spans. `section` is not copied. */
void define_late_fact(const char *section, const char *key, enum fact_kind kind, const char *value);
void define_whole_late_fact(const struct fact *given);

/* Keeps such facts out of later traces. A null key stands for the whole section. */
void forget_late_facts(const char *section, const char *key);

/* As define_late_fact, with a formatted value. It takes the critical section itself. */
void note_fact(const char *section, const char *key, enum fact_kind kind, const char *format, ...)
	__attribute__((format(printf, 4, 5)));

/* For other kinds of definition: begin one, put its fields in order, and commit it. */
bool definition_begin(void);
void definition_put_number(uint64_t number);
void definition_put_bytes(const void *bytes, size_t length);
void definition_put_text(const char *text);
bool definition_commit(enum trace_definition kind, uint32_t *defined_in);

/* At exit, writes any facts that a shortage of descriptors or memory kept out of the file. */
void definitions_finish(void);

/* At the end of a span. */
void definitions_release(void);

/* Where the newest definitions lie in the file. Needs no lock. */
uint64_t definitions_offset(void);

#endif
