#include "record/observer.h"

#include "record/thread.h"
#include "runtime/clock.h"

#include <sys/param.h>

/* A sample finds its code and data out of the caches, and so takes some microseconds. The interval
 * is short only while a thread has had too few samples to go by. */
#define FIRST_SAMPLING_INTERVAL_US 100
#define LONGEST_SAMPLING_INTERVAL_US 1000
#define INTERVAL_GROWTH_DIVISOR 16

const struct observer *observers[MOST_OBSERVERS];
unsigned all_observers;

void observer_register(const struct observer *observer)
{
	unsigned slot = (unsigned)__builtin_popcount(all_observers);
	*observer->slot = slot;
	observers[slot] = observer;
	all_observers |= 1U << slot;
}

void observers_notify(enum process_event event)
{
	FOR_EACH_OBSERVER(observer, all_observers)
		if (observer->on[event])
			observer->on[event]();
}

void observers_after_entry(unsigned set, struct thread *self)
{
	FOR_EACH_OBSERVER(observer, set)
		if (observer->after_entry)
			observer->after_entry(self);
}

void observers_ending(unsigned set, struct thread *self, uint64_t now, bool has_returned)
{
	for (unsigned slot = MOST_OBSERVERS; slot-- > 0;)
		if ((set >> slot & 1) && observers[slot]->ending)
			observers[slot]->ending(self, now, has_returned);
}

void observers_sample(struct thread *self, uint64_t now)
{
	FOR_EACH_OBSERVER(observer, all_observers)
		if (observer->sample)
			observer->sample(self, now);
	/* An opened signal mask is checked at each sample, and that must stay frequent; see
	 * admit_bus_errors. */
	uint64_t last = self->next_sample - self->last_sample;
	uint64_t interval = self->next_sample == 0 || self->is_mask_opened
				    ? clock_ticks_in_us(FIRST_SAMPLING_INTERVAL_US)
				    : MIN(last + last / INTERVAL_GROWTH_DIVISOR,
					  clock_ticks_in_us(LONGEST_SAMPLING_INTERVAL_US));
	self->last_sample = now;
	self->next_sample = now + interval;
}
