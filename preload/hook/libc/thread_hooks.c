/* pthread_create, to learn which threads work for a library, and the sizes of their stacks. */
#include "hook/libc/lists.h"
#include "hook/pool_threads.h"
#include "hook/threaded_calls.h"
#include "record/workers.h"
#include "runtime/signal_mask.h"

#include <pthread.h>

#define MOST_STARTING 1024

enum {
	PTHREAD_CREATE,
	END
};

typedef void *start_routine(void *argument);
typedef int create_function(pthread_t *thread, const pthread_attr_t *attributes,
			    start_routine *routine, void *argument);

/* Static, not from malloc: the call to free would give the new thread a malloc arena that it might
 * never have had. */
static struct starting_thread {
	start_routine *routine;
	void *argument;
	enum thread_origin origin;
	uint32_t stack_size;
	bool is_taken;
} starting[MOST_STARTING];

/* The routine is reached by a tail call, so that the thread's backtraces stay as they were. */
static void *start(void *place)
{
	struct starting_thread *thread = place;
	start_routine *routine = thread->routine;
	void *argument = thread->argument;
	this_birth.origin = thread->origin;
	this_birth.stack_size = thread->stack_size;
	this_birth.start_routine = thread->origin == THREAD_OF_PROGRAM ? 0 : (uintptr_t)routine;
	__atomic_store_n(&thread->is_taken, false, __ATOMIC_RELEASE);
	pool_threads_join((uintptr_t)routine);
	return routine(argument);
}

static struct starting_thread *take_place(void)
{
	for (struct starting_thread *place = starting; place < starting + MOST_STARTING; place++)
		if (!__atomic_exchange_n(&place->is_taken, true, __ATOMIC_ACQUIRE))
			return place;
	return NULL;
}

/* Attributes that set no size give the default one. */
static uint32_t stack_size_of(const pthread_attr_t *attributes)
{
	pthread_attr_t defaults;
	size_t size = 0;
	pthread_attr_init(&defaults);
	pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
	pthread_attr_destroy(&defaults);
	return size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;
}

static int replacement_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
				      start_routine *routine, void *argument)
{
	create_function *original = thread_hooks[PTHREAD_CREATE].original;
	if (signal_mask_is_opened()) {
		signal_mask_close();
		thread_forget_signal_mask();
	}
	enum thread_origin origin = origin_of_new_thread((uintptr_t)routine);
	if (origin == THREAD_OF_LIBRARY)
		threaded_calls_note();
	uint32_t stack_size = stack_size_of(attributes);
	struct starting_thread *place =
		origin == THREAD_OF_PROGRAM && stack_size > AMPLE_STACK ? NULL : take_place();
	if (!place)
		return original(thread, attributes, routine, argument);
	place->routine = routine;
	place->argument = argument;
	place->origin = origin;
	place->stack_size = stack_size;
	int failure = original(thread, attributes, start, place);
	if (failure)
		__atomic_store_n(&place->is_taken, false, __ATOMIC_RELEASE);
	return failure;
}

struct libc_hook thread_hooks[END + 1] = {
	[PTHREAD_CREATE] = {.name = "pthread_create", (void *)replacement_pthread_create},
};
