#include "view/scale.h"

#include "common/base/safe_text.h"
#include "common/call/call_text.h"

#include <math.h>
#include <string.h>

#define WIDEST_NAME 40
#define POOR_R2 0.9

bool fit_is_gated(const struct scale_report *report, const struct fit *fit)
{
	return !fit->reason && report->gated[fit->metric];
}

static bool exceeds(const struct scale_report *report, const struct fit *fit)
{
	return fit->exponent >= report->threshold;
}

bool fit_fails(const struct scale_report *report, const struct fit *fit)
{
	return fit_is_gated(report, fit) && exceeds(report, fit);
}

static bool is_shown(const struct scale_report *report, const struct fit *fit)
{
	return !fit->reason && (!report->is_quiet || fit_fails(report, fit));
}

static const char *metric_of(const struct fit *fit)
{
	return fit->metric == METRIC_COUNT ? NULL : metric_names[fit->metric];
}

static const struct fit *fits_end(const struct scale_report *report)
{
	return report->growth.fits + report->growth.fit_count;
}

static void add_values(cJSON *object, const struct growth *growth, const struct fit *fit)
{
	cJSON *values = json_add(object, "values", cJSON_CreateArray());
	for (size_t i = 0; i < growth->size_count; i++) {
		if (growth->sizes[i].failure)
			continue;
		cJSON *point = json_append_object(values);
		json_add(point, "n", cJSON_CreateNumber((double)growth->sizes[i].n));
		json_add(point, "value", cJSON_CreateNumber(fit_value(growth, fit, i)));
	}
}

static void add_fit(cJSON *list, const struct scale_report *report, const struct fit *fit)
{
	cJSON *object = json_append_object(list);
	json_add(object, "name", json_text(fit->series->name));
	if (metric_of(fit))
		json_add(object, "metric", json_text(metric_of(fit)));
	if (fit->series->is_region)
		json_add(object, "region", cJSON_CreateTrue());
	if (fit->reason) {
		json_add(object, "reason", json_text(fit->reason));
		return;
	}
	json_add(object, "exponent", cJSON_CreateNumber(fit->exponent));
	json_add(object, "r2", cJSON_CreateNumber(fit->r2));
	json_add(object, "gated", cJSON_CreateBool(fit_is_gated(report, fit)));
	json_add(object, "exceeds", cJSON_CreateBool(exceeds(report, fit)));
	add_values(object, &report->growth, fit);
}

cJSON *scale_json(const struct scale_report *report)
{
	const struct growth *growth = &report->growth;
	cJSON *results = cJSON_CreateObject();
	json_add(results, "command", json_text(report->command));
	json_add(results, "threshold", cJSON_CreateNumber(report->threshold));
	cJSON *fits = json_add(results, "fits", cJSON_CreateArray());
	cJSON *unfitted = json_add(results, "unfitted", cJSON_CreateArray());
	for (const struct fit *fit = report->growth.fits; fit < fits_end(report); fit++)
		if (fit->reason || is_shown(report, fit))
			add_fit(fit->reason ? unfitted : fits, report, fit);
	cJSON *failures = json_add(results, "failed_runs", cJSON_CreateArray());
	for (size_t i = 0; i < growth->size_count; i++) {
		if (!growth->sizes[i].failure)
			continue;
		cJSON *failure = json_append_object(failures);
		json_add(failure, "n", cJSON_CreateNumber((double)growth->sizes[i].n));
		json_add(failure, "reason", json_text(growth->sizes[i].failure));
	}
	return results;
}

static struct short_text number_text(double number)
{
	struct short_text result = {""};
	if (isfinite(number))
		snprintf(result.text, sizeof result.text, "%.15g", number);
	return result;
}

static void print_csv_row(FILE *out, const struct scale_report *report, const struct fit *fit)
{
	const struct growth *growth = &report->growth;
	print_csv_cell(out, fit->series->name);
	print_next_csv_cell(out, metric_of(fit));
	if (fit->reason)
		fputs(",,,,", out);
	else
		fprintf(out, ",%g,%g,%d,%d", fit->exponent, fit->r2, fit_is_gated(report, fit),
			exceeds(report, fit));
	print_next_csv_cell(out, fit->reason);
	for (size_t i = 0; i < growth->size_count; i++)
		fprintf(out, ",%s",
			metric_of(fit) ? number_text(fit_value(growth, fit, i)).text : "");
	fputc('\n', out);
}

