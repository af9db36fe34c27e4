#include "view/system.h"

#include "common/allocate.h"
#include "common/safe_text.h"
#include "common/system_library.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define VERSIONS "versions" /* facts that belong with the libraries, by soname */

static const char *const fates[] = {
	[PROCESS_EXITED] = "exited",
	[PROCESS_RUNNING] = "running",
	[PROCESS_VANISHED] = "did not exit normally",
};

/* A section that nothing is known of stays null. */
static cJSON *section_of(cJSON *system, const char *name)
{
	cJSON *section = cJSON_GetObjectItemCaseSensitive(system, name);
	if (cJSON_IsNull(section))
		cJSON_DeleteItemFromObjectCaseSensitive(system, name);
	else if (section)
		return cJSON_IsObject(section) ? section : NULL;
	return json_add(system, name, cJSON_CreateObject());
}

static cJSON *list_json(const struct fact *fact)
{
	cJSON *list = cJSON_CreateArray();
	for (size_t at = 0; at < fact->length; at += strlen(fact->value + at) + 1)
		cJSON_AddItemToArray(list, json_text(fact->value + at));
	return list;
}

static cJSON *command_json(const struct fact *argv)
{
	struct capture command;
	FILE *out = capture_start(&command);
	for (size_t at = 0; at < argv->length; at += strlen(argv->value + at) + 1) {
		fputs(at ? " " : "", out);
		print_shell_word(out, argv->value + at);
	}
	cJSON *item = json_text(capture_finish(&command));
	free(command.text);
	return item;
}

/* A key such as devices.0.name is a member of an element of a list. Elements come in order. */
static cJSON *owner_of(cJSON *section, const char **key)
{
	const char *dot = strchr(*key, '.');
	char *member = NULL;
	long index = dot ? strtol(dot + 1, &member, 10) : 0;
	if (!section || !dot || *member != '.' || index < 0)
		return section;
	char *name = checked(strndup(*key, dot - *key));
	cJSON *list = cJSON_GetObjectItemCaseSensitive(section, name);
	list = list ? list : json_add(section, name, cJSON_CreateArray());
	free(name);
	if (!cJSON_IsArray(list) || index > cJSON_GetArraySize(list))
		return NULL;
	if (index == cJSON_GetArraySize(list))
		cJSON_AddItemToArray(list, cJSON_CreateObject());
	*key = member + 1;
	cJSON *element = cJSON_GetArrayItem(list, (int)index);
	return cJSON_IsObject(element) ? element : NULL;
}

static void add_fact(void *system, const struct fact *given)
{
	struct fact fact = *given;
	cJSON *section = owner_of(section_of(system, fact.section), &fact.key);
	if (!section || cJSON_GetObjectItemCaseSensitive(section, fact.key))
		return;
	char *value = memcpy(allocate(given->length + 1), given->value, given->length);
	fact.value = value;
	if (fact.kind == FACT_LIST && strcmp(fact.key, "argv") == 0)
		json_add(section, "command", command_json(&fact));

	if (fact.kind == FACT_NUMBER) {
		json_add(section, fact.key, json_count(strtoull(value, NULL, 10)));
	} else if (fact.kind == FACT_LIST) {
		json_add(section, fact.key, list_json(&fact));
	} else if (fact.kind == FACT_FAILURE) {
		char *key = format_text("%s_error", fact.key);
		json_add(section, fact.key, cJSON_CreateNull());
		json_add(section, key, json_text(value));
		free(key);
	} else {
		json_add(section, fact.key, json_text(value));
	}
	free(value);
}

static cJSON *time_json(time_t seconds)
{
	char text[32];
	struct tm utc;
	bool known = gmtime_r(&seconds, &utc) && strftime(text, sizeof text, "%FT%TZ", &utc);
	return json_text(known ? text : NULL);
}

static bool is_text(const cJSON *item, const char *text)
{
	return cJSON_IsString(item) && strcmp(item->valuestring, text) == 0;
}

static cJSON *library_entry(cJSON *libraries, const struct object_file *file, const char *version)
{
	cJSON *path = json_text(file->path);
	cJSON *entry;
	cJSON_ArrayForEach(entry, libraries) {
		if (cJSON_Compare(cJSON_GetObjectItemCaseSensitive(entry, "path"), path, true)) {
			cJSON_Delete(path);
			return entry;
		}
	}
	entry = cJSON_CreateObject();
	cJSON_AddItemToArray(libraries, entry);
	json_add(entry, "path", path);
	json_add(entry, "families", cJSON_CreateArray());
	json_add(entry, "version", json_text(version));
	json_add(entry, "soname", json_text(file->soname));
	json_add(entry, "build_id",
		 json_text(file->build_id && *file->build_id ? file->build_id : NULL));
	return entry;
}

static void add_library(cJSON *libraries, const struct object_file *file, const char *family,
			const char *version)
{
	cJSON *families = cJSON_GetObjectItemCaseSensitive(library_entry(libraries, file, version),
							   "families");
	const cJSON *known;
	cJSON_ArrayForEach(known, families)
		if (is_text(known, family))
			return;
	cJSON_AddItemToArray(families, json_text(family));
}

