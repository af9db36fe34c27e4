/* A notebook's cell has no file, only a name such as /tmp/ipykernel_7/123.py. The Python package
 * saves its text beside the trace, as cells/123.py/In[4]. */
#ifndef DIAGTRACE_INPUT_TRACE_NOTEBOOK_CELLS_H
#define DIAGTRACE_INPUT_TRACE_NOTEBOOK_CELLS_H

#include "common/call/call.h"

/* If `file` is a cell that was saved beside this trace, makes it describe the saved copy. Gives
 * how many blank lines that starts with. IPython drops them, so the trace's line numbers are short
 * by that many. */
uint64_t use_saved_cell(const char *trace_path, struct source_file *file);

/* cloudpickle, by which joblib sends a function to its workers, drops the name of its file. So the
 * cell is also saved under that of the function, as cells/fit/In[4]. */
void use_cell_of_function(const char *trace_path, const char *function, struct source_line *source);

#endif
