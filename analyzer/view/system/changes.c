#include "view/system/changes.h"

#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/hash_table.h"
#include "common/base/intern.h"
#include "view/system/system.h"
#include "view/system/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static const char *const sections[] = {"libraries", "threading", "environment", "cuda",
				       "rocm",	    "hardware",	 "os",		"run"};

/* These differ between any two runs, or repeat another fact. */
static const char *const ignored_keys[] = {
	"time",	      "pid",	   "id",	   "processes", "argv",	       "directory",
	"home",	      "user",	   "*_used_bytes", "*_error",	"logs.*.path", "caches.*.cores",
	"call_cost*", "args_kept",
};

struct gatherer {
	struct system_changes all;
	struct hash_table by_key;
	struct hash_table listed; /* the values that each fact has on each side */
	const char *section;
	enum side side;
	/* Each process may be bound to its own core, and any of them may start first. So their
	 * lists of cores are not compared. */
	bool has_many_processes;
};

static bool has_key(const void *item, const void *wanted)
{
	const struct system_change *a = item;
	const struct system_change *b = wanted;
	return a->section == b->section && a->key == b->key;
}

static struct system_change *fact_named(struct gatherer *gatherer, const char *key)
{
	struct system_change wanted = {.section = gatherer->section, .key = intern_text(key)};
	uint64_t hash = hash_word(0, (uintptr_t)wanted.key);
	struct system_change *fact = hash_table_find(&gatherer->by_key, hash, has_key, &wanted);
	if (!fact) {
		fact = memcpy(allocate(sizeof wanted), &wanted, sizeof wanted);
		hash_table_add(&gatherer->by_key, hash, fact);
		APPEND(gatherer->all.changes, gatherer->all.count, fact);
	}
	return fact;
}

/* A key gets several values when several libraries serve one family. Those that agree, as the files
 * of one MKL do, give one. */
static void add_value(struct gatherer *gatherer, const char *key, const cJSON *item)
{
	struct system_change *fact = fact_named(gatherer, key);
	if (!item || cJSON_IsNull(item) || (cJSON_IsArray(item) && !item->child))
		return;
	char *text = system_item_text(item);
	uint64_t listing = hash_word(hash_word(gatherer->side, (uintptr_t)fact), text_key(text));
	if (hash_table_find(&gatherer->listed, listing, NULL, NULL)) {
		free(text);
		return;
	}
	hash_table_add(&gatherer->listed, listing, fact);
	char **value = &fact->values[gatherer->side];
	size_t *length = &fact->lengths[gatherer->side];
	const char *separator = *value ? ", " : "";
	*value = checked(realloc(*value, *length + strlen(separator) + strlen(text) + 1));
	*length = stpcpy(stpcpy(*value + *length, separator), text) - *value;
	free(text);
}

static void add_item(struct gatherer *gatherer, const char *key, const cJSON *item)
{
	for (size_t i = 0; i < COUNT(ignored_keys); i++)
		if (fnmatch(ignored_keys[i], key, 0) == 0)
			return;
	if (gatherer->has_many_processes && strcmp(key, "usable_core_list") == 0)
		return;
	if (!cJSON_IsObject(item) && !(cJSON_IsArray(item) && cJSON_IsObject(item->child))) {
		add_value(gatherer, key, item);
		return;
	}
	size_t index = 0;
	for (const cJSON *part = item->child; part; part = part->next, index++) {
		char *inner = part->string
				      ? format_text("%s%s%s", key, *key ? "." : "", part->string)
				      : format_text("%s.%zu", key, index);
		add_item(gatherer, inner, part);
		free(inner);
	}
}

static int by_path(const void *left, const void *right)
{
	return strcmp(json_member(*(const cJSON *const *)left, "path")->valuestring,
		      json_member(*(const cJSON *const *)right, "path")->valuestring);
}

