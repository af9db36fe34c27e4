#include "export/scale_page.h"
#include "common/base/memstream.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static cJSON *fit_with(const char *name, int point_count)
{
	cJSON *fit = cJSON_Parse("{\"metric\":\"calls\",\"exponent\":1,\"r2\":1}");
	cJSON *values = cJSON_AddArrayToObject(fit, "values");

	cJSON_AddStringToObject(fit, "name", name);
	for (int n = 1; n <= point_count; n++) {
		cJSON *value = cJSON_CreateObject();

		cJSON_AddNumberToObject(value, "n", n);
		cJSON_AddNumberToObject(value, "value", n);
		cJSON_AddItemToArray(values, value);
	}
	return fit;
}

Test(scale_page, stays_under_5_mb)
{
	char name[3000] = "";
	cJSON *results = cJSON_CreateObject();
	cJSON *fits = cJSON_AddArrayToObject(results, "fits");
	cJSON *unfitted = cJSON_AddArrayToObject(results, "unfitted");
	struct memstream printed;

	memset(name, '<', sizeof(name) - 1);
	cJSON_AddStringToObject(results, "command", name);
	cJSON_AddItemToArray(fits, fit_with("first", 100000));
	for (int i = 0; i < 1000; i++) {
		cJSON_AddItemToArray(fits, fit_with(name, 3));
		cJSON_AddItemToArray(unfitted, fit_with(name, 0));
	}
	print_scale_page(memstream_open(&printed), results);

	char *page = memstream_close(&printed);

	cr_assert_lt(strlen(page), 5000000);
	cr_assert(strstr(page, "[100000,100000]],\"point_count\":100000,"));
	cr_assert(strstr(page, "],\"total\":1001}"));
	free(page);
	cJSON_Delete(results);
}
