/* A GPU that is left without work: by the host's other work, by launches, or by waits. */
#include "common/base/allocate.h"
#include "common/base/memstream.h"
#include "common/call/call_text.h"
#include "findings/detector.h"
#include "findings/dialect.h"
#include "findings/gpu/host_places.h"
#include "model/communication.h"
#include "model/coverage.h"
#include "model/device_use.h"
#include "source/call_source.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* Of the time from the end of start-up to the last work. */
#define LEAST_SHARE 0.1
#define LEAST_NS 10000000
#define LEAST_NS_OUTSIDE_A_LOOP 200000000
#define FEWEST_IN_LOOP 5
#define FEWEST_LAUNCHES 100
#define LONG_COPY_NS 10000 /* a shorter copy costs its wait, and pinning it gains nothing */

static const struct finding_kind gpu_idle = {.id = "gpu-idle", .severity = SEVERITY_NOTE};
static const struct finding_kind gpu_sync = {.id = "gpu-sync", .severity = SEVERITY_NOTE};

struct evidence {
	struct finding_list *list;
	const struct process *process;
	struct gaps gaps;
	const char *gpu; /* what the messages call it */
	struct host_places places;
};

static const char *label_of(const struct source_line *line)
{
	return line ? source_label(line, false) : "a thread with no line of yours";
}

static const char *name_of(const struct host_place *place)
{
	return place->example.call.function->routine->name;
}

static const struct source_line *line_of(const struct host_place *place)
{
	return call_users_source(&place->example.call);
}

/* PyTorch calls the runtime from libc10_cuda too, so one call's site cannot tell. */
static bool is_pytorch(const struct evidence *evidence)
{
	for (size_t i = 0; i < evidence->places.count; i++)
		if (dialect_of_call(&evidence->places.items[i]->example.call) == DIALECT_PYTORCH)
			return true;
	return false;
}

/* How far a line lies from the way between two others. Where the second is not below the first, the
 * way leads through the end of a loop and its head. */
static uint64_t distance_of(const struct source_line *line, const struct source_line *from,
			    const struct source_line *to)
{
	const uint64_t far = UINT32_MAX;
	uint64_t distance = 2 * far;
	if (from && line->file == from->file)
		distance = line->line >= from->line ? line->line - from->line : far;
	if (to && line->file == to->file)
		distance = MIN(distance, line->line <= to->line ? to->line - line->line : far);
	return distance;
}

/* Samples say how long each line took, but not when. So this takes the nearest line whose time
 * outside its calls is about that of the place, or else gives NULL. */
static const struct source_line *sampled_line(const struct evidence *evidence,
					      const struct host_place *place)
{
	const struct source_line *best = NULL;
	uint64_t least_distance = UINT64_MAX;
	for (size_t i = 0; i < evidence->process->line_time_count; i++) {
		const struct line_time *time = &evidence->process->line_times[i];
		uint64_t traced_ns = host_places_traced_ns(&evidence->places, time->source);
		uint64_t ns = time->wall_ns - MIN(traced_ns, time->wall_ns);
		uint64_t distance = distance_of(time->source, place->after, line_of(place));
		if (ns >= place->host_ns / 2 && ns / 2 <= place->host_ns &&
		    distance < least_distance) {
			best = time->source;
			least_distance = distance;
		}
	}
	return best;
}

/* Ends the sentence "the host was". */
static void print_place(FILE *out, const struct evidence *evidence, const struct host_place *place)
{
	const struct source_line *line = line_of(place);
	if (place->kind == PLACE_LAUNCHING) {
		fputs("launching the next kernels", out);
		return;
	}
	if (place->kind == PLACE_IN_CALL) {
		fprintf(out, "in %s%s%s", name_of(place), line ? " at " : "",
			line ? label_of(line) : "");
		return;
	}
	const struct source_line *sampled = sampled_line(evidence, place);
	if (sampled)
		fprintf(out, "at %s", label_of(sampled));
	else if (line && place->after && place->after != line)
		fprintf(out, "between %s and %s", label_of(place->after), label_of(line));
	else if (!line && place->after)
		fprintf(out, "in untraced code after %s", label_of(place->after));
	else
		fprintf(out, "in untraced code before %s", line ? label_of(line) : name_of(place));
}

