#include "hook/saved_pointers.h"

#include "hook/libc/redirect.h"
#include "runtime/safe_read.h"

#include <linux/futex.h>
#include <sys/auxv.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BLOCK_SIZE ((uintptr_t)64 << 10)

/* A larger .bss is mostly arrays, as in Fortran. Reading gigabytes of those would stall the
 * program, so only its two ends are searched. */
#define MOST_SEARCHED ((uintptr_t)256 << 20)

struct search {
	const struct elf_object *object;
	uintptr_t (*replacement_for)(uintptr_t);
	uintptr_t file_end; /* where the segment's .bss begins */
};

/* The program may have protected the page. So have the kernel add 0 to the word, which it does
 * atomically, and which fails where our own store would fault. */
static bool is_writable(uintptr_t address)
{
	static uint32_t no_waiters;

	return syscall(SYS_futex, &no_waiters, FUTEX_WAKE_OP_PRIVATE, 0, 0, address,
		       FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 1)) >= 0;
}

static void replace(const struct search *search, uintptr_t address, uintptr_t value)
{
	uintptr_t replacement = search->replacement_for(value);
	/* The linker's tables of the object's own functions are left, as under LD_PRELOAD. */
	if (!replacement ||
	    (address < search->file_end && elf_object_contains(search->object, value)))
		return;
	/* Another thread may have stored something else since the word was read. */
	if (is_writable(address))
		__sync_bool_compare_and_swap((uintptr_t *)pointer_at(address), value, replacement);
}

static void search_range(const struct search *search, uintptr_t start, uintptr_t end)
{
	static uintptr_t words[BLOCK_SIZE / sizeof(uintptr_t)];

	for (uintptr_t at = roundup(start, sizeof *words); at < end; at += BLOCK_SIZE) {
		size_t count = MIN(end - at, BLOCK_SIZE) / sizeof *words;
		if (!read_safely(words, at, count * sizeof *words))
			return;
		for (size_t i = 0; i < count; i++)
			if (words[i])
				replace(search, at + i * sizeof *words, words[i]);
	}
}

void saved_pointers_redirect(const struct elf_object *object,
			     uintptr_t (*replacement_for)(uintptr_t))
{
	if (is_part_of_libc(object) || (object->base && object->base == getauxval(AT_BASE)))
		return;
	for (size_t i = 0; i < object->segment_count; i++) {
		const Elf64_Phdr *segment = &object->segments[i];
		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
			continue;
		uintptr_t start = object->base + segment->p_vaddr;
		uintptr_t end = start + segment->p_memsz;
		struct search search = {object, replacement_for, start + segment->p_filesz};
		uintptr_t middle = MIN(end, search.file_end + MOST_SEARCHED / 2);
		search_range(&search, start, middle);
		search_range(&search, MAX(middle, end - MIN(end, MOST_SEARCHED / 2)), end);
	}
}
