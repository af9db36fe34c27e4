/* A notebook's cell has no file, only a name such as /tmp/ipykernel_7/123.py. The Python package
 * saves its text beside the trace, as cells/123.py/In[4]. */
#ifndef DIAGTRACE_INPUT_TRACE_NOTEBOOK_CELLS_H
#define DIAGTRACE_INPUT_TRACE_NOTEBOOK_CELLS_H

#include "common/call/call.h"

/* If `file` is a cell that was saved beside this trace, makes it describe the saved copy. */
void use_saved_cell(const char *trace_path, struct source_file *file);

#endif
