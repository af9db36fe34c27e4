#include "record/observer.h"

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
