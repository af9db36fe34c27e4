/* Matrix products that never reach a BLAS. The evidence is `diag-analyze run`'s samples: of native
 * code, which show the loops that did the work, and of Python's lines, which show who asked. */
#include "common/base/allocate.h"
#include "common/base/words.h"
#include "common/call/call_text.h"
#include "common/catalog/libraries.h"
#include "common/catalog/lists.h"
#include "common/format/coverage.h"
#include "common/format/samples.h"
#include "findings/detector.h"
#include "model/coverage.h"
#include "model/facts.h"
#include "source/call_source.h"
#include "source/product_line.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_NS 50e6 /* five samples */
/* What a BLAS would save. */
#define SAVED_OF_PLAIN_LOOPS 0.9
#define SAVED_OF_VECTORISED_LOOPS 0.5
/* A file has its symbols if they cover this much of its time. */
#define NAMED_SHARE 0.8

static const struct finding_kind blas_not_used = {.id = "blas-not-used", .severity = SEVERITY_NOTE};

struct lines_with_calls {
	struct hash_table by_place;
	const struct source_line *latest;
};

/* Samples and calls may each have their own copy of a line. */
static uint64_t place_of(const struct source_line *source)
{
	return hash_word(hash_word(0, source->line), (uintptr_t)source->file->path);
}

static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	(void)context;
	struct lines_with_calls *lines = state;
	if (call->source == lines->latest || !is_library_call(call))
		return;
	lines->latest = call->source;
	hash_table_add_first(&lines->by_place, place_of(call->source), call->source);
}

/* What one process's native samples show of one fallback. */
struct loop_time {
	const struct fallback *fallback;
	double ns;
	double object_ns; /* all the time in its files, and the part with a name */
	double named_ns;
};

/* Samples count CPU time, so the times are stretched by the process's waits for a core. */
static struct loop_time loop_time_of(const struct fallback *fallback, const struct process *process)
{
	struct loop_time time = {.fallback = fallback};
	double stretch = 1 + (double)process->cpu_wait_ns / fmax((double)process->cpu_ns, 1);
	for (size_t i = 0; i < process->native_time_count; i++) {
		const struct native_time *sampled = &process->native_times[i];
		double ns = stretch * (double)sampled->cpu_ns;
		if (!matches_any_glob(catalog_text(fallback->objects), basename(sampled->object)))
			continue;
		*(sampled->symbol ? &time.named_ns : &time.object_ns) += ns;
		if (sampled->symbol &&
		    (strcmp(sampled->symbol, STRIPPED_LOOP) == 0 ||
		     matches_any_glob(catalog_text(fallback->symbols), sampled->symbol)))
			time.ns += ns;
	}
	return time;
}

/* The time that the native samples allow for one way of asking: by einsum, or by the others. */
struct allowance {
	const struct fallback *cause; /* NULL if there may be several */
	double ns;
	double named_ns; /* the part in the loops themselves */
	bool is_seen;	 /* the loops were named, so the time is surely theirs */
	bool is_spent;
};

static bool has_loaded_a_multiplier(const struct process *process)
{
	const struct fact *list = fact_of(process, COVERAGE_SECTION, COVERAGE_LIBRARIES);
	for (size_t at = 0; list && at < list->length; at += strlen(list->value + at) + 1)
		if (list_has(catalog_own_multipliers, span_of(list->value + at)))
			return true;
	return false;
}

static struct allowance allowance_for(const struct process *process, bool by_subscripts)
{
	struct allowance allowance = {0};
	struct loop_time in_numpy = {0};
	for (const struct fallback *each = catalog_fallbacks; each->name; each++) {
		struct loop_time time = loop_time_of(each, process);
		in_numpy = each->by_subscripts ? time : in_numpy;
		if (each->by_subscripts != by_subscripts || time.ns == 0)
			continue;
		allowance.cause = allowance.is_seen ? NULL : each;
		allowance.is_seen = true;
		allowance.ns += each->works_in_callees ? INFINITY : time.ns;
		allowance.named_ns += time.ns;
	}
	if (allowance.is_seen)
		return allowance;
	allowance.cause = by_subscripts ? in_numpy.fallback : NULL;
	const struct fact *native = fact_of(process, SAMPLES_SECTION, NATIVE_SAMPLES);
	if (native && native->kind == FACT_TEXT)
		allowance.ns = in_numpy.named_ns < NAMED_SHARE * in_numpy.object_ns
				       ? in_numpy.object_ns
				       : 0;
	else
		allowance.ns = has_loaded_a_multiplier(process) ? 0 : INFINITY;
	return allowance;
}

