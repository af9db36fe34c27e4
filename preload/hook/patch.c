#include "hook/patch.h"

#include "runtime/message.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Writable private pages count against the commit limit, and a segment can be gigabytes long. */
#define MAX_WINDOW ((uintptr_t)1 << 20)

static void close_window(struct patcher *patcher)
{
	if (patcher->access == PATCH_UNPROTECTED)
		mprotect(pointer_at(patcher->start), patcher->end - patcher->start,
			 patcher->protection);
	if (patcher->access == PATCH_THROUGH_KERNEL && patcher->memory_file >= 0)
		close(patcher->memory_file);
	patcher->access = PATCH_CLOSED;
}

/* Some libraries keep their symbol table on the same pages as code that other threads may be
 * running, so the pages stay executable. Where a policy forbids pages that are both writable and
 * executable, write through /proc/self/mem. */
static void open_window(struct patcher *patcher, uintptr_t address)
{
	patcher->protection =
		elf_object_protection(patcher->object, address, &patcher->start, &patcher->end);
	if (patcher->protection & PROT_WRITE) {
		patcher->access = PATCH_WRITABLE;
		return;
	}
	uintptr_t window = address & ~(MAX_WINDOW - 1);
	if (patcher->start < window)
		patcher->start = window;
	if (patcher->end > window + MAX_WINDOW)
		patcher->end = window + MAX_WINDOW;
	if (patcher->protection != PROT_NONE &&
	    mprotect(pointer_at(patcher->start), patcher->end - patcher->start,
		     patcher->protection | PROT_WRITE) == 0) {
		patcher->access = PATCH_UNPROTECTED;
		return;
	}
	patcher->access = PATCH_THROUGH_KERNEL;
	patcher->memory_file = open("/proc/self/mem", O_WRONLY | O_CLOEXEC);
}

void patch_word(struct patcher *patcher, void *address, uint64_t value)
{
	uintptr_t at = (uintptr_t)address;
	if (patcher->access == PATCH_CLOSED || at < patcher->start || at >= patcher->end) {
		close_window(patcher);
		open_window(patcher, at);
	}
	if (patcher->access == PATCH_THROUGH_KERNEL)
		patcher->failed |= pwrite(patcher->memory_file, &value, sizeof value, (off_t)at) !=
				   sizeof value;
	else if (at + sizeof value <= patcher->end)
		memcpy(address, &value, sizeof value);
}

void make_plain_function(struct patcher *patcher, Elf64_Sym *symbol)
{
	Elf64_Sym plain = *symbol;
	plain.st_info = ELF64_ST_INFO(ELF64_ST_BIND(symbol->st_info), STT_FUNC);
	uint64_t first_word;
	memcpy(&first_word, &plain, sizeof first_word);
	patch_word(patcher, symbol, first_word);
}

void patch_finish(struct patcher *patcher)
{
	close_window(patcher);
	if (patcher->failed)
		message(MESSAGE_WARNING,
			"cannot write to the memory of %s; some calls will be missed",
			*patcher->object->name ? patcher->object->name : "the program");
}
