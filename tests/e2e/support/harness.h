/* All that an end-to-end test needs. Criterion gives each test a process of its own, so nothing
 * that the harness returns has to be freed. Any failure in the harness fails the test. */
#ifndef DIAGTRACE_TEST_HARNESS_H
#define DIAGTRACE_TEST_HARNESS_H

#include <criterion/criterion.h>

#include "calls.h"
#include "command.h"
#include "common/base/count.h"
#include "files.h"
#include "json.h"
#include "platform.h"
#include "skip.h"
#include "text.h"

#endif
