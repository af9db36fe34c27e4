/* Sharing wall time among samples that each stand for 10 ns of CPU time. */
#include "sampling/wall_time.h"
#include "common/base/count.h"

#include <criterion/criterion.h>

#define MAIN .pid = 1, .tid = 1, .thread_makes_calls = true
#define OTHER .pid = 1, .tid = 2
#define WORKER .pid = 1, .tid = 3

Test(wall_time, goes_to_calls_then_to_own_code_then_to_workers)
{
	struct {
		struct native_sample sample;
		float wall_ns;
	} cases[] = {
		/* Two threads overlap for 6 ns. */
		{{0, .object = "fft.so", MAIN}, 7},
		{{4, .object = "fft.so", OTHER}, 7},
		/* A worker helps with a call, which another thread outlasts. */
		{{100, MAIN}, 10},
		{{100, WORKER}, 0},
		{{103, .object = "fft.so", OTHER}, 3},
		{{150, .object = "fft.so", OTHER, .is_beside_a_call = true}, 0},
		/* Idle workers spin during a serial phase, and after it. */
		{{200, .object = "python3", MAIN}, 10},
		{{200, WORKER}, 0},
		{{200, .object = "/lib/libgomp.so.1", OTHER}, 0},
		{{202, .object = "libc.so.6", WORKER}, 2},
	};
	struct native_sample *samples[COUNT(cases)];

	for (size_t i = 0; i < COUNT(cases); i++)
		samples[i] = &cases[i].sample;
	share_wall_time(samples, COUNT(cases), 10);
	for (size_t i = 0; i < COUNT(cases); i++)
		cr_expect_float_eq(samples[i]->wall_ns, cases[i].wall_ns, 1e-3, "sample %zu", i);
}
