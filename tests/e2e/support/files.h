#ifndef DIAGTRACE_TEST_FILES_H
#define DIAGTRACE_TEST_FILES_H

#include <stdbool.h>
#include <stddef.h>

/* The test's own folder under TMPDIR: made on first use, and kept only if the test fails. */
const char *scratch_folder(void);

/* These give absolute paths, and leave an absolute one as it is. */
const char *scratch_path(const char *name);
const char *source_path(const char *name);
const char *build_path(const char *name);
const char *program_path(const char *name); /* in $(PROGRAM_DIR) */

/* A file in the system's library folder, such as "blas/libblas.so.3". Skips the test, naming the
 * Debian package, if it is missing. */
const char *require_system_file(const char *name, const char *package);

/* The path of a command in PATH. Skips the test likewise. */
const char *require_command(const char *name, const char *package);

/* Skips the test if DIAGTRACE_BACKTRACE lacks the library that it needs. */
void require_unwinder(void);

/* Relative names below are in the scratch folder. */
bool file_exists(const char *name);
size_t file_size(const char *name);
char *read_file(const char *name, size_t *size_or_null); /* adds a final NUL */
void write_file(const char *name, const void *bytes, size_t size);
void write_text(const char *name, const char *text);
void spoil_file(const char *name, size_t offset, size_t length, int byte);
void make_folder(const char *name);

/* The names in a folder, sorted and separated by spaces. */
char *list_folder(const char *name);

/* "mkl" is tests/fixtures/logs/mkl.log. */
const char *sample_log(const char *name);

#endif
