#include "view/caveats.h"

#include "base/json.h"
#include "base/message.h"
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/safe_text.h"
#include "findings/missing_calls.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *graph_fact(const struct inputs *inputs, const char *key)
{
	const char *cuda = inputs_fact(inputs, "cuda", key);
	return cuda ? cuda : inputs_fact(inputs, "rocm", key);
}

static bool has_replays(const struct inputs *inputs)
{
	const char *graphs = graph_fact(inputs, "graphs");
	return graphs && strcmp(graphs, TRACE_GRAPHS_COUNTED) == 0;
}

/* A trace of format 1 or 2 has no replays. */
static bool has_uncounted_graphs(const struct inputs *inputs)
{
	if (has_replays(inputs))
		return false;
	for (size_t i = 0; i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		for (size_t j = 0; j < process->function_count; j++) {
			const struct routine *routine = process->functions[j]->routine;
			if (routine->is_gpu && strstr(routine->name, "GraphLaunch"))
				return true;
		}
	}
	/* If the launch was filtered out of the trace, the preload still records this fact. */
	return graph_fact(inputs, "graphs") != NULL;
}

/* Frees the message. */
static cJSON *add_caveat(cJSON *caveats, const char *kind, char *message)
{
	cJSON *caveat = json_append_object(caveats);
	json_add(caveat, "kind", json_text(kind));
	json_add(caveat, "message", json_text(message));
	free(message);
	return caveat;
}

static const char *why_untimed(const struct process *process)
{
	if (process->fate == PROCESS_RUNNING)
		return "the process is still running";
	if (process->fate == PROCESS_EXITED && process->is_summarised)
		return "they were not reported in time for the summary";
	return process->called_exec ? "the process called exec before they were reported"
				    : "the process ended before they were reported";
}

static void add_untimed_launches(cJSON *caveats, const struct inputs *inputs, bool has_gap)
{
	uint64_t launches = 0;
	uint64_t untimed = 0;
	const char *cause = NULL;
	for (size_t i = 0; i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		launches += process->sure_launches;
		untimed += process->untimed_launches;
		if (!cause && process->untimed_launches > 0)
			cause = why_untimed(process);
	}
	if (untimed == 0)
		return;
	cJSON *caveat = add_caveat(
		caveats, "untimed-launches",
		format_text("Device time is missing for %" PRIu64 " of %" PRIu64 " launches%s%s.",
			    untimed, launches, has_gap ? "" : ": ", has_gap ? "" : cause));
	json_add(caveat, "launches", json_count(launches));
	json_add(caveat, "untimed_launches", json_count(untimed));
}

static void add_graph_gaps(cJSON *caveats, const struct inputs *inputs)
{
	static const struct {
		const char *key;
		const char *message;
	} gaps[] = {
		{"graph_unseen",
		 "A GPU graph was built or changed where the tracer could not follow it. Its "
		 "kernels are counted by name, and only with device time."},
		{"graph_conditional", "A GPU graph has conditional nodes. The kernels in those are "
				      "counted by name, and only with device time."},
		{"graph_paused",
		 "A GPU graph was captured while recording was off. Its kernels are "
		 "counted by name, with no shapes."},
		{"graph_unmatched", "Some kernels of a GPU graph could not be matched to their "
				    "calls. Their device time is listed by name."},
	};

	for (size_t i = 0; i < COUNT(gaps); i++)
		if (graph_fact(inputs, gaps[i].key))
			add_caveat(caveats, "graph-replays", format_text("%s", gaps[i].message));
}

static cJSON *caveats_of(const struct inputs *inputs)
{
	cJSON *caveats = cJSON_CreateArray();
	const char *gap = inputs_fact(inputs, "cuda", "device_time_gap");
	if (gap)
		add_caveat(caveats, "device-time-gap",
			   format_text("%s: %s.",
				       inputs_have_device_time(inputs)
					       ? "Some device time is missing"
					       : "There is no device time",
				       gap));
	add_untimed_launches(caveats, inputs, gap != NULL);
	add_graph_gaps(caveats, inputs);
	if (has_uncounted_graphs(inputs))
		add_caveat(caveats, "graph-replays",
			   format_text("The run launched GPU graphs. Their shapes cover only the "
				       "warm-up and capture, not the replays."));
	return caveats;
}

/* Adds the caveat about missing calls. It is kept out of caveats_of because stderr and the report's
 * header already mention missing calls. */
static cJSON *all_caveats_of(const struct inputs *inputs)
{
	cJSON *caveats = caveats_of(inputs);
	char *missing = missing_calls_text(inputs);
	if (missing)
		add_caveat(caveats, "incomplete-trace", format_text("Incomplete: %s.", missing));
	free(missing);
	return caveats;
}

static const char *message_of(const cJSON *caveat)
{
	return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(caveat, "message"));
}

/* Deletes the caveats. */
static void print_lines(FILE *out, const char *prefix, cJSON *caveats)
{
	for (const cJSON *caveat = caveats->child; caveat; caveat = caveat->next) {
		fputs(prefix, out);
		print_plain(out, message_of(caveat));
		fputc('\n', out);
	}
	cJSON_Delete(caveats);
}

void print_caveats(FILE *out, const char *prefix, const struct inputs *inputs)
{
	print_lines(out, prefix, all_caveats_of(inputs));
}

void print_caveats_member(FILE *out, const struct inputs *inputs)
{
	cJSON *caveats = all_caveats_of(inputs);
	if (!caveats->child) {
		cJSON_Delete(caveats);
		return;
	}
	fputs(",\"caveats\":", out);
	json_print(out, caveats);
}

void warn_of_caveats(const struct inputs *inputs)
{
	cJSON *caveats = caveats_of(inputs);
	for (const cJSON *caveat = caveats->child; caveat; caveat = caveat->next)
		print_message("%s", message_of(caveat));
	cJSON_Delete(caveats);
}

/* Without this, a reader could mistake the time to launch a kernel for the time that it ran. */
void print_meaning_of_gpu_times(FILE *out, const struct inputs *inputs)
{
	if (inputs_have_device_time(inputs))
		fputs("Host time is spent in a call; device time is what the work that it launched "
		      "kept the GPU busy.\n",
		      out);
	else
		fputs("These are host times: for an asynchronous GPU call, the time to launch its "
		      "work.\n",
		      out);
	if (!inputs_have_device_time(inputs) && has_replays(inputs))
		fputs("A graph's replayed calls take no host time, so they come last in "
		      "`diag-analyze shapes`.\n",
		      out);
	if (inputs_fact(inputs, "cuda", "driver_version") &&
	    !inputs_fact(inputs, "cuda", "device_time") &&
	    !inputs_fact(inputs, "cuda", "device_time_gap"))
		fputs("To measure the device, use `diag-analyze run --gpu-time`, or "
		      "DIAGTRACE_GPU_TIME=1.\n",
		      out);
	print_lines(out, "", caveats_of(inputs));
}
