/* A Fortran function returns a complex number either in registers or through a hidden first
 * argument. If the caller and the library disagree, every argument is shifted by one. */
#ifndef DIAGTRACE_FEATURES_CRASHES_RESULT_CONVENTION_H
#define DIAGTRACE_FEATURES_CRASHES_RESULT_CONVENTION_H

#include "arch/machine.h"
#include "record/arg_spec.h"

/* Notes the library's convention, and whether this call's arguments fit only the other. */
void check_result_convention(const struct arg_spec *spec, const struct saved_call *saved);

#endif
