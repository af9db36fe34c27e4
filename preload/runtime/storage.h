/* Using files in ways that cannot harm the program. Each function fails with errno set. */
#ifndef DIAGTRACE_RUNTIME_STORAGE_H
#define DIAGTRACE_RUNTIME_STORAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Adds O_CLOEXEC, and never gives the number of a standard stream that the program has closed. */
int storage_open(const char *path, int flags);

uint32_t round_to_pages(uint32_t size);

bool still_names(const char *path, int descriptor);

/* Says whether this errno is of a kind that may pass, so that it is worth trying again. */
bool is_shortage(int cause);

/* These write everything or fail, and never raise SIGXFSZ. */
bool resize(int descriptor, uint64_t size);
bool write_at(int descriptor, const void *bytes, size_t length, uint64_t offset);
bool write_zeros_at(int descriptor, size_t length, uint64_t offset);

/* The errno is from the first folder that could not be made. */
bool make_parents(char *path);

#endif
