/* Running the catalog's recipes on a live call. */
#ifndef DIAGTRACE_RECIPE_H
#define DIAGTRACE_RECIPE_H

#include "common/catalog_recipe.h"
#include "record/machine.h"
#include "record/plan.h"

struct live_call {
	const struct plan *plan;
	const struct saved_call *saved;
};

struct recipe_value {
	int64_t number;
	bool known;
};

#define UNKNOWN_VALUE ((struct recipe_value){0, false})
#define KNOWN_VALUE(number) ((struct recipe_value){(int64_t)(number), true})

struct recipe_value recipe_run(catalog_recipe recipe, const struct live_call *call);

/* An integer or a pointer, as a recipe sees it. */
struct recipe_value recipe_argument(size_t index, const struct live_call *call);

/* The layer above supplies these. A service is given only a known operand, and only one that is
 * run on entry or on success may load a library. */
typedef struct recipe_value service_function(const struct live_call *call, int64_t operand);
extern service_function *const family_services[SERVICE_COUNT];

/* Runs after each recorded call into a GPU library whose version is not yet known. */
void family_find_version(const struct plan *plan, bool call_succeeded);

#endif
