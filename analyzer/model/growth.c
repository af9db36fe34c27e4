#include "model/growth.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/base/memstream.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_SIZES_NAMED 6

size_t growth_add_size(struct growth *growth, uint64_t n)
{
	size_t place = 0;
	while (place < growth->size_count && growth->sizes[place].n < n)
		place++;
	if (place < growth->size_count && growth->sizes[place].n == n)
		return place;
	struct problem_size size = {.n = n};
	APPEND(growth->sizes, growth->size_count, size);
	memmove(&growth->sizes[place + 1], &growth->sizes[place],
		(growth->size_count - 1 - place) * sizeof size);
	growth->sizes[place] = size;
	return place;
}

static bool is_series_of(const void *item, const void *key)
{
	const struct series *series = item;
	const struct routine *routine = key;
	return series->name == routine->name && series->is_region == routine->is_region;
}

static struct series *series_of(struct growth *growth, const struct routine *routine)
{
	uint64_t hash = hash_word(0, (uintptr_t)routine->name);
	struct series *series = hash_table_find(&growth->series, hash, is_series_of, routine);
	if (!series) {
		series = allocate(sizeof *series + growth->size_count * sizeof *series->points);
		series->name = routine->name;
		series->is_region = routine->is_region;
		hash_table_add(&growth->series, hash, series);
	}
	return series;
}

static void add_call(void *context, struct call *call)
{
	struct growth *growth = context;
	growth->has_fatal_call |= call_was_fatal(call);
	if (call->is_query || !selection_has(growth->selection, call))
		return;
	struct series *series = series_of(growth, call->function->routine);
	series->latest.calls += call->count;
	/* A recursive call's flops and time are already in its caller's. */
	for (const struct call *caller = call->caller; caller; caller = caller->caller)
		if (is_series_of(series, caller->function->routine))
			return;
	series->latest.flops += call_flops(call);
	work_add_time(&series->latest, call);
}

/* Noise only ever adds time, so the least of several runs is the steadiest. */
static void add_to_point(struct point *point, const struct work *work)
{
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		double amount = work_amount(work, metric);
		point->least[metric] = point->runs ? fmin(point->least[metric], amount) : amount;
	}
	point->runs++;
}

void growth_add_run(struct growth *growth, size_t size_index, struct inputs *inputs, bool succeeded)
{
	growth->has_fatal_call = false;
	inputs_read(inputs, add_call, growth);
	growth->sizes[size_index].runs++;
	for (size_t i = 0; i < growth->series.capacity; i++) {
		struct series *series = growth->series.entries[i].item;
		if (!series)
			continue;
		if (series->latest.calls > 0)
			add_to_point(&series->points[size_index], &series->latest);
		series->latest = (struct work){0};
	}
	const char *reason = why_run_is_partial(inputs, growth->has_fatal_call, succeeded);
	if (reason)
		growth_add_failure(growth, size_index, reason);
}

void growth_add_failure(struct growth *growth, size_t size_index, const char *reason)
{
	struct problem_size *size = &growth->sizes[size_index];
	if (!size->failure)
		size->failure = checked(strdup(reason));
}

double fit_value(const struct growth *growth, const struct fit *fit, size_t size_index)
{
	const struct problem_size *size = &growth->sizes[size_index];
	const struct point *point = &fit->series->points[size_index];
	if (size->failure)
		return NAN;
	if (point->runs < size->runs)
		return 0;
	return point->least[fit->metric == METRIC_COUNT ? METRIC_CALLS : fit->metric];
}

static size_t usable_sizes(const struct growth *growth)
{
	size_t count = 0;
	for (size_t i = 0; i < growth->size_count; i++)
		count += !growth->sizes[i].failure;
	return count;
}

/* Describes the sizes at which the value is unknown or, without `unknown`, zero. NULL if there are
 * none. */
