#include "view/system/hosts.h"

#include "base/redaction.h"
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/hash_table.h"
#include "common/base/intern.h"
#include "common/base/words.h"
#include "input/trace/file.h"
#include "view/ranks.h"
#include "view/system/description.h"
#include "view/system/text.h"

#include <stdlib.h>
#include <string.h>

#define BUILD_ID_DIGITS 8

/* The rest of the hardware follows from these, or depends on where and when a rank ran. */
#define COMPARED_HARDWARE "cpu features online_cores usable_cores cpu_quota_millicores memory_bytes"
/* Launchers give each rank its own value of these variables. */
#define PLACEMENTS \
	"OMP_PLACES GOMP_CPU_AFFINITY CUDA_VISIBLE_DEVICES HIP_VISIBLE_DEVICES " \
	"ROCR_VISIBLE_DEVICES"

/* One fact of a host. It is interned, and so are its texts. With a NULL value it stands for the key
 * alone. */
struct trait {
	const char *section;
	const char *key;
	const char *value;
};

struct group {
	const struct trait **traits;
	size_t trait_count;
	const char **names;
	size_t host_count;
	struct inputs processes;
};

struct comparison {
	struct group **groups;
	size_t group_count;
	size_t host_count;
	struct hash_table by_traits;
	struct hash_table holders; /* how many hosts have a trait, or a key */
	const struct trait **keys;
	size_t key_count;
};

static const struct trait *key_of(const struct trait *trait)
{
	return intern(&(struct trait){trait->section, trait->key, NULL}, sizeof *trait);
}

/* Takes over `value`. */
static void add_trait(struct group *host, const char *section, const char *key, char *value)
{
	struct trait trait = {intern_text(section), intern_text(key), intern_text(value)};
	APPEND(host->traits, host->trait_count, intern(&trait, sizeof trait));
	free(value);
}

/* Identical machines report memory sizes that are a few pages apart. */
static void round_sizes(cJSON *owner)
{
	cJSON *size = json_member(owner, "memory_bytes");
	if (cJSON_IsRaw(size)) {
		char *text = format_text("%.0f GiB", strtod(size->valuestring, NULL) / (1 << 30));
		cJSON_ReplaceItemInObjectCaseSensitive(owner, "memory_bytes", json_text(text));
		free(text);
	}
	cJSON *part;
	cJSON_ArrayForEach(part, owner)
		round_sizes(part);
}

static bool is_compared(const char *section, const cJSON *fact)
{
	size_t length = strlen(fact->string);
	if (strcmp(section, "hardware") == 0)
		return has_word(COMPARED_HARDWARE, ' ', fact->string, length);
	return !cJSON_IsNull(fact) && !strstr(fact->string, "_error") &&
	       !has_word(PLACEMENTS, ' ', fact->string, length);
}

static void add_library(struct group *host, cJSON *library)
{
	static const char *const ignored[] = {"families", "soname", "integer_bits", "threads_seen",
					      "version_error"};
	for (size_t i = 0; i < COUNT(ignored); i++)
		cJSON_DeleteItemFromObjectCaseSensitive(library, ignored[i]);
	cJSON *path = cJSON_DetachItemFromObjectCaseSensitive(library, "path");
	cJSON *build = cJSON_DetachItemFromObjectCaseSensitive(library, "build_id");
	if (cJSON_IsString(build))
		build->valuestring[strnlen(build->valuestring, BUILD_ID_DIGITS)] = '\0';
	json_add(library, "build_id", build);
	char *text = system_item_text(library);
	if (cJSON_IsString(path))
		add_trait(host, "libraries", path->valuestring,
			  format_text("%s", *text ? text : "called"));
	free(text);
	cJSON_Delete(path);
}

/* In the order of their likely effect on speed, since the header shows only the first few. */
static void find_traits(struct group *host, const struct inputs *processes)
{
	static const char *const sections[] = {"hardware", "libraries", "threading",  "cuda",
					       "rocm",	   "os",	"environment"};
	cJSON *system = describe_system(processes, NULL);
	round_sizes(system);
	for (size_t i = 0; i < COUNT(sections); i++) {
		cJSON *fact;
		cJSON_ArrayForEach(fact, json_member(system, sections[i])) {
			if (!fact->string)
				add_library(host, fact);
			else if (is_compared(sections[i], fact))
				add_trait(host, sections[i], fact->string, system_item_text(fact));
		}
	}
	cJSON_Delete(system);
}

static size_t *holders_of(struct comparison *all, const struct trait *trait)
{
	return hash_table_obtain(&all->holders, hash_word(0, (uintptr_t)trait), sizeof(size_t));
}

