/* The table of all detectors. */
#ifndef DIAGTRACE_FINDINGS_DETECTORS_H
#define DIAGTRACE_FINDINGS_DETECTORS_H

#include "findings/detector.h"

extern const struct detector *const detectors[];
extern const size_t detector_count;

#endif
