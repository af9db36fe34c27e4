#include "view/scale.h"

#include "common/base/allocate.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"
#include "view/table.h"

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

static struct cell values_cell(const struct growth *growth, const struct fit *fit)
{
	cJSON *values = checked(cJSON_CreateArray());
	for (size_t i = 0; i < growth->size_count; i++) {
		if (growth->sizes[i].failure)
			continue;
		cJSON *point = json_append_object(values);
		json_add(point, "n", cJSON_CreateNumber((double)growth->sizes[i].n));
		json_add(point, "value", cJSON_CreateNumber(fit_value(growth, fit, i)));
	}
	return json_cell(values);
}

static struct cell value_cell(const struct growth *growth, const struct fit *fit, size_t size_index)
{
	double value = metric_of(fit) ? fit_value(growth, fit, size_index) : NAN;
	return isfinite(value) ? number_cell(value, "%.15g") : UNKNOWN_CELL;
}

/* A series that could not be fitted has a `reason` in place of the results. */
static void describe_fit(struct table *table, const void *row)
{
	const struct fit *fit = row;
	const struct scale_report *report = table->context;
	const struct growth *growth = &report->growth;
	DATA_COLUMN(table, "name", text_cell(fit->series->name));
	DATA_COLUMN(table, "metric", optional(text_cell(metric_of(fit))));
	JSON_COLUMN(table, "region", flag_cell(fit->series->is_region));
	DATA_COLUMN(table, "exponent",
		    fit->reason ? ABSENT_CELL : number_cell(fit->exponent, "%g"));
	DATA_COLUMN(table, "r2", fit->reason ? ABSENT_CELL : number_cell(fit->r2, "%g"));
	DATA_COLUMN(table, "gated",
		    fit->reason ? ABSENT_CELL : boolean_cell(fit_is_gated(report, fit)));
	DATA_COLUMN(table, "exceeds",
		    fit->reason ? ABSENT_CELL : boolean_cell(exceeds(report, fit)));
	DATA_COLUMN(table, "reason", optional(text_cell(fit->reason)));
	JSON_COLUMN(table, "values", fit->reason ? ABSENT_CELL : values_cell(growth, fit));
	for (size_t i = 0; i < growth->size_count; i++) {
		char heading[32];
		snprintf(heading, sizeof heading, "n_%" PRIu64, growth->sizes[i].n);
		CSV_COLUMN(table, heading, value_cell(growth, fit, i));
	}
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
			cJSON_AddItemToArray(fit->reason ? unfitted : fits,
					     row_json(describe_fit, report, fit));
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

static void print_csv(const struct view *view, const struct scale_report *report)
{
	struct table table = table_of(view, describe_fit, report);
	table_print_headings(&table);
	for (const struct fit *fit = report->growth.fits; fit < fits_end(report); fit++)
		if (fit->reason || is_shown(report, fit))
			table_print_row(&table, fit);
}

static struct short_text number_text(double number)
{
	struct short_text result = {""};
	if (isfinite(number))
		snprintf(result.text, sizeof result.text, "%.15g", number);
	return result;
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
		print_csv(view, report);
	} else {
		print_text(view, report);
	}
}