static void add_host(struct comparison *all, const struct inputs *processes)
{
	struct group host = {0};
	find_traits(&host, processes);
	uint64_t in_any_order = 0;
	for (size_t i = 0; i < host.trait_count; i++) {
		in_any_order += hash_word(0, hash_word(0, (uintptr_t)host.traits[i]));
		++*holders_of(all, host.traits[i]);
		if (++*holders_of(all, key_of(host.traits[i])) == 1)
			APPEND(all->keys, all->key_count, key_of(host.traits[i]));
	}
	struct group *group = hash_table_find(&all->by_traits, in_any_order, NULL, NULL);
	if (group) {
		free(host.traits);
	} else {
		group = memcpy(allocate(sizeof host), &host, sizeof host);
		hash_table_add(&all->by_traits, in_any_order, group);
		APPEND(all->groups, all->group_count, group);
	}
	all->host_count++;
	APPEND(group->names, group->host_count, inputs_process(processes, 0)->host);
	for (size_t i = 0; i < processes->count; i++)
		APPEND(group->processes.traces, group->processes.count, processes->traces[i]);
}

/* A host is described by its lowest rank, since which one starts first is a matter of chance. */
static int by_host_then_rank(const void *left, const void *right)
{
	const struct process *a = &(*(struct trace *const *)left)->process;
	const struct process *b = &(*(struct trace *const *)right)->process;
	if (a->host != b->host)
		return strverscmp(unredacted(a->host), unredacted(b->host));
	if (a->rank != b->rank)
		return (uint32_t)a->rank < (uint32_t)b->rank ? -1 : 1;
	return (a->start_unix_ns > b->start_unix_ns) - (a->start_unix_ns < b->start_unix_ns);
}

static void add_hosts(struct comparison *all, const struct inputs *inputs)
{
	size_t size = inputs->count * sizeof(struct trace *);
	struct trace **traces = memcpy(allocate(size), inputs->traces, size);
	qsort(traces, inputs->count, sizeof(struct trace *), by_host_then_rank);
	for (size_t first = 0, end = 0; first < inputs->count; first = end) {
		while (end < inputs->count &&
		       traces[end]->process.host == traces[first]->process.host)
			end++;
		add_host(all, &(struct inputs){.traces = traces + first, .count = end - first});
	}
	free(traces);
}

static int largest_first(const void *left, const void *right)
{
	const struct group *a = *(struct group *const *)left;
	const struct group *b = *(struct group *const *)right;
	if (a->host_count != b->host_count)
		return a->host_count < b->host_count ? 1 : -1;
	return strverscmp(unredacted(a->names[0]), unredacted(b->names[0]));
}

static void add_difference(cJSON *differences, const struct trait *trait)
{
	cJSON *object = json_append_object(differences);
	json_add(object, "section", json_text(trait->section));
	json_add(object, "key", json_text(trait->key));
	json_add(object, "value", json_text(trait->value));
}

static bool has_key(const struct group *group, const struct trait *key)
{
	for (size_t i = 0; i < group->trait_count; i++)
		if (group->traits[i]->section == key->section && group->traits[i]->key == key->key)
			return true;
	return false;
}

static cJSON *group_json(struct comparison *all, const struct group *group)
{
	cJSON *object = cJSON_CreateObject();
	cJSON *names = json_add(object, "names", cJSON_CreateArray());
	for (size_t i = 0; i < group->host_count; i++)
		cJSON_AddItemToArray(names, json_text(group->names[i]));
	struct balance balance = balance_of(&group->processes);
	char *ranks = present_ranks_text(&balance);
	json_add(object, "ranks", json_text(ranks));
	free(ranks);
	balance_release(&balance);

	cJSON *differences = json_add(object, "differences", cJSON_CreateArray());
	for (size_t i = 0; i < group->trait_count; i++)
		if (*holders_of(all, group->traits[i]) < all->host_count)
			add_difference(differences, group->traits[i]);
	for (size_t i = 0; i < all->key_count; i++)
		if (!has_key(group, all->keys[i]))
			add_difference(differences, all->keys[i]);
	return object;
}

/* A group is said to lack a fact only if at least half of the hosts have it. Otherwise each group
 * would list the oddities of every other. */
static void keep_usual_keys(struct comparison *all)
{
	size_t kept = 0;
	for (size_t i = 0; i < all->key_count; i++)
		if (2 * *holders_of(all, all->keys[i]) >= all->host_count)
			all->keys[kept++] = all->keys[i];
	all->key_count = kept;
}

static void free_group(void *item)
{
	struct group *group = item;
	free(group->traits);
	free(group->names);
	free(group->processes.traces);
	free(group);
}

cJSON *hosts_json(const struct inputs *inputs)
{
	bool has_many = false;
	for (size_t i = 1; i < inputs->count; i++)
		has_many |= inputs_process(inputs, i)->host != inputs_process(inputs, 0)->host;
	if (!has_many)
		return NULL;
	struct comparison all = {0};
	add_hosts(&all, inputs);
	keep_usual_keys(&all);
	sort_array(all.groups, all.group_count, sizeof(struct group *), largest_first);
	cJSON *groups = cJSON_CreateArray();
	for (size_t i = 0; i < all.group_count; i++)
		cJSON_AddItemToArray(groups, group_json(&all, all.groups[i]));
	hash_table_free(&all.by_traits, free_group);
	hash_table_free(&all.holders, free);
	free(all.groups);
	free(all.keys);
	return groups;
}

/* A trace's facts can make a section of any name, but never one that is a list. */
const cJSON *hosts_of(const cJSON *system)
{
	return cJSON_IsArray(json_member(system, "hosts")) ? json_member(system, "hosts") : NULL;
}
