#include "runtime/memory.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* MADV_POPULATE_READ and MADV_POPULATE_WRITE, which glibc defines only from 2.35. */
#define POPULATE_READ 22
#define POPULATE_WRITE 23

#define ARENA_SIZE ((size_t)256 << 10)
#define ALIGNMENT ((size_t)16)

void *memory_map(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	return memory == MAP_FAILED ? NULL : memory;
}

void *memory_map_for_this_process(size_t size)
{
	void *memory = memory_map(size);
	if (memory)
		madvise(memory, size, MADV_WIPEONFORK);
	return memory;
}

bool memory_renew_for_this_process(void *memory, size_t size)
{
	if (mmap(memory, size, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) == MAP_FAILED)
		return false;
	madvise(memory, size, MADV_WIPEONFORK);
	return true;
}

void memory_prefault(void *memory, size_t size, bool is_for_writing)
{
	size_t into_page = (uintptr_t)memory % (size_t)getpagesize();
	madvise((char *)memory - into_page, into_page + size,
		is_for_writing ? POPULATE_WRITE : POPULATE_READ);
}

void *memory_keep(size_t size)
{
	static char *arena;
	static size_t left;

	size = (size + ALIGNMENT - 1) & ~(ALIGNMENT - 1);
	if (size > ARENA_SIZE / 4)
		return memory_map(size);
	if (size > left) {
		arena = memory_map(ARENA_SIZE);
		left = arena ? ARENA_SIZE : 0;
		if (!arena)
			return NULL;
	}
	left -= size;
	return arena + left;
}

char *memory_keep_text(const char *text)
{
	size_t size = strlen(text) + 1;
	char *copy = memory_keep(size);
	return copy ? memcpy(copy, text, size) : NULL;
}

static struct block {
	struct block *older;
	size_t left;
} * trace_blocks;

void *memory_keep_for_trace(size_t size)
{
	size = (size + ALIGNMENT - 1) & ~(ALIGNMENT - 1);
	if (!trace_blocks || size > trace_blocks->left) {
		struct block *block = size < ARENA_SIZE ? memory_map(ARENA_SIZE) : NULL;
		if (!block)
			return NULL;
		*block = (struct block){trace_blocks, ARENA_SIZE - sizeof *block};
		trace_blocks = block;
	}
	trace_blocks->left -= size;
	return (char *)(trace_blocks + 1) + trace_blocks->left;
}

void memory_release_trace(void)
{
	while (trace_blocks) {
		struct block *block = trace_blocks;
		trace_blocks = block->older;
		munmap(block, ARENA_SIZE);
	}
}
