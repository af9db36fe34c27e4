#include "model/overlap/busy_time.h"

#include <string.h>
#include <sys/param.h>

static void apply_steps(struct busy_time *time)
{
	double each_ns = 0;
	for (size_t i = 0; i < BUSY_SLICES; i++) {
		each_ns += time->step_ns[i];
		time->busy_ns[i] += each_ns;
		time->step_ns[i] = 0;
	}
}

static void widen(struct busy_time *time)
{
	apply_steps(time);
	for (size_t i = 0; i < BUSY_SLICES; i++)
		time->busy_ns[i] =
			i < BUSY_SLICES / 2 ? time->busy_ns[2 * i] + time->busy_ns[2 * i + 1] : 0;
	time->width_bits++;
}

void busy_time_add(struct busy_time *time, uint64_t start_ns, uint64_t end_ns, uint64_t busy_ns)
{
	end_ns = MAX(start_ns, end_ns);
	while (end_ns >> time->width_bits >= BUSY_SLICES)
		widen(time);
	unsigned bits = time->width_bits;
	uint64_t first = start_ns >> bits;
	uint64_t last = end_ns >> bits;
	if (first == last) {
		time->busy_ns[first] += (double)busy_ns;
		return;
	}
	double share = (double)busy_ns / (double)(end_ns - start_ns);
	double whole_slice_ns = share * (double)((uint64_t)1 << bits);
	time->busy_ns[first] += share * (double)(((first + 1) << bits) - start_ns);
	time->busy_ns[last] += share * (double)(end_ns - (last << bits));
	time->step_ns[first + 1] += whole_slice_ns;
	time->step_ns[last] -= whole_slice_ns;
}

double busy_time_take(struct busy_time *time)
{
	apply_steps(time);
	double width_ns = (double)((uint64_t)1 << time->width_bits);
	double total_ns = 0;
	for (size_t i = 0; i < BUSY_SLICES; i++)
		total_ns += MIN(time->busy_ns[i], width_ns);
	memset(time, 0, sizeof *time);
	return total_ns;
}
