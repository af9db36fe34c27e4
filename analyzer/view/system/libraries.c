#include "view/system/libraries.h"

#include "common/base/count.h"
#include "common/base/hash_table.h"
#include "common/base/intern.h"
#include "common/base/words.h"
#include "common/format/named_functions.h"
#include "common/probe/library_probe.h"
#include "common/probe/system_library.h"
#include "sysinfo/installed.h"
#include "sysinfo/library_facts.h"
#include "view/system/fact_json.h"

#include <stdlib.h>
#include <string.h>

/* The sections of facts about libraries. One that has a `member` is copied into the library's entry
 * under that name. */
static const struct {
	const char *section;
	const char *member;
	bool is_number;
} library_facts[] = {
	{LIBRARY_VERSIONS, "version", false}, {LIBRARY_INTEGER_BITS, "integer_bits", true},
	{LIBRARY_KERNELS, "kernel", false},   {LIBRARY_THREADS, NULL, true},
	{LIBRARY_THREAD_TIMES, NULL, false},  {LIBRARY_IMPLEMENTATIONS, NULL, false},
	{LIBRARY_USES_OPENMP, NULL, false},
};

struct libraries {
	cJSON *list;
	struct hash_table by_path;	/* each rank may have a copy of its own */
	struct hash_table thread_times; /* by path too */
};

bool is_about_a_library(const struct fact *fact)
{
	for (size_t i = 0; i < COUNT(library_facts); i++)
		if (strcmp(fact->section, library_facts[i].section) == 0)
			return true;
	return false;
}

static cJSON *library_at(const struct libraries *libraries, const char *path)
{
	return hash_table_find(&libraries->by_path, text_key(path), NULL, NULL);
}

static cJSON *new_library(struct libraries *libraries, const char *path)
{
	cJSON *entry = json_append_object(libraries->list);
	hash_table_add(&libraries->by_path, text_key(path), entry);
	json_add(entry, "path", json_text(path));
	json_add(entry, "families", cJSON_CreateArray());
	return entry;
}

static void add_family(cJSON *library, const char *family)
{
	cJSON *families = json_member(library, "families");
	const cJSON *known;
	cJSON_ArrayForEach(known, families)
		if (strcmp(known->valuestring, family) == 0)
			return;
	cJSON_AddItemToArray(families, json_text(family));
}

/* Two files may share a soname, so the answers must come from a process that called this one. */
static void add_answers(struct libraries *libraries, const struct process *process,
			const struct object_file *file, cJSON *entry)
{
	for (size_t i = 0; i < COUNT(library_facts); i++) {
		const char *member = library_facts[i].member;
		if (!member || json_member(entry, member))
			continue;
		const struct fact *fact = library_fact(process, library_facts[i].section, file);
		if (fact)
			json_add(entry, member,
				 library_facts[i].is_number
					 ? json_count(strtoull(fact->value, NULL, 10))
					 : json_text(fact->value));
	}
	struct thread_times *times =
		hash_table_obtain(&libraries->thread_times, text_key(file->path), sizeof *times);
	thread_times_add(times, process, file);
}

static void add_called_libraries(struct libraries *libraries, const struct process *process,
				 bool is_named)
{
	struct hash_table asked = {0};
	for (size_t i = 0; i < process->function_count; i++) {
		const struct function *function = process->functions[i];
		const struct object_file *file = function->library;
		if (!file ||
		    is_named != (strcmp(function->routine->family, TRACE_NAMED_FAMILY) == 0) ||
		    (is_named && library_at(libraries, file->path)))
			continue;
		cJSON *entry = library_at(libraries, file->path);
		if (!entry) {
			entry = new_library(libraries, file->path);
			json_add(entry, "soname", json_text(file->soname));
			json_add(entry, "build_id",
				 json_text(file->build_id && *file->build_id ? file->build_id
									     : NULL));
		}
		add_family(entry, function->routine->family);
		uint64_t key = hash_word(0, (uintptr_t)entry);
		if (!hash_table_find(&asked, key, NULL, NULL)) {
			hash_table_add(&asked, key, entry);
			add_answers(libraries, process, file, entry);
		}
		if (function->integer_bits && !json_member(entry, "integer_bits"))
			json_add(entry, "integer_bits", json_count(function->integer_bits));
	}
	hash_table_free(&asked, NULL);
}