static void print_csv(FILE *out, const struct scale_report *report)
{
	fputs("name,metric,exponent,r2,gated,exceeds,reason", out);
	for (size_t i = 0; i < report->growth.size_count; i++)
		fprintf(out, ",n_%" PRIu64, report->growth.sizes[i].n);
	fputc('\n', out);
	for (const struct fit *fit = report->growth.fits; fit < fits_end(report); fit++)
		if (fit->reason || is_shown(report, fit))
			print_csv_row(out, report, fit);
}

static void print_values(FILE *out, const struct growth *growth, const struct fit *fit)
{
	for (size_t i = 0; i < growth->size_count; i++) {
		if (growth->sizes[i].failure)
			continue;
		double value = fit_value(growth, fit, i);
		fprintf(out, "           n = %-8" PRIu64 " %14s\n", growth->sizes[i].n,
			fit->metric == METRIC_TIME ? duration_text((uint64_t)value).text
						   : number_text(round(value)).text);
	}
}

static int label_width(const struct fit *fit)
{
	return (int)(strnlen(fit->series->name, WIDEST_NAME) + strlen(metric_of(fit)));
}

static void print_fit(const struct view *view, const struct scale_report *report,
		      const struct fit *fit, int width)
{
	FILE *out = view->out;
	bool fails = fit_fails(report, fit);
	/* Adding zero turns -0.0 into 0.0. */
	fprintf(out, "%sO(n^%.1f) : ", fails ? view->style.alarm : "",
		round(10 * fit->exponent) / 10 + 0.0);
	print_plain(out, fit->series->name);
	fprintf(out, " %s%s%*s  exponent %5.2f  r2 %.3f%s%s%s\n", metric_of(fit),
		fails ? view->style.reset : "", width - label_width(fit), "",
		round(100 * fit->exponent) / 100 + 0.0, fit->r2,
		fit->series->is_region ? "  (region)" : "", fit->r2 < POOR_R2 ? "  (poor fit)" : "",
		fails ? "  FAILS" : "");
	if (report->shows_values)
		print_values(out, &report->growth, fit);
}

static void print_unfitted(const struct view *view, const struct scale_report *report)
{
	FILE *out = view->out;
	const struct fit *previous = NULL;
	for (const struct fit *fit = report->growth.fits; fit < fits_end(report); fit++) {
		if (!fit->reason)
			continue;
		if (!previous)
			fprintf(out, "%s%sNot fitted%s", fit == report->growth.fits ? "" : "\n",
				view->style.heading, view->style.reset);
		if (previous && previous->metric == fit->metric &&
		    strcmp(previous->reason, fit->reason) == 0)
			fputs(", ", out);
		else if (metric_of(fit))
			fprintf(out, "\n  %s %s: ", metric_of(fit), fit->reason);
		else
			fprintf(out, "\n  %s: ", fit->reason);
		print_plain(out, fit->series->name);
		previous = fit;
	}
	fputs(previous ? "\n" : "", out);
}

static void print_text(const struct view *view, const struct scale_report *report)
{
	int width = 0;
	for (const struct fit *fit = report->growth.fits; fit < fits_end(report); fit++)
		if (is_shown(report, fit) && label_width(fit) > width)
			width = label_width(fit);
	for (const struct fit *fit = report->growth.fits; fit < fits_end(report); fit++)
		if (is_shown(report, fit))
			print_fit(view, report, fit, width);
	if (!report->is_quiet)
		print_unfitted(view, report);
}

void print_scale(const struct view *view, const struct scale_report *report)
{
	if (view->format == FORMAT_JSON) {
		json_print(view->out, scale_json(report));
		fputc('\n', view->out);
	} else if (view->format == FORMAT_CSV) {
		print_csv(view->out, report);
	} else {
		print_text(view, report);
	}
}
