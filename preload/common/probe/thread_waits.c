#include "common/probe/thread_waits.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The file has the time on a core, the time waiting for one, and the number of time slices. A
 * kernel that keeps no such statistics gives zeros for all three. */
static bool read_wait(int folder, const char *thread, struct thread_wait *wait)
{
	char text[96];
	stpcpy(stpcpy(text, thread), "/schedstat");
	int file = openat(folder, text, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return false;
	ssize_t length = read(file, text, sizeof text - 1);
	close(file);
	text[length > 0 ? length : 0] = '\0';
	char *rest = strchr(text, ' ');
	wait->cpu_ns = strtoull(text, NULL, 10);
	wait->ns = rest ? strtoull(rest, &rest, 10) : 0;
	return rest && strtoull(rest, NULL, 10) > 0;
}

struct thread_wait *thread_waits_find(struct thread_waits *waits, uint64_t tid, uint32_t *expected)
{
	for (uint32_t i = 0; i < waits->count; i++) {
		uint32_t place = (*expected + i) % waits->count;
		if (waits->lists[waits->latest][place].tid == tid) {
			*expected = place + 1;
			return &waits->lists[waits->latest][place];
		}
	}
	return NULL;
}

/* Gives the thread's new figures. A thread that cannot be read now keeps its last. */
static struct thread_wait add_wait(struct thread_waits *waits, int folder, const char *thread,
				   uint64_t tid, const struct thread_wait *earlier)
{
	uint64_t earlier_ns = earlier ? earlier->ns : 0;
	struct thread_wait wait = {.tid = tid};
	waits->is_known |= read_wait(folder, thread, &wait);
	wait.ns = MAX(wait.ns, earlier_ns);
	waits->total_ns += wait.ns - earlier_ns;
	return wait;
}

bool thread_waits_update(struct thread_waits *waits, const char *task_folder)
{
	int folder = open(task_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return false;
	struct thread_wait *list = waits->lists[!waits->latest];
	uint32_t count = 0;
	uint32_t expected = 0;
	_Alignas(struct dirent64) char entries[1024];
	for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
		for (long at = 0; at < size && count < MOST_WAITING_THREADS;) {
			const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
			uint64_t tid = strtoull(entry->d_name, NULL, 10);
			if (tid)
				list[count++] = add_wait(waits, folder, entry->d_name, tid,
							 thread_waits_find(waits, tid, &expected));
			at += entry->d_reclen;
		}
	}
	close(folder);
	waits->latest = !waits->latest;
	waits->count = count;
	return waits->is_known;
}

void thread_waits_update_own(struct thread_waits *waits, uint64_t tid)
{
	struct thread_wait *earlier = thread_waits_find(waits, tid, &(uint32_t){0});
	struct thread_wait wait = add_wait(waits, AT_FDCWD, "/proc/thread-self", tid, earlier);
	if (earlier)
		*earlier = wait;
	else if (waits->count < MOST_WAITING_THREADS)
		waits->lists[waits->latest][waits->count++] = wait;
}
