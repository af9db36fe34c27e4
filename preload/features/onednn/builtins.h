/* What state rules can ask of oneDNN. The texts are pieces of the line that ONEDNN_VERBOSE prints.
 */
#ifndef DIAGTRACE_FEATURES_ONEDNN_BUILTINS_H
#define DIAGTRACE_FEATURES_ONEDNN_BUILTINS_H

#include "features/state/rule_value.h"

/* Of a primitive descriptor: the line from the engine to the problem, less the attributes. */
builtin_function onednn_description;

/* Of a primitive descriptor: the address of its attributes. */
builtin_function onednn_attr_of;

/* Of attributes, which may be NULL: their text. */
builtin_function onednn_attributes;

/* Of a memory descriptor: 1 if it leaves the layout to the library. */
builtin_function onednn_is_any;

/* Of an execution's count of arguments: 1 if they include scales or zero points. Release 3 has no
 * query for those. */
builtin_function onednn_is_quantized;

#endif
