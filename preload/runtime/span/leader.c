#include "runtime/span/leader.h"

#include "runtime/clock.h"
#include "runtime/message.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/shm.h>

struct leader_page {
	uint64_t token; /* a segment's id may mean another one on another host, or later */
	/* It is odd while the leader records, and `span` changes only while it is even. */
	uint32_t changes;
	struct span_settings span;
};

static const uint32_t no_changes;
struct leader_watch leader_watch = {&no_changes, 0};

static const struct leader_page *followed;
static struct leader_page *own;
static uint32_t announced; /* a copy of `own->changes` that a fork does not share */
static char own_name[48];

bool has_leader(void)
{
	return followed != NULL;
}

static void watch(const struct leader_page *page, uint32_t seen)
{
	followed = page;
	leader_watch = (struct leader_watch){&page->changes, seen};
}

static void *attach(int id, int flags)
{
	void *page = shmat(id, NULL, flags);
	return (intptr_t)page == -1 ? NULL : page;
}

void leader_follow(const char *name)
{
	char *rest;
	int id = (int)strtol(name, &rest, 10);
	struct shmid_ds segment;
	if (*rest != ':' || shmctl(id, IPC_STAT, &segment) != 0 ||
	    segment.shm_segsz != sizeof *followed)
		return;
	const struct leader_page *page = attach(id, SHM_RDONLY);
	if (page && page->token == strtoull(rest + 1, NULL, 16))
		watch(page, 0);
	else if (page)
		shmdt(page);
}

bool leader_read(struct span_settings *span)
{
	uint32_t changes;
	do {
		changes = __atomic_load_n(&followed->changes, __ATOMIC_ACQUIRE);
		if (changes & 1)
			*span = followed->span;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (changes != __atomic_load_n(&followed->changes, __ATOMIC_RELAXED));
	__atomic_store_n(&leader_watch.seen, changes, __ATOMIC_RELAXED);
	return changes & 1;
}

/* Linux lets a removed System V segment be attached by its id until its last user has gone. So the
 * page needs no descriptor, and not even a kill leaves it behind. */
static void make_page(void)
{
	int id = shmget(IPC_PRIVATE, sizeof *own, 0600);
	own = id < 0 ? NULL : attach(id, 0);
	if (!own)
		message(MESSAGE_WARNING, "cannot share memory: %s; other processes are not traced",
			error_text(errno));
	if (id >= 0)
		shmctl(id, IPC_RMID, NULL);
	if (!own)
		return;
	own->token = clock_start_unix_ns();
	(void)snprintf(own_name, sizeof own_name, "%d:%" PRIx64, id, own->token);
}

void leader_announce(const struct span_settings *span)
{
	if (!own && span)
		make_page();
	if (!own || (announced & 1) == (span != NULL))
		return;
	if (span)
		own->span = *span;
	__atomic_store_n(&own->changes, ++announced, __ATOMIC_SEQ_CST);
}

const char *leader_name(void)
{
	return own ? own_name : NULL;
}

void leader_after_fork(void)
{
	if (own && (!followed || (announced & 1)))
		watch(own, announced);
	own = NULL;
	announced = 0;
}
