/* A folder under TMPDIR for the traces of a run that is read once. */
#ifndef DIAGTRACE_CLI_SCRATCH_FOLDER_H
#define DIAGTRACE_CLI_SCRATCH_FOLDER_H

/* Gives its path, or NULL after saying why. There is one at a time, and it is removed at exit. */
const char *scratch_folder_make(void);

void scratch_folder_remove(void);

#endif
