/* Memory that the caller need not check for. By default it comes from the heap, and the program
 * ends with status 2 when there is none. */
#ifndef DIAGTRACE_COMMON_BASE_ALLOCATE_H
#define DIAGTRACE_COMMON_BASE_ALLOCATE_H

#include <stddef.h>

/* The preload may neither use the program's heap nor end the program, so it brings its own. */
struct allocator {
	void *(*allocate)(size_t size); /* zeroed */
	void *(*enlarge)(void *allocation, size_t old_size, size_t size);
	void (*release)(void *allocation);
	void (*sort)(void *array, size_t count, size_t size,
		     int (*compare)(const void *, const void *));
	void (*run_out)(void) __attribute__((noreturn));
};

/* Replaces the default allocator. Call it before the first allocation. */
void allocator_use(const struct allocator *chosen);

/* Gives back a pointer from malloc or the like, and treats NULL as running out of memory. */
void *checked(void *allocation) __attribute__((returns_nonnull));

/* The memory is zeroed. */
void *allocate(size_t size) __attribute__((returns_nonnull));

/* Makes room for one more element in an array that has only ever been grown by this function. */
void *grow_array(void *array, size_t count, size_t element_size) __attribute__((returns_nonnull));

#define APPEND(array, count, element) \
	((array) = grow_array(array, count, sizeof(__typeof__(*(array)))), \
	 (array)[(count)++] = (element))

/* free and qsort, for code that also runs in the preload. qsort takes memory from malloc. */
void deallocate(void *allocation);
void sort_array(void *array, size_t count, size_t size, int (*compare)(const void *, const void *));

char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

#endif
