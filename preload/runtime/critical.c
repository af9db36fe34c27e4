#include "runtime/critical.h"

#include "runtime/mapping.h"
#include "runtime/spare_stack.h"

#include <poll.h>
#include <pthread.h>

#define LONGEST_WAIT_MS 1000

/* Not a recursive mutex: that is owned by a tid, and the child of a fork could not release it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t owner;
static unsigned depth;
static struct interruptions owners;

static bool lock_soon(void)
{
	for (int waited = 0; waited < LONGEST_WAIT_MS; waited++) {
		if (pthread_mutex_trylock(&lock) == 0)
			return true;
		poll(NULL, 0, 1);
	}
	return false;
}

bool critical_is_held(void)
{
	return __atomic_load_n(&owner, __ATOMIC_RELAXED) == pthread_self();
}

/* Much of the work under the lock stores to the trace, so this is where its file is checked. */
static bool enter(bool may_give_up)
{
	if (critical_is_held()) {
		depth++;
		return true;
	}
	struct interruptions earlier;
	interruptions_hold(&earlier);
	if (may_give_up ? !lock_soon() : pthread_mutex_lock(&lock) != 0) {
		interruptions_restore(&earlier);
		return false;
	}
	__atomic_store_n(&owner, pthread_self(), __ATOMIC_RELAXED);
	depth = 1;
	owners = earlier;
	if (!mappings_are_intact())
		mappings_detach();
	return true;
}

void critical_enter(void)
{
	enter(false);
}

void critical_leave(void)
{
	if (--depth > 0)
		return;
	struct interruptions earlier = owners;
	__atomic_store_n(&owner, 0, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&lock);
	interruptions_restore(&earlier);
}

void critical_run(void (*work)(void *context), void *context)
{
	critical_enter();
	run_on_spare_stack(work, context);
	critical_leave();
}

void critical_run_if_possible(void (*work)(void *context), void *context)
{
	if (!enter(true))
		return;
	run_on_spare_stack(work, context);
	critical_leave();
}
