/* What the tests of kills, storms and other tools share. */
#ifndef DIAGTRACE_TEST_STRESS_H
#define DIAGTRACE_TEST_STRESS_H

#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>

#include "subjects.h"
#include "summaries.h"

#define TRACE "DIAGTRACE_MODE=trace"

/* How often to repeat something: `usually`, or `at_length` under `make test-long`. */
static inline int rounds(int usually, int at_length)
{
	return getenv("TEST_LONG") ? at_length : usually;
}

/* Older sanitizer runtimes cannot start under the address randomisation of newer kernels. */
static inline void fix_addresses(void)
{
	personality(ADDR_NO_RANDOMIZE);
}

static inline const char *require_valgrind(void)
{
	const char *valgrind = require_command("valgrind", "valgrind");

	if (strstr(run(COMMAND(.argv = LIST(valgrind, "--quiet", "true"), .traced = true)).err,
		   "unhandled dwarf2"))
		skip_test("this valgrind cannot read the preload's debug information; add "
			  "-gdwarf-4 to CFLAGS");
	return valgrind;
}

#endif
