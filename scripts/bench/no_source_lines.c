/* Takes the place of preload/features/source_lines in a build of the tracer, as a baseline. */
#include "features/source_lines/observer.h"

static unsigned slot;

const struct observer source_lines_observer = {.slot = &slot};
