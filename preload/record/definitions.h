/* The part of the trace that explains the rest: the system's facts, and each module, function,
 * enumeration and text, before the first call that mentions it. Defining needs the critical
 * section, does nothing the second time, and fails only when the file cannot grow. */
#ifndef DIAGTRACE_DEFINITIONS_H
#define DIAGTRACE_DEFINITIONS_H

#include "common/system_probe.h"
#include "record/modules.h"
#include "record/plan.h"
#include "record/trace_file.h"

static inline bool is_defined(const uint32_t *defined_in)
{
	uint32_t generation = __atomic_load_n(defined_in, __ATOMIC_ACQUIRE);
	return generation != 0 && generation == trace_file_generation();
}

bool define_module(struct module *module);
bool define_function(struct plan *plan);
bool define_text(uint32_t *defined_in, uint32_t id, const char *bytes, size_t length);
bool define_handle(uint32_t *defined_in, uint32_t id, uint64_t address);

/* Creates no trace, but goes into this one and any later one. The section's name must last. */
void define_late_fact(const char *section, const char *key, enum fact_kind kind, const char *value);
void define_whole_late_fact(const struct fact *given);

/* At exit: defines the facts that a shortage has held up. */
void definitions_finish(void);

/* Where the newest definitions lie in the file. Needs no lock. */
uint64_t definitions_offset(void);

#endif
