#include "findings/dialect.h"

#include "common/base/prefix.h"

#include <string.h>

enum dialect dialect_of_process(const struct process *process)
{
	static const char *const interpreters[DIALECT_COUNT] = {
		[DIALECT_NUMPY] = "Python",
		[DIALECT_R] = "R",
		[DIALECT_JULIA] = "Julia",
		[DIALECT_OCTAVE] = "Octave",
	};
	for (size_t i = 0; i < process->fact_count; i++) {
		if (strcmp(process->facts[i].key, "interpreter") != 0)
			continue;
		for (enum dialect each = 0; each < DIALECT_COUNT; each++)
			if (interpreters[each] &&
			    strcmp(process->facts[i].value, interpreters[each]) == 0)
				return each;
	}
	return DIALECT_COMPILED;
}

enum dialect dialect_of_call(const struct call *call)
{
	if (call->is_logged)
		return DIALECT_COMPILED;
	enum dialect dialect = dialect_of_process(call->thread->process);
	const struct object_file *caller =
		call_level(call) > 1 ? call->outer_site.object : call->site_object;
	bool is_torch = caller && has_prefix(caller->soname, "libtorch");
	return dialect == DIALECT_NUMPY && is_torch ? DIALECT_PYTORCH : dialect;
}