/* Gives NULL if another process has more at stake in the same place. */
static struct finding *advise(const struct evidence *evidence, const struct finding_kind *kind,
			      const struct host_place *place, const struct call *example)
{
	uint64_t key = hash_word(0, place->kind);
	if (place->kind != PLACE_LAUNCHING)
		key = hash_word(key, (uintptr_t)line_of(place));
	struct finding *finding =
		finding_advise(evidence->list, kind, key, example, place->idle_ns);
	if (finding)
		finding->process = evidence->process;
	return finding;
}

static void print_cost(FILE *out, const struct evidence *evidence, const struct host_place *place)
{
	fprintf(out, "%s of the %s after start-up", duration_text(place->idle_ns).text,
		duration_text(evidence->gaps.span_ns).text);
	if (evidence->process->rank >= 0)
		fprintf(out, " on rank %d", (int)evidence->process->rank);
}

static void advise_on_launches(const struct evidence *evidence, const struct host_place *place)
{
	const struct line_calls *line = evidence->places.main_launcher;
	const struct call *example = line ? &line->launch.call : &place->example.call;
	struct finding *finding = advise(evidence, &gpu_idle, place, example);
	if (!finding)
		return;
	struct memstream message;
	FILE *out = memstream_open(&message);
	fprintf(out, "the loop is launch-bound: %" PRIu64 " launches took %s each on the host",
		place->short_launches,
		duration_text(place->short_host_ns / place->short_launches).text);
	bool is_graph = place->short_graphs > place->short_launches / 2;
	if (place->short_graphs <= place->short_launches / 100)
		fprintf(out, " and ran for %s",
			duration_text(place->short_device_ns / place->short_launches).text);
	fprintf(out, ", so %s was idle for ", evidence->gpu);
	print_cost(out, evidence, place);
	finding->message = memstream_close(&message);
	const char *fix = "Capture the loop in a CUDA graph, or batch the work into fewer and "
			  "larger calls.";
	if (is_graph)
		fix = "Capture several turns of the loop in one CUDA graph, or use larger batches.";
	else if (is_pytorch(evidence))
		fix = "Use CUDA graphs, as torch.compile(model, mode=\"reduce-overhead\") does, or "
		      "larger batches.";
	finding->fix = format_text("%s", fix);
}

/* A server between requests looks just like a loop that waits for its data. */
static const char *doubt_about(const struct evidence *evidence, const struct host_place *place)
{
	return place && place->kind == PLACE_BETWEEN_CALLS && !evidence->places.has_backward_pass
		       ? " If the host was waiting for requests, nothing is wrong."
		       : "";
}

static const char *fix_for_host_work(const struct evidence *evidence,
				     const struct host_place *place)
{
	const struct call *call = &place->example.call;
	if (place->kind == PLACE_BETWEEN_CALLS)
		return is_pytorch(evidence)
			       ? "Speed up that code, or run it beside the loop. If it loads data, "
				 "use a DataLoader with more num_workers."
			       : "Speed up that code, or run it on another thread while the GPU "
				 "works.";
	if (call_communicates(call))
		return "Launch other work before communicating, or even out the ranks' loads.";
	if (!call->function->routine->is_gpu)
		return "Do that operation on the GPU, or launch other work before it.";
	return place->has_launched
		       ? "Use a batched function, or make independent calls from several threads."
		       : "Do it once, before the loop, and reuse the result.";
}

