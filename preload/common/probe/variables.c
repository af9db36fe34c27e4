#include "common/probe/variables.h"

#include "common/base/count.h"
#include "common/base/secrets.h"
#include "common/base/span.h"
#include "common/base/words.h"
#include "common/catalog/lists.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool is_listed(const char *list, const char *entry)
{
	return has_word(list, ' ', entry, strcspn(entry, "=")) ||
	       has_word(list, ' ', entry, strcspn(entry, "_=") + 1);
}

static bool is_switch(const char *value)
{
	static const char words[][9] = {"true", "false", "on",	   "off",
					"yes",	"no",	 "enable", "disable"};
	for (size_t i = 0; i < COUNT(words); i++)
		if (span_is_in_any_case(span_of(value), words[i]))
			return true;
	return false;
}

/* Such as 4, 4,2, 0-3 8-11, :4096:8, 10.3.0 or 512M. */
static bool is_numeric(const char *value)
{
	const char *unit = value + strspn(value, "0123456789 ,.:-");
	return is_plain_number(value) || (strlen(unit) <= 2 && !unit[strspn(unit, "BKMGbkmg")]);
}

bool variable_is_harmless(const char *name, const char *value)
{
	size_t length = strlen(name);
	if (!is_listed(catalog_thread_variables, name) && !is_listed(catalog_other_variables, name))
		return true;
	if (is_secret_name(name, length) || strstr(value, "://"))
		return false;
	return has_word(catalog_thread_variables, ' ', name, length) ||
	       has_word(catalog_other_variables, ' ', name, length) ||
	       has_word(catalog_text_variables, ' ', name, length) || is_numeric(value) ||
	       is_switch(value) || path_exists(value, NULL);
}

static void report_variable(const struct probe *probe, const char *entry)
{
	static char copy[FACT_MAX_LENGTH];

	snprintf(copy, sizeof copy, "%s", entry);
	char *value = strchr(copy, '=');
	if (!value || value - copy > 128 || is_secret_name(copy, value - copy))
		return;
	*value++ = '\0';
	fact_text(probe, copy,
		  keeps_all_arguments() || variable_is_harmless(copy, value) ? value : STARS);
}

void probe_thread_variables(const struct probe *probe)
{
	for (char **entry = environ; entry && *entry; entry++)
		if (is_listed(catalog_thread_variables, *entry))
			report_variable(probe, *entry);
}

void probe_other_variables(const struct probe *probe)
{
	for (char **entry = environ; entry && *entry; entry++)
		if (is_listed(catalog_other_variables, *entry) &&
		    !is_listed(catalog_thread_variables, *entry))
			report_variable(probe, *entry);
}
