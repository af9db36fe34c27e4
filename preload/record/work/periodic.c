#include "record/work/periodic.h"

#include "record/call_stream.h"
#include "record/observer.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "writer/coverage.h"

#include <sys/param.h>

/* A sample finds its code and data out of the caches, and so takes some microseconds. The interval
 * is short only while a thread has had too few samples to go by. */
#define FIRST_SAMPLING_INTERVAL_US 100
#define LONGEST_SAMPLING_INTERVAL_US 1000
#define INTERVAL_GROWTH_DIVISOR 16

static void calibrate_and_flush(void *context)
{
	struct thread *self = context;
	uint64_t interval = trace_file_calibrate();
	records_flush(self);
	self->next_flush = clock_ticks() + interval;
}

RARE void periodic_flush(struct thread *self, uint64_t now)
{
	if (now >= self->next_flush)
		critical_run(calibrate_and_flush, self);
	uint64_t next = self->next_sample < self->next_flush ? self->next_sample : self->next_flush;
	self->slow_path_due = self->takes_bus_errors && !self->is_worker ? next : 0;
}

static void take_sample(struct thread *self, uint64_t now)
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

RARE void periodic_work_after_return(struct thread *self, uint64_t now)
{
	if (now >= self->next_sample) {
		coverage_check_pause();
		span_check_deadline();
		take_sample(self, now);
	}
	periodic_flush(self, now);
}
