#include "features/source_lines/unloading.h"

#include "hook/patch.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A signal handler may have jumped out of a reader, which then never finishes. */
#define LONGEST_WAIT_MS 1000

static void (*objects_fini)(void);
static bool is_unloaded;
static unsigned readers;

/* The sleep is a raw system call, since libc's could cancel the thread inside dlclose. */
static void fini(void)
{
	int saved_errno = errno;
	void (*original)(void) = objects_fini;
	__atomic_store_n(&is_unloaded, true, __ATOMIC_SEQ_CST);
	for (int ms = 0; ms < LONGEST_WAIT_MS && __atomic_load_n(&readers, __ATOMIC_SEQ_CST); ms++)
		syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 1000000}, NULL);
	errno = saved_errno;
	original();
}

/* The loader reads DT_FINI when it is about to unmap the object. */
bool unloading_watch(const struct elf_object *object)
{
	Elf64_Dyn *entry = elf_object_dynamic(object);
	while (entry && entry->d_tag != DT_NULL && entry->d_tag != DT_FINI)
		entry++;
	if (!entry || entry->d_tag != DT_FINI ||
	    object->base + entry->d_un.d_ptr == (uintptr_t)fini)
		return false;
	struct patcher patcher = {.object = object};
	objects_fini = pointer_at(object->base + entry->d_un.d_ptr);
	patch_word(&patcher, &entry->d_un, (uintptr_t)fini - object->base);
	patch_finish(&patcher);
	__atomic_store_n(&is_unloaded, patcher.failed, __ATOMIC_SEQ_CST);
	return !patcher.failed;
}

bool unloading_has_happened(void)
{
	return __atomic_load_n(&is_unloaded, __ATOMIC_SEQ_CST);
}

bool unloading_hold(void)
{
	__atomic_fetch_add(&readers, 1, __ATOMIC_SEQ_CST);
	if (!unloading_has_happened())
		return true;
	unloading_release();
	return false;
}

void unloading_release(void)
{
	__atomic_fetch_sub(&readers, 1, __ATOMIC_RELEASE);
}

void unloading_after_fork(void)
{
	readers = 0;
}
