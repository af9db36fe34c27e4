#include "view/gpu_times.h"

#include "common/safe_text.h"

/* Nobody should take the time of a launch for the time of its kernel. */
void print_meaning_of_gpu_times(FILE *out, const struct inputs *inputs)
{
	const char *gap = inputs_fact(inputs, "cuda", "device_time_gap");
	if (inputs_have_device_time(inputs))
		fputs("Host time is spent in a call; device time is what the work that it launched "
		      "kept the GPU busy.\n",
		      out);
	else
		fputs("These are host times: for an asynchronous GPU call, the time to launch its "
		      "work.\n",
		      out);
	if (gap) {
		fputs(inputs_have_device_time(inputs) ? "Some device time is missing: "
						      : "There is no device time: ",
		      out);
		print_plain(out, gap);
		fputs(".\n", out);
	} else if (inputs_fact(inputs, "cuda", "driver_version") &&
		   !inputs_fact(inputs, "cuda", "device_time")) {
		fputs("Run with DIAGTRACE_GPU_TIME=1 to measure the time on the device.\n", out);
	}
}
