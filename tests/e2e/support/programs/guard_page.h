/* Memory that ends at an unreadable page, so that reading past its end crashes. */
#ifndef DIAGTRACE_TEST_GUARD_PAGE_H
#define DIAGTRACE_TEST_GUARD_PAGE_H

#include <sys/mman.h>
#include <unistd.h>

#include "steps.h"

/* Allocates `size` bytes that end just before the unreadable page. */
static inline void *room_before_guard_page(size_t size)
{
	size_t page = (size_t)getpagesize();
	size_t open = (size + page - 1) / page * page;
	char *pages = mmap(NULL, open + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(pages != MAP_FAILED && mprotect(pages, open, PROT_READ | PROT_WRITE) == 0);
	return pages + open - size;
}

/* Copies a value to such memory. */
static inline void *before_guard_page(const void *value, size_t size)
{
	return memcpy(room_before_guard_page(size), value, size);
}

#endif
