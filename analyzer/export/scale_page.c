#include "export/scale_page.h"

#include "export/page.h"

#include <math.h>
#include <stdlib.h>

#define MOST_POINTS 200
#define RUN_ROOM 100000
#define UNFITTED_ROOM 700000
#define FITS_ROOM (PAGE_ROOM - RUN_ROOM - UNFITTED_ROOM)

extern const char scale_page_body[], scale_page_script[];

/* json_count and json_measure store their numbers as raw text. */
static double number_in(const cJSON *object, const char *key)
{
	const cJSON *item = json_member(object, key);
	return cJSON_IsRaw(item) ? strtod(item->valuestring, NULL) : cJSON_GetNumberValue(item);
}

static void copy_number(cJSON *to, const cJSON *from, const char *key)
{
	json_add(to, key, cJSON_CreateNumber(number_in(from, key)));
}

static void copy_text(cJSON *to, const cJSON *from, const char *key)
{
	json_add(to, key, page_text(json_member_text(from, key), PAGE_LONGEST_TEXT));
}

/* Adds at most about MOST_POINTS of the points, and `log_factor`, the intercept of the fitted line.
 * A least-squares line passes through the mean of its points, so that is computed from all of
 * them. */
static void add_points(cJSON *item, const cJSON *fit)
{
	cJSON *points = json_add(item, "points", cJSON_CreateArray());
	int count = cJSON_GetArraySize(json_member(fit, "values"));
	int stride = count / MOST_POINTS + 1;
	int index = 0;
	int fitted = 0;
	double sum = 0;
	const cJSON *value;
	cJSON_ArrayForEach(value, json_member(fit, "values")) {
		double point[] = {number_in(value, "n"), number_in(value, "value")};
		if (index % stride == 0 || !value->next)
			cJSON_AddItemToArray(points, cJSON_CreateDoubleArray(point, 2));
		index++;
		if (point[0] > 0 && point[1] > 0) {
			sum += log(point[1]) - number_in(fit, "exponent") * log(point[0]);
			fitted++;
		}
	}
	json_add(item, "point_count", json_count((uint64_t)count));
	json_add(item, "log_factor", json_measure(fitted ? sum / fitted : NAN));
}

static cJSON *fit_item(const cJSON *fit)
{
	cJSON *item = cJSON_CreateObject();
	copy_text(item, fit, "name");
	copy_text(item, fit, "metric");
	copy_number(item, fit, "exponent");
	copy_number(item, fit, "r2");
	json_add(item, "gated", cJSON_CreateBool(cJSON_IsTrue(json_member(fit, "gated"))));
	json_add(item, "exceeds", cJSON_CreateBool(cJSON_IsTrue(json_member(fit, "exceeds"))));
	add_points(item, fit);
	return item;
}

static cJSON *unfitted_item(const cJSON *unfitted)
{
	cJSON *item = cJSON_CreateObject();
	copy_text(item, unfitted, "name");
	copy_text(item, unfitted, "metric");
	copy_text(item, unfitted, "reason");
	return item;
}

static void print_list(struct page *page, const cJSON *results, const char *name, size_t room,
		       cJSON *(*item_for)(const cJSON *element))
{
	const cJSON *element;
	page_begin_list(page, name, room);
	cJSON_ArrayForEach(element, json_member(results, name))
		if (!page_add(page, item_for(element)))
			break;
	page_end_list(page, (size_t)cJSON_GetArraySize(json_member(results, name)));
}

void print_scale_page(FILE *out, const cJSON *results)
{
	struct page page = {.out = out, .body = scale_page_body, .script = scale_page_script};
	page_begin(&page);
	cJSON *run = cJSON_CreateObject();
	copy_text(run, results, "command");
	copy_number(run, results, "threshold");
	page_begin_list(&page, "run", RUN_ROOM);
	page_add(&page, run);
	page_end_list(&page, 1);
	print_list(&page, results, "fits", FITS_ROOM, fit_item);
	print_list(&page, results, "unfitted", UNFITTED_ROOM, unfitted_item);
	page_end(&page);
}