/* Libraries are matched by the family that they serve, since a path is what may have changed. */
static void add_libraries(struct gatherer *gatherer, const cJSON *libraries)
{
	static const char *const members[] = {"path",	"version",	"threads",
					      "kernel", "integer_bits", "build_id"};
	const cJSON **sorted = NULL;
	size_t count = 0;
	const cJSON *item;
	cJSON_ArrayForEach(item, libraries)
		APPEND(sorted, count, item);
	if (count > 1)
		qsort(sorted, count, sizeof(cJSON *), by_path);
	for (size_t i = 0; i < count; i++) {
		cJSON_ArrayForEach(item, json_member(sorted[i], "families")) {
			for (size_t j = 0; j < COUNT(members); j++) {
				char *key = format_text("%s.%s", item->valuestring, members[j]);
				add_value(gatherer, key, json_member(sorted[i], members[j]));
				free(key);
			}
		}
	}
	free(sorted);
}

static void add_section(struct gatherer *gatherer, const cJSON *system, const struct inputs *inputs)
{
	const cJSON *section = json_member(system, gatherer->section);
	if (cJSON_IsArray(section))
		add_libraries(gatherer, section);
	else
		add_item(gatherer, "", section);
	if (strcmp(gatherer->section, "run") == 0)
		fact_named(gatherer, "processes")->values[gatherer->side] =
			format_text("%zu", inputs->count);
}

static bool differs(const struct system_change *fact)
{
	char *const *values = fact->values;
	return values[BEFORE] && values[AFTER] ? strcmp(values[BEFORE], values[AFTER]) != 0
					       : values[BEFORE] != values[AFTER];
}

/* A change of build id is worth showing only if the path has stayed the same. */
static void forget_build_id_of_other_file(struct gatherer *gatherer, struct system_change *fact)
{
	const char *suffix = strrchr(fact->key, '.');
	if (!suffix || strcmp(suffix, ".build_id") != 0)
		return;
	char *key = format_text("%.*s.path", (int)(suffix - fact->key), fact->key);
	gatherer->section = fact->section;
	for (enum side side = BEFORE; side < SIDE_COUNT && differs(fact_named(gatherer, key));
	     side++) {
		free(fact->values[side]);
		fact->values[side] = NULL;
	}
	free(key);
}

static void free_change(struct system_change *change)
{
	free(change->values[BEFORE]);
	free(change->values[AFTER]);
	free(change);
}

struct system_changes compare_systems(const struct inputs inputs[SIDE_COUNT])
{
	if ((inputs[BEFORE].count > 0) != (inputs[AFTER].count > 0))
		return (struct system_changes){.are_comparable = false};
	struct gatherer gatherer = {.all.are_comparable = true,
				    .has_many_processes =
					    inputs[BEFORE].count > 1 || inputs[AFTER].count > 1};
	cJSON *systems[] = {system_json(&inputs[BEFORE]), system_json(&inputs[AFTER])};
	for (size_t i = 0; i < COUNT(sections); i++) {
		gatherer.section = sections[i];
		for (gatherer.side = BEFORE; gatherer.side < SIDE_COUNT; gatherer.side++)
			add_section(&gatherer, systems[gatherer.side], &inputs[gatherer.side]);
	}
	cJSON_Delete(systems[BEFORE]);
	cJSON_Delete(systems[AFTER]);
	for (size_t i = 0; i < gatherer.all.count; i++)
		forget_build_id_of_other_file(&gatherer, gatherer.all.changes[i]);
	hash_table_free(&gatherer.by_key, NULL);
	hash_table_free(&gatherer.listed, NULL);

	struct system_changes *all = &gatherer.all;
	size_t kept = 0;
	for (size_t i = 0; i < all->count; i++) {
		if (differs(all->changes[i]))
			all->changes[kept++] = all->changes[i];
		else
			free_change(all->changes[i]);
	}
	all->count = kept;
	return *all;
}

void system_changes_free(struct system_changes *changes)
{
	for (size_t i = 0; i < changes->count; i++)
		free_change(changes->changes[i]);
	free(changes->changes);
}