static void add_threads(cJSON *entry, struct thread_times *times)
{
	json_add(entry, "threads", json_count((uint64_t)thread_times_usual(times)));
	cJSON *seen = json_add(entry, "threads_seen", cJSON_CreateArray());
	thread_times_sort(times);
	for (size_t i = 0; i < times->count; i++)
		cJSON_AddItemToArray(seen, json_count((uint64_t)times->items[i]->threads));
}

static void free_thread_times(void *times)
{
	thread_times_free(times);
	free(times);
}

static void describe_called_libraries(struct libraries *libraries, const struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->count; i++)
		add_called_libraries(libraries, inputs_process(inputs, i), false);
	/* A glob may match in many libraries, which must not crowd out the numerical ones. */
	for (size_t i = 0; i < inputs->count; i++)
		add_called_libraries(libraries, inputs_process(inputs, i), true);
	cJSON *entry;
	cJSON_ArrayForEach(entry, libraries->list) {
		struct thread_times *times =
			hash_table_find(&libraries->thread_times,
					text_key(json_member_text(entry, "path")), NULL, NULL);
		if (times && times->count > 0)
			add_threads(entry, times);
	}
}

static void add_installed_library(struct libraries *libraries, const char *file, const char *family)
{
	cJSON *entry = library_at(libraries, file);
	cJSON *answers = cJSON_CreateObject();
	if (!entry)
		probe_installed_library(file, add_fact_member, answers);
	const cJSON *path = json_member(answers, "path");
	const char *name = cJSON_IsString(path) ? path->valuestring : file;
	entry = library_at(libraries, name);
	if (!entry && answers->child) {
		entry = new_library(libraries, name);
		const cJSON *answer;
		cJSON_ArrayForEach(answer, answers)
			if (answer != path)
				json_add(entry, answer->string, cJSON_Duplicate(answer, true));
	}
	if (entry)
		add_family(entry, family);
	cJSON_Delete(answers);
}

static void add_installed_sonames(struct libraries *libraries, uint32_t sonames, const char *family)
{
	char soname[WORD_SIZE];
	for (const char *list = catalog_text(sonames); copy_next_word(&list, soname);)
		add_installed_library(libraries, soname, family);
}

static void add_installed_families(struct libraries *libraries, bool is_gpu)
{
	for (uint32_t i = 0; i < catalog_family_count; i++)
		if (catalog_families[i].is_gpu == is_gpu)
			add_installed_sonames(libraries, catalog_families[i].installed_sonames,
					      catalog_text(catalog_families[i].name));
}

/* The system's default libraries come first, and then those that the loader finds, which
 * LD_LIBRARY_PATH can change. */
static void describe_installed_libraries(struct libraries *libraries)
{
	for (uint32_t i = 0; i < catalog_family_count; i++) {
		const char *family = catalog_text(catalog_families[i].name);
		const char *path = system_library_path(family);
		if (path)
			add_installed_library(libraries, path, family);
	}
	add_installed_families(libraries, false);
	FOR_EACH_IMPLEMENTATION(known)
		add_installed_sonames(libraries, known->installed_sonames, "blas");
	add_installed_families(libraries, true);
}

/* Every library has the same members, null where they are not known. */
static void complete_libraries(cJSON *libraries)
{
	static const char *const members[] = {"version", "soname",  "build_id",	   "integer_bits",
					      "kernel",	 "threads", "threads_seen"};
	cJSON *entry;
	cJSON_ArrayForEach(entry, libraries) {
		if (!json_member(entry, "version"))
			json_add(entry, "version_error",
				 json_text(
					 "it has no known way to tell, or no call of it returned"));
		for (size_t i = 0; i < COUNT(members); i++) {
			cJSON *item = cJSON_DetachItemFromObjectCaseSensitive(entry, members[i]);
			json_add(entry, members[i], item ? item : cJSON_CreateNull());
		}
		cJSON *reason = cJSON_DetachItemFromObjectCaseSensitive(entry, "version_error");
		if (reason)
			json_add(entry, "version_error", reason);
	}
}

cJSON *libraries_json(const struct inputs *inputs)
{
	struct libraries libraries = {.list = cJSON_CreateArray()};
	if (inputs->count == 0 && inputs->log_count == 0)
		describe_installed_libraries(&libraries);
	else
		describe_called_libraries(&libraries, inputs);
	hash_table_free(&libraries.by_path, NULL);
	hash_table_free(&libraries.thread_times, free_thread_times);
	complete_libraries(libraries.list);
	return libraries.list;
}
