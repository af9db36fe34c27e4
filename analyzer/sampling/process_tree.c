#include "sampling/process_tree.h"

#include "common/base/allocate.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_NEWEST_PIDS 256

static uint64_t key_of(pid_t pid)
{
	return hash_word(0, (uint64_t)pid);
}

/* Gives an empty text on failure. */
static void read_start_of(const char *path, char *text, size_t size)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
	if (file >= 0)
		close(file);
	text[length > 0 ? length : 0] = '\0';
}

/* The pid that the system last gave to any process or thread, or 0. */
static pid_t newest_pid(void)
{
	char text[128];
	read_start_of("/proc/loadavg", text, sizeof text);
	const char *last_field = strrchr(text, ' ');
	return last_field ? (pid_t)strtol(last_field, NULL, 10) : 0;
}

pid_t *list_threads(pid_t pid, size_t *count)
{
	char path[64];
	snprintf(path, sizeof path, "/proc/%d/task", (int)pid);
	DIR *folder = opendir(path);
	pid_t *tids = NULL;
	*count = 0;
	for (const struct dirent *entry; folder && (entry = readdir(folder));)
		if (entry->d_name[0] != '.')
			APPEND(tids, *count, (pid_t)strtol(entry->d_name, NULL, 10));
	if (folder)
		closedir(folder);
	return tids;
}

char thread_state(pid_t pid, pid_t tid, pid_t *parent)
{
	char path[64];
	char text[128];
	snprintf(path, sizeof path, "/proc/%d/task/%d/stat", (int)pid, (int)tid);
	read_start_of(path, text, sizeof text);
	/* The program's name comes before, in brackets, and may hold anything. */
	const char *after_name = strrchr(text, ')');
	if (!after_name || strlen(after_name) < strlen(") S 1"))
		return 0;
	*parent = (pid_t)strtol(after_name + strlen(") S"), NULL, 10);
	return after_name[strlen(") ")];
}

bool process_is_alive(pid_t pid)
{
	pid_t parent;
	char state = thread_state(pid, pid, &parent);
	size_t count = 0;
	if (state == 'Z')
		free(list_threads(pid, &count));
	return state == 'Z' ? count > 1 : state && state != 'X';
}

int thread_core(pid_t pid, pid_t tid)
{
	const int core_field = 39;
	char path[64];
	char text[1024];
	snprintf(path, sizeof path, "/proc/%d/task/%d/stat", (int)pid, (int)tid);
	read_start_of(path, text, sizeof text);
	const char *at = strrchr(text, ')');
	for (int field = 2; at && field < core_field; field++)
		at = strchr(at + 1, ' ');
	return at ? (int)strtol(at, NULL, 10) : -1;
}

struct thread_turns thread_turns(pid_t pid, pid_t tid)
{
	char path[64];
	char text[96];
	snprintf(path, sizeof path, "/proc/%d/task/%d/schedstat", (int)pid, (int)tid);
	read_start_of(path, text, sizeof text);
	const char *last_field = strrchr(text, ' ');
	return (struct thread_turns){strtoull(text, NULL, 10),
				     last_field ? strtoull(last_field, NULL, 10) : 0};
}

void process_tree_add(struct process_tree *tree, pid_t pid, pid_t parent)
{
	struct descendant *member = allocate(sizeof *member);
	*member = (struct descendant){pid, parent, true};
	APPEND(tree->members, tree->count, member);
	hash_table_add(&tree->living, key_of(pid), member);
}

static bool is_living(const struct process_tree *tree, pid_t pid)
{
	return hash_table_find(&tree->living, key_of(pid), NULL, NULL) != NULL;
}

/* We may ourselves be a child of the process that we joined. */
static bool is_new_member(const struct process_tree *tree, pid_t pid, pid_t parent)
{
	return is_living(tree, parent) && !is_living(tree, pid) && pid != getpid();
}

/* When pids wrap round, a child is listed before its parent. */
static void adopt(struct process_tree *tree, struct descendant *found, size_t count)
{
	for (size_t before = SIZE_MAX; before != tree->count;) {
		before = tree->count;
		for (size_t i = 0; i < count; i++)
			if (is_new_member(tree, found[i].pid, found[i].parent))
				process_tree_add(tree, found[i].pid, found[i].parent);
	}
}

static void drop_the_dead(struct process_tree *tree)
{
	struct hash_table living = {0};
	for (size_t i = 0; i < tree->living.capacity; i++) {
		struct descendant *member = tree->living.entries[i].item;
		if (member && (member->is_alive = hash_table_find(&tree->seen, key_of(member->pid),
								  NULL, NULL)))
			hash_table_add(&living, key_of(member->pid), member);
	}
	hash_table_free(&tree->living, NULL);
	tree->living = living;
}

/* /proc/PID/task/TID/children would be cheaper, but many kernels are built without it. */
void process_tree_update(struct process_tree *tree)
{
	DIR *folder = opendir("/proc");
	if (!folder)
		return;
	struct hash_table seen = {0};
	struct descendant *found = NULL;
	size_t count = 0;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		struct descendant process = {.pid = (pid_t)strtol(entry->d_name, NULL, 10)};
		if (process.pid <= 0)
			continue;
		hash_table_add(&seen, key_of(process.pid), tree);
		if (tree->count > 0 &&
		    !hash_table_find(&tree->seen, key_of(process.pid), NULL, NULL) &&
		    thread_state(process.pid, process.pid, &process.parent))
			APPEND(found, count, process);
	}
	closedir(folder);
	hash_table_free(&tree->seen, NULL);
	tree->seen = seen;
	adopt(tree, found, count);
	drop_the_dead(tree);
	free(found);
}

void process_tree_add_newest(struct process_tree *tree)
{
	pid_t newest = newest_pid();
	for (pid_t pid = MAX(tree->newest_pid, newest - MOST_NEWEST_PIDS) + 1; pid <= newest;
	     pid++) {
		/* Signal 0 is not sent. The call fails for a thread, which /proc shows as a
		 * process. */
		pid_t parent;
		if (syscall(SYS_tgkill, pid, pid, 0) == 0 && thread_state(pid, pid, &parent) &&
		    is_new_member(tree, pid, parent))
			process_tree_add(tree, pid, parent);
	}
	tree->newest_pid = newest;
}

void process_tree_free(struct process_tree *tree)
{
	for (size_t i = 0; i < tree->count; i++)
		free(tree->members[i]);
	free(tree->members);
	hash_table_free(&tree->living, NULL);
	hash_table_free(&tree->seen, NULL);
}