static cJSON *process_json(const struct process *process)
{
	cJSON *object = cJSON_CreateObject();
	json_add(object, "trace", json_text(process->path));
	json_add(object, "host", json_text(process->host));
	json_add(object, "pid", json_count(process->pid));
	json_add(object, "rank",
		 process->rank < 0 ? cJSON_CreateNull() : json_count(process->rank));
	json_add(object, "state", json_text(fates[process->fate]));
	return object;
}

static bool is_about_gpus(const struct fact *fact)
{
	return strcmp(fact->section, "cuda") == 0 || strcmp(fact->section, "rocm") == 0;
}

/* The machine and the command are the earliest process's. Libraries and GPUs may be any one's. */
static void describe_run(cJSON *system, cJSON *libraries, const struct inputs *inputs)
{
	const struct process *first = inputs_process(inputs, 0);
	cJSON *run = section_of(system, "run");
	json_add(run, "time", time_json((time_t)(first->start_unix_ns / 1000000000)));
	json_add(run, "host", json_text(first->host));
	json_add(run, "pid", json_count(first->pid));
	json_add(run, "id", json_text(first->run));
	json_add(run, "diagtrace", json_text(first->writer));
	cJSON *processes = json_add(run, "processes", cJSON_CreateArray());

	for (size_t i = 0; i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		cJSON_AddItemToArray(processes, process_json(process));
		for (const struct fact *fact = process->facts;
		     fact < process->facts + process->fact_count; fact++)
			if (process == first ? strcmp(fact->section, VERSIONS) != 0
					     : is_about_gpus(fact))
				add_fact(system, fact);
		for (size_t j = 0; j < process->function_count; j++) {
			const struct function *function = process->functions[j];
			if (function->library)
				add_library(
					libraries, function->library, function->routine->family,
					inputs_fact(inputs, VERSIONS, function->library->soname));
		}
	}
}

static void describe_logs(cJSON *system, const struct inputs *inputs)
{
	cJSON *logs = json_add(section_of(system, "run"), "logs", cJSON_CreateArray());
	for (size_t i = 0; i < inputs->log_count; i++) {
		const struct process *log = inputs_log(inputs, i);
		cJSON *entry = cJSON_CreateObject();
		cJSON_AddItemToArray(logs, entry);
		json_add(entry, "path", json_text(log->path));
		for (size_t j = 0; j < log->fact_count; j++)
			json_add(entry, log->facts[j].key, json_text(log->facts[j].value));
	}
}

static void describe_this_machine(cJSON *system, cJSON *libraries)
{
	char host[256] = "";
	cJSON *run = section_of(system, "run");
	json_add(run, "time", time_json(time(NULL)));
	json_add(run, "host", json_text(gethostname(host, sizeof host - 1) == 0 ? host : NULL));
	json_add(run, "diagtrace", json_text(DIAGTRACE_VERSION));
	probe_machine(add_fact, system);
	for (uint32_t i = 0; i < catalog_family_count; i++) {
		const char *family = catalog_text(catalog_families[i].name);
		struct object_file file = {.path = system_library_path(family)};
		if (file.path)
			add_library(libraries, &file, family, NULL);
	}
}

cJSON *system_json(const struct inputs *inputs)
{
	cJSON *system = cJSON_CreateObject();
	section_of(system, "run");
	section_of(system, "hardware");
	section_of(system, "os");
	cJSON *libraries = json_add(system, "libraries", cJSON_CreateArray());
	section_of(system, "threading");
	json_add(system, "cuda", cJSON_CreateNull());
	json_add(system, "rocm", cJSON_CreateNull());
	section_of(system, "environment");
	if (inputs->count > 0)
		describe_run(system, libraries, inputs);
	if (inputs->log_count > 0)
		describe_logs(system, inputs);
	else if (inputs->count == 0)
		describe_this_machine(system, libraries);
	return system;
}

static void print_item(FILE *out, const cJSON *item)
{
	if (!cJSON_IsArray(item) && !cJSON_IsObject(item)) {
		fputs(item && item->valuestring ? item->valuestring : "unknown", out);
		return;
	}
	const char *separator = "";
	const cJSON *part;
	cJSON_ArrayForEach(part, item) {
		if (cJSON_IsNull(part))
			continue;
		fprintf(out, "%s%s%s", separator, part->string ? part->string : "",
			part->string ? "=" : "");
		print_item(out, part);
		separator = cJSON_IsObject(item) ? " " : ", ";
	}
}

char *system_item_text(const cJSON *item)
{
	struct capture text;
	print_item(capture_start(&text), item);
	return capture_finish(&text);
}

static void print_csv_rows(FILE *out, const char *section, const char *key, const cJSON *item,
			   const char *row_end)
{
	const cJSON *part;
	size_t index = 0;
	cJSON_ArrayForEach(part, item) {
		char *inner = part->string
				      ? format_text("%s%s%s", key, *key ? "." : "", part->string)
				      : format_text("%s%s%zu", key, *key ? "." : "", index++);
		print_csv_rows(out, section, inner, part, row_end);
		free(inner);
	}
	if (!item->valuestring)
		return;
	print_csv_cell(out, section);
	fputc(',', out);
	print_csv_cell(out, key);
	fputc(',', out);
	print_csv_cell(out, item->valuestring);
	fputs(row_end, out);
}

void print_system_csv(FILE *out, const cJSON *system, const char *row_end)
{
	const cJSON *section;
	cJSON_ArrayForEach(section, system)
		print_csv_rows(out, section->string, "", section, row_end);
}
