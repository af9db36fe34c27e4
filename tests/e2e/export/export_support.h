/* What the tests of `export` share. */
#ifndef DIAGTRACE_TEST_EXPORT_SUPPORT_H
#define DIAGTRACE_TEST_EXPORT_SUPPORT_H

#include "support/analyzer.h"

/* Ends a script, an attribute or a template, separates frames, and holds the page's own markers. */
#define MARKUP "</script><!--<script><img src=x onerror=\"owned=1\">'${owned=1}&amp;@DATA@;\\"
#define HOSTILE_NAME MARKUP "\n\xe2\x80\xae\xff 7"
#define HOSTILE_NAME_SHOWN MARKUP "\\x0a\\xe2\\x80\\xae\\xff 7"

/* A process that died in a function named HOSTILE_NAME, which is in its facts and arguments too.
 * It had called that function from 10 to 50 ns, with a ddot inside from 20 to 30. */
void save_hostile_trace(const char *name);

/* Rank `rank` of a job, with pid 50 on a host of its own, and one ddot of (rank + 1) us. */
void save_rank(const char *folder, int rank);

/* trace.bin: thread 100 makes a ddot at 10-20 ns that launches three things. Kernels of 30 ns
 * start at 20 and 40 on stream 7 of GPU 1, and a copy of 5 ns at 25 on stream 8. */
void save_overlapping_kernels(void);

#endif
