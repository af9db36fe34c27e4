/* The facts that say what a process left out of its trace. */
#ifndef DIAGTRACE_COMMON_FORMAT_COVERAGE_H
#define DIAGTRACE_COMMON_FORMAT_COVERAGE_H

#define COVERAGE_SECTION "run"
#define COVERAGE_PAUSED "was_paused" /* present if recording was ever paused */
#define COVERAGE_LEVELS "max_levels" /* the lowest limit that the program set */
#define COVERAGE_FILTERED \
	"filtered_functions" /* of those that are loaded and traced by default \
			      */
#define COVERAGE_LIBRARIES "untraced_libraries"

#endif
