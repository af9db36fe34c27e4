#include "features/operands/operand_choice.h"

#include "common/catalog/match.h"
#include "common/catalog/scan_rules.h"
#include "runtime/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_ITEMS 32

struct item {
	const char *pattern;
	uint64_t number; /* 0 for every call */
};

struct call_count {
	uint64_t calls;
	bool is_owed; /* the chosen call was a workspace query, so the next is wanted */
	bool was_handed_nan;
};

static struct item items[MAX_ITEMS];
static unsigned item_count;
static bool on_errors;
static bool on_nan;
static bool checks_nan;
static struct call_count *call_counts;

static bool has_host_operands(const struct catalog_function *function)
{
	if (catalog_families[function->family].is_gpu || (function->flags & CATALOG_NO_BENCH))
		return false;
	for (unsigned i = 0; i < function->arg_count; i++)
		if (catalog_args_of(function)[i].passing == CATALOG_ARRAY)
			return true;
	return false;
}

static bool matches_any(const char *pattern)
{
	for (uint32_t i = 0; i < catalog_function_count; i++)
		if (has_host_operands(&catalog_functions[i]) &&
		    catalog_match(pattern, &catalog_functions[i]) != CATALOG_NO_MATCH)
			return true;
	return false;
}

static const char *parse_item(char *text)
{
	if (strcasecmp(text, "errors") == 0) {
		on_errors = true;
		return NULL;
	}
	if (strcasecmp(text, "nan") == 0) {
		on_nan = true;
		return NULL;
	}
	long long number = 0;
	char *at = strchr(text, '@');
	if (at) {
		char *end;
		*at = '\0';
		number = strtoll(at + 1, &end, 10);
		if (*end || number < 1)
			return "needs a number from 1 after its @";
	}
	if (!matches_any(text))
		return "matches no BLAS or LAPACK function that takes an array";
	if (item_count == MAX_ITEMS)
		return "is past the 32nd item";
	items[item_count++] = (struct item){text, (uint64_t)number};
	return NULL;
}

const char *nan_check_parse(const char *value)
{
	checks_nan = strcasecmp(value, "nan") == 0;
	return checks_nan || strcasecmp(value, "off") == 0
		       ? NULL
		       : "expected nan or off; checking nothing";
}

bool nan_check_is_wanted(void)
{
	return checks_nan || on_nan;
}

const char *operand_choice_parse(const char *value)
{
	static char problem[256];

	char *rest = memory_keep_text(value);
	call_counts = memory_map_for_this_process(catalog_function_count * sizeof *call_counts);
	if (!rest || !call_counts)
		return "out of memory; saving nothing";
	for (char *item; (item = strsep(&rest, ", \t\r\n"));) {
		const char *cause = *item ? parse_item(item) : NULL;
		if (cause && !*problem)
			(void)snprintf(problem, sizeof problem, "%.100s %s; leaving it out", item,
				       cause);
	}
	return *problem ? problem : NULL;
}

struct operand_choice operand_choice_for(const struct catalog_function *function)
{
	struct operand_choice choice = {0};
	if (!call_counts || !has_host_operands(function))
		return choice;
	choice.on_error = on_errors;
	choice.on_nan = on_nan && catalog_scan_rules_of(function);
	for (unsigned i = 0; i < item_count; i++)
		if (catalog_match(items[i].pattern, function) != CATALOG_NO_MATCH)
			choice.items |= 1U << i;
	return choice;
}

bool operand_choice_count(struct operand_choice choice, const struct catalog_function *function,
			  bool is_query, uint64_t *number)
{
	struct call_count *count = &call_counts[function - catalog_functions];
	*number = __atomic_add_fetch(&count->calls, 1, __ATOMIC_RELAXED);
	bool chosen = false;
	for (unsigned i = 0; i < item_count; i++)
		chosen |= (choice.items >> i & 1) &&
			  (items[i].number == 0 || items[i].number == *number);
	if (!is_query)
		return __atomic_exchange_n(&count->is_owed, false, __ATOMIC_RELAXED) || chosen;
	if (chosen)
		__atomic_store_n(&count->is_owed, true, __ATOMIC_RELAXED);
	return false;
}

bool operand_choice_takes_handed_nan(const struct catalog_function *function)
{
	return !__atomic_exchange_n(&call_counts[function - catalog_functions].was_handed_nan, true,
				    __ATOMIC_RELAXED);
}

void operand_choice_after_fork(void)
{
	if (call_counts)
		memset(call_counts, 0, catalog_function_count * sizeof *call_counts);
}