/* Importing NumPy makes a call, so a run without any has a BLAS that cannot be traced. */
static bool shows_every_call(const struct process *process, const struct lines_with_calls *lines)
{
	return lines->latest && !process->incomplete && process->missed_calls == 0 &&
	       process->pooled_calls == 0 && !process_was_paused(process) &&
	       !process_was_filtered(process);
}

static void advise(struct finding_list *list, const struct process *process,
		   const struct source_line *source, struct allowance why, double ns)
{
	ns = fmin(ns, (double)process_lifetime_ns(process));
	double saved = why.cause && why.cause->vectorised ? SAVED_OF_VECTORISED_LOOPS
							  : SAVED_OF_PLAIN_LOOPS;
	struct finding *finding = finding_advise(list, &blas_not_used,
						 source ? place_of(source) : (uintptr_t)why.cause,
						 NULL, (uint64_t)(saved * ns));
	if (!finding)
		return;
	finding->process = process;
	finding->source = source;
	finding->message = format_text("%s spent %s on matrix products without calling BLAS%s%s",
				       source ? source_label(source, false) : "the program",
				       duration_text((uint64_t)ns).text, why.cause ? ": " : "",
				       why.cause ? catalog_text(why.cause->name) : "");
	finding->fix = format_text(
		"%s",
		why.cause ? catalog_text(why.cause->fix)
			  : "NumPy uses its own loops for integers, float16 and objects. If the "
			    "arrays are large, multiply copies made with .astype(np.float64).");
}

/* Sparse matrices, SymPy and pandas multiply in their own Python functions, so only the time at the
 * line itself counts. NumPy's einsum is such a function too. */
static void judge_line(struct finding_list *list, const struct process *process,
		       const struct line_time *time, struct allowance allowances[2],
		       bool trusts_text, bool with_other_calls)
{
	struct product_line line = product_line_of(time->source);
	bool is_einsum = line.has_einsum && time->own_ns < time->wall_ns / 2;
	struct allowance *allowance = &allowances[is_einsum];
	double ns = (double)(is_einsum ? time->wall_ns - time->own_ns : time->own_ns);
	/* Tiny products spend their time round the loops, and no BLAS would speed that up. */
	double most_ns = line.has_other_calls || !time->has_long_operations ? allowance->named_ns
									    : allowance->ns;
	if (!(is_einsum || line.has_product) || line.has_other_calls != with_other_calls ||
	    ns < LEAST_NS || most_ns < ns / 2 || !(allowance->is_seen || trusts_text))
		return;
	ns = fmin(ns, most_ns);
	allowance->ns -= ns;
	allowance->named_ns -= ns;
	allowance->is_spent = true;
	advise(list, process, time->source, *allowance, ns);
}

/* A line that calls other functions too gets only the time that plainer lines have not explained.
 * An einsum's loops also serve sums that no BLAS would speed up, so they need their line. */
static void judge(struct finding_list *list, const struct process *process,
		  const struct lines_with_calls *lines)
{
	struct allowance allowances[] = {allowance_for(process, false),
					 allowance_for(process, true)};
	bool trusts_text = shows_every_call(process, lines);
	for (int with_other_calls = 0; with_other_calls < 2; with_other_calls++) {
		for (size_t i = 0; i < process->line_time_count; i++) {
			const struct line_time *time = &process->line_times[i];
			if ((double)time->wall_ns >= LEAST_NS &&
			    !hash_table_find(&lines->by_place, place_of(time->source), NULL, NULL))
				judge_line(list, process, time, allowances, trusts_text,
					   with_other_calls);
		}
	}
	for (const struct fallback *each = catalog_fallbacks; each->name && !allowances[0].is_spent;
	     each++) {
		double ns = loop_time_of(each, process).ns;
		if (!each->by_subscripts && ns >= LEAST_NS)
			advise(list, process, NULL, (struct allowance){.cause = each}, ns);
	}
}

/* One process's trace may hold the samples of another, so all the calls are needed first. */
static void finish(void *state, const struct detector_context *context)
{
	struct lines_with_calls *lines = state;
	for (size_t i = 0; i < context->inputs->count; i++)
		judge(context->list, inputs_process(context->inputs, i), lines);
	hash_table_free(&lines->by_place, NULL);
}

const struct detector blas_not_used_detector = {
	.kinds = {&blas_not_used},
	.state_size = sizeof(struct lines_with_calls),
	.call_classes = CALLS_WITH_SOURCE,
	.add_call = add_call,
	.finish = finish,
};
