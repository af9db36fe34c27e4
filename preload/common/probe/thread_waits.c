#include "common/probe/thread_waits.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct update {
	struct thread_waits *waits;
	uint32_t earlier_count;
	uint32_t next_earlier;
};

/* The file has the time on a core, the time waiting for one, and the number of time slices. A
 * kernel that keeps no such statistics gives zeros for all three. */
static bool read_wait(int folder, const char *tid, uint64_t *ns)
{
	char text[96];
	stpcpy(stpcpy(text, tid), "/schedstat");
	int file = openat(folder, text, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return false;
	ssize_t length = read(file, text, sizeof text - 1);
	close(file);
	text[length > 0 ? length : 0] = '\0';
	char *rest = strchr(text, ' ');
	*ns = rest ? strtoull(rest, &rest, 10) : 0;
	return rest && strtoull(rest, NULL, 10) > 0;
}

/* Threads keep their order and new ones come last, so the list can be rewritten in place. */
static void add_thread(struct update *update, struct thread_wait now)
{
	struct thread_waits *waits = update->waits;
	uint32_t i = update->next_earlier;
	while (i < update->earlier_count && waits->threads[i].tid != now.tid)
		i++;
	uint64_t earlier_ns = i < update->earlier_count ? waits->threads[i].ns : 0;
	update->next_earlier = i < update->earlier_count ? i + 1 : update->earlier_count;
	waits->total_ns += now.ns > earlier_ns ? now.ns - earlier_ns : 0;
	waits->threads[waits->count++] =
		(struct thread_wait){now.tid, now.ns > earlier_ns ? now.ns : earlier_ns};
}

bool thread_waits_update(struct thread_waits *waits, const char *task_folder)
{
	int folder = open(task_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return false;
	struct update update = {waits, waits->count, 0};
	waits->count = 0;
	_Alignas(struct dirent64) char entries[1024];
	for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
		for (long at = 0; at < size && waits->count < MOST_WAITING_THREADS;) {
			const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
			struct thread_wait now = {strtoull(entry->d_name, NULL, 10), 0};
			/* A thread that cannot be read now keeps its place and its last figure. */
			bool is_read = now.tid && read_wait(folder, entry->d_name, &now.ns);
			waits->is_known |= is_read;
			if (now.tid)
				add_thread(&update, now);
			at += entry->d_reclen;
		}
	}
	close(folder);
	return waits->is_known;
}
