/* The processes that descend from one that we started or joined. */
#ifndef DIAGTRACE_SAMPLING_PROCESS_TREE_H
#define DIAGTRACE_SAMPLING_PROCESS_TREE_H

#include "common/base/hash_table.h"

#include <sys/types.h>

struct descendant {
	pid_t pid;
	pid_t parent;
	bool is_alive;
};

struct process_tree {
	struct descendant **members; /* parents before their children */
	size_t count;
	struct hash_table living; /* members, by pid */
	struct hash_table seen;	  /* every pid in /proc at the last update */
	pid_t newest_pid;	  /* the last that the system was seen to give out */
};

/* Call this before the first process is started, so that all earlier ones are known to be others.
 */
void process_tree_update(struct process_tree *tree);

/* Looks only at the pids given out since the last call. It costs far less than an update, but may
 * miss a process, and does not notice those that have ended. */
void process_tree_add_newest(struct process_tree *tree);

void process_tree_add(struct process_tree *tree, pid_t pid, pid_t parent);
void process_tree_free(struct process_tree *tree);

/* The ids of the process's threads, the main one first. The caller frees them. */
pid_t *list_threads(pid_t pid, size_t *count);

/* False for a zombie, unless only its main thread has ended. */
bool process_is_alive(pid_t pid);

/* The third field of /proc/PID/task/TID/stat, such as R or S, and the fourth. 0 if it has gone. */
char thread_state(pid_t pid, pid_t tid, pid_t *parent);

/* The core that the thread last ran on, or -1 if it has gone. */
int thread_core(pid_t pid, pid_t tid);

struct thread_turns {
	uint64_t cpu_ns; /* for a thread that is running, as of the last tick of the timer */
	uint64_t count;	 /* of the times that it was given a core */
};

/* Zeros if the thread has gone, or the kernel keeps no such statistics. */
struct thread_turns thread_turns(pid_t pid, pid_t tid);

#endif