static void advise_on_host_work(const struct evidence *evidence, const struct host_place *place)
{
	bool is_in_call = place->kind == PLACE_IN_CALL;
	struct finding *finding =
		advise(evidence, &gpu_idle, place, is_in_call ? &place->example.call : NULL);
	if (!finding)
		return;
	if (!is_in_call)
		finding->source = sampled_line(evidence, place) ?: line_of(place) ?: place->after;
	struct memstream message;
	FILE *out = memstream_open(&message);
	fprintf(out, "%s was idle for ", evidence->gpu);
	print_cost(out, evidence, place);
	fprintf(out, ", in %" PRIu64 " gap%s, while the host was ", place->idle_visits,
		place->idle_visits == 1 ? "" : "s");
	print_place(out, evidence, place);
	finding->message = memstream_close(&message);
	finding->fix = format_text("%s%s", fix_for_host_work(evidence, place),
				   doubt_about(evidence, place));
}

/* Once one wait is gone, the next in the loop blocks in its stead. */
static const struct host_place *other_wait(const struct evidence *evidence,
					   const struct host_place *wait)
{
	for (size_t i = 0; i < evidence->places.count; i++) {
		const struct host_place *each = evidence->places.items[i];
		if (each != wait && each->kind == PLACE_WAITING && line_of(each) &&
		    each->host_ns > 0 && each->visits >= wait->visits / 2)
			return each;
	}
	return NULL;
}

static const char *fix_for_wait(const struct evidence *evidence, uint8_t pageable_ends)
{
	bool is_torch = is_pytorch(evidence);
	if (!pageable_ends)
		return is_torch ? "Keep values on the GPU, and call .item(), .cpu() or "
				  "synchronize() only every so many steps."
				: "Keep values on the GPU, and wait once after the loop or only "
				  "every so many turns.";
	if (!is_torch)
		return "Allocate the host's buffer with cudaMallocHost, and copy with "
		       "cudaMemcpyAsync on a stream of its own.";
	return pageable_ends & TRACE_FROM_PAGEABLE
		       ? "Pin the data, as DataLoader(pin_memory=True) does, and copy it with "
			 "non_blocking=True."
		       : "Copy into a tensor made with pin_memory=True, with non_blocking=True.";
}

static void advise_on_wait(const struct evidence *evidence, const struct host_place *place)
{
	struct finding *finding = advise(evidence, &gpu_sync, place, &place->example.call);
	if (!finding)
		return;
	uint8_t ends = place->pageable_ends;
	if (place->pageable_ns < LONG_COPY_NS * place->visits)
		ends &= TRACE_FROM_PAGEABLE;
	struct memstream message;
	FILE *out = memstream_open(&message);
	fprintf(out, "%s %s %" PRIu64 " times, which left %s with no kernel for ",
		line_of(place) ? label_of(line_of(place)) : name_of(place),
		ends & TRACE_FROM_PAGEABLE ? "copied from pageable memory"
		: ends			   ? "copied to pageable memory"
					   : "waited for the GPU",
		place->visits, evidence->gpu);
	print_cost(out, evidence, place);
	const struct host_place *sequel =
		place->sequel_ns >= place->idle_ns / 2 ? place->sequel : NULL;
	if (sequel) {
		fputs(", mostly while the host was then ", out);
		print_place(out, evidence, sequel);
	}
	finding->message = memstream_close(&message);
	const struct host_place *other = other_wait(evidence, place);
	finding->fix = format_text("%s%s%s%s%s", fix_for_wait(evidence, ends),
				   other ? " The loop also waits at " : "",
				   other ? label_of(line_of(other)) : "", other ? "." : "",
				   ends ? "" : doubt_about(evidence, sequel));
}

/* GPU libraries set themselves up in a few long calls, which is no fault of the loop. */
static bool can_be_blamed(const struct host_place *place)
{
	if (place->kind == PLACE_LAUNCHING)
		return place->short_launches >= FEWEST_LAUNCHES;
	if (place->visits >= FEWEST_IN_LOOP && place->idle_visits >= FEWEST_IN_LOOP &&
	    place->longest_idle_ns < place->idle_ns / 2)
		return true;
	return place->idle_ns >= LEAST_NS_OUTSIDE_A_LOOP &&
	       (place->kind == PLACE_BETWEEN_CALLS ||
		!place->example.call.function->routine->is_gpu);
}

