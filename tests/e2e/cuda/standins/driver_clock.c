/* With STANDIN_CLOCK, the device keeps real time: a launch costs the host a few microseconds, each
 * stream runs its work in turn, and a wait lasts until all of it is done. The results are still
 * computed at once. */
#include "driver.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#define MAX_STREAMS 64
#define LAUNCH_NS 4000
#define LATENCY_NS 3000	    /* from a launch to its work on an idle stream */
#define QUEUED_NS 1000	    /* between two pieces of work in a queue */
#define OVERSLEEP_NS 300000 /* the end of a wait is spun, as in the real driver */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t free_at_ns[MAX_STREAMS];
static uint64_t all_done_ns;

/* CUPTI's times are those of this clock. */
static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void wait_until(uint64_t end_ns)
{
	for (uint64_t ns; (ns = now_ns()) < end_ns;)
		if (end_ns - ns > 2 * (uint64_t)OVERSLEEP_NS)
			nanosleep(&(struct timespec){0, OVERSLEEP_NS / 2}, NULL);
}

uint64_t schedule_work(const struct work *work)
{
	if (!getenv("STANDIN_CLOCK"))
		return 0;
	if (!work->node_id)
		wait_until(now_ns() + LAUNCH_NS);
	pthread_mutex_lock(&lock);

	uint64_t *free_ns = &free_at_ns[work->stream % MAX_STREAMS];
	uint64_t earliest_ns = now_ns() + LATENCY_NS;
	uint64_t start_ns = MAX(earliest_ns, *free_ns + QUEUED_NS);

	*free_ns = start_ns + work->kernel.duration_ns;
	all_done_ns = MAX(all_done_ns, *free_ns);
	pthread_mutex_unlock(&lock);
	return start_ns;
}

void finish_work(void)
{
	pthread_mutex_lock(&lock);

	uint64_t end_ns = all_done_ns;

	pthread_mutex_unlock(&lock);
	wait_until(end_ns);
}