static char *describe_gaps(const struct growth *growth, const struct fit *fit, bool unknown,
			   const char *what)
{
	struct memstream text;
	FILE *out = memstream_open(&text);
	size_t count = 0;
	fputs(what, out);
	for (size_t i = 0; i < growth->size_count; i++) {
		double value = fit_value(growth, fit, i);
		if (growth->sizes[i].failure || (unknown ? isfinite(value) : value != 0))
			continue;
		if (count++ < MOST_SIZES_NAMED)
			fprintf(out, "%s%" PRIu64, count == 1 ? " at n = " : ", ",
				growth->sizes[i].n);
	}
	if (count > MOST_SIZES_NAMED)
		fprintf(out, " and %zu more", count - MOST_SIZES_NAMED);
	char *gaps = memstream_close(&text);
	if (count > 0 && count < usable_sizes(growth))
		return gaps;
	free(gaps);
	return count ? format_text("%s at every size", what) : NULL;
}

/* Least squares on the logarithms. Values are taken relative to the first, so that a constant
 * gives exact zeros. */
static void fit_power_law(const struct growth *growth, struct fit *fit)
{
	double count = 0;
	double first = NAN;
	double mean_x = 0;
	double mean_y = 0;
	double xx = 0;
	double xy = 0;
	double yy = 0;
	for (size_t i = 0; i < growth->size_count; i++) {
		if (growth->sizes[i].failure)
			continue;
		double value = fit_value(growth, fit, i);
		first = isnan(first) ? value : first;
		double dx = log((double)growth->sizes[i].n) - mean_x;
		double dy = log(value / first) - mean_y;
		count++;
		mean_x += dx / count;
		mean_y += dy / count;
		xx += dx * dx * (count - 1) / count;
		xy += dx * dy * (count - 1) / count;
		yy += dy * dy * (count - 1) / count;
	}
	/* Rounded, so that exactly quadratic growth meets a threshold of 2 and is not just under
	 * it. */
	fit->exponent = round(xy / xx * 1e6) / 1e6 + 0.0;
	fit->r2 = yy > 0 ? round(xy * xy / (xx * yy) * 1e6) / 1e6 : 1;
}

static bool ran_at_a_usable_size(const struct growth *growth, const struct series *series)
{
	for (size_t i = 0; i < growth->size_count; i++)
		if (!growth->sizes[i].failure && series->points[i].runs > 0)
			return true;
	return false;
}

static void fit_series(struct growth *growth, const struct series *series)
{
	struct fit fit = {series, METRIC_COUNT, NAN, NAN, NULL};
	fit.reason = usable_sizes(growth) < FEWEST_POINTS
			     ? format_text("fewer than three points")
			     : describe_gaps(growth, &fit, false, "absent");
	if (fit.reason) {
		APPEND(growth->fits, growth->fit_count, fit);
		return;
	}
	for (enum metric metric = series->is_region ? METRIC_TIME : 0; metric < METRIC_COUNT;
	     metric++) {
		fit = (struct fit){series, metric, NAN, NAN, NULL};
		fit.reason = describe_gaps(growth, &fit, true, "unknown");
		if (!fit.reason)
			fit.reason = describe_gaps(growth, &fit, false, "zero");
		if (!fit.reason)
			fit_power_law(growth, &fit);
		APPEND(growth->fits, growth->fit_count, fit);
	}
}

static int in_order_of_printing(const void *left, const void *right)
{
	const struct fit *a = left;
	const struct fit *b = right;
	if (!a->reason != !b->reason)
		return a->reason ? 1 : -1;
	if (!a->reason && a->exponent != b->exponent)
		return a->exponent < b->exponent ? 1 : -1;
	if (a->metric != b->metric)
		return (int)a->metric - (int)b->metric;
	int order = a->reason ? strcmp(a->reason, b->reason) : 0;
	order = order ? order : strcmp(a->series->name, b->series->name);
	return order ? order : a->series->is_region - b->series->is_region;
}

void growth_fit(struct growth *growth)
{
	for (size_t i = 0; i < growth->series.capacity; i++) {
		const struct series *series = growth->series.entries[i].item;
		if (series && ran_at_a_usable_size(growth, series))
			fit_series(growth, series);
	}
	if (growth->fit_count > 1)
		qsort(growth->fits, growth->fit_count, sizeof *growth->fits, in_order_of_printing);
}

void growth_release(struct growth *growth)
{
	for (size_t i = 0; i < growth->fit_count; i++)
		free(growth->fits[i].reason);
	for (size_t i = 0; i < growth->size_count; i++)
		free(growth->sizes[i].failure);
	free(growth->fits);
	free(growth->sizes);
	hash_table_free(&growth->series, free);
}