/* A launch-bound loop that loses its core now and then seems to stop between two launches. Real
 * work between two lines takes its time in most turns. */
static bool is_preemption(const struct evidence *evidence, const struct host_place *place)
{
	if (place->kind != PLACE_BETWEEN_CALLS || evidence->process->cpu_wait_ns < place->idle_ns ||
	    place->visits > place->passes / 2)
		return false;
	for (size_t i = 0; i < evidence->places.count; i++)
		if (evidence->places.items[i]->short_launches > FEWEST_LAUNCHES * place->visits)
			return true;
	return false;
}

/* A thread whose launches keep one device busy is not launch-bound, though another is idle. */
static bool feeds_other_device(const struct evidence *evidence, const struct host_place *place)
{
	return evidence->gaps.device != ALL_DEVICES && place->kind == PLACE_LAUNCHING &&
	       place->short_device_ns > place->short_host_ns / 2;
}

/* Where much idle time is spread over many places, the worst is named even if it is small. Gives
 * whether any was named. */
static bool advise_on_places(const struct evidence *evidence)
{
	const struct host_places *places = &evidence->places;
	uint64_t least_ns = MAX((uint64_t)(LEAST_SHARE * (double)evidence->gaps.span_ns), LEAST_NS);
	uint64_t total_ns = 0;
	for (size_t i = 0; i < places->count; i++)
		total_ns += can_be_blamed(places->items[i]) ? places->items[i]->idle_ns : 0;
	bool has_advised = false;
	bool wants_one = total_ns >= 2 * least_ns;
	for (size_t i = 0; i < places->count; i++) {
		const struct host_place *place = places->items[i];
		if (!can_be_blamed(place) || (place->idle_ns < least_ns && !wants_one) ||
		    is_preemption(evidence, place) || feeds_other_device(evidence, place))
			continue;
		wants_one = false;
		has_advised = true;
		if (place->kind == PLACE_WAITING)
			advise_on_wait(evidence, place);
		else if (place->kind == PLACE_LAUNCHING)
			advise_on_launches(evidence, place);
		else
			advise_on_host_work(evidence, place);
	}
	return has_advised;
}

static bool judge_device(struct finding_list *list, struct trace *trace, uint32_t device)
{
	char *name = format_text("GPU %" PRIu32, device);
	struct evidence evidence = {list, &trace->process,
				    .gpu = device == ALL_DEVICES ? "the GPU" : name};
	if (gaps_find(&evidence.gaps, trace, device, LEAST_SHARE))
		host_places_find(&evidence.places, &evidence.gaps, trace);
	bool has_advised = advise_on_places(&evidence);
	host_places_release(&evidence.places);
	gaps_release(&evidence.gaps);
	free(name);
	return has_advised;
}

/* What starves all of a process's devices comes first, since it would be found again on each. */
static void judge(struct finding_list *list, struct trace *trace)
{
	if (judge_device(list, trace, ALL_DEVICES))
		return;
	struct device_use *uses = NULL;
	size_t count = 0;
	device_uses_add(&uses, &count, trace);
	for (size_t i = 0; count > 1 && i < count; i++)
		if (uses[i].busy_ns > 0)
			judge_device(list, trace, uses[i].device);
	free(uses);
}

static void finish(void *state, const struct detector_context *context)
{
	(void)state;
	for (size_t i = 0; i < context->inputs->count; i++) {
		struct trace *trace = context->inputs->traces[i];
		const struct process *process = &trace->process;
		if (process->has_device_time && !process->is_summarised &&
		    !may_hide_device_work(process) && !process_was_filtered(process))
			judge(context->list, trace);
	}
}

const struct detector gpu_idle_detector = {
	.kinds = {&gpu_idle, &gpu_sync},
	.finish = finish,
};
