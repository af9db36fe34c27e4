#include "view/system.h"

#include "common/allocate.h"
#include "common/count.h"
#include "common/library_probe.h"
#include "common/safe_text.h"
#include "common/secrets.h"
#include "common/system_library.h"
#include "model/installed.h"
#include "view/hosts.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Facts that belong with the libraries. */
static const struct {
	const char *section;
	const char *member;
	bool is_number;
} library_facts[] = {
	{LIBRARY_VERSIONS, "version", false},
	{LIBRARY_INTEGER_BITS, "integer_bits", true},
	{LIBRARY_KERNELS, "kernel", false},
	{LIBRARY_THREADS, "threads", true},
};

static const char *const fates[] = {
	[PROCESS_EXITED] = "exited",
	[PROCESS_RUNNING] = "running",
	[PROCESS_VANISHED] = "did not exit normally",
};

/* A section that nothing is known of stays null. */
static cJSON *section_of(cJSON *system, const char *name)
{
	cJSON *section = cJSON_GetObjectItemCaseSensitive(system, name);
	if (cJSON_IsNull(section)) {
		section = checked(cJSON_CreateObject());
		cJSON_ReplaceItemInObjectCaseSensitive(system, name, section);
	}
	if (section)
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

/* A trace from an earlier release has its secrets in it. */
static void add_member(void *owner, const struct fact *given)
{
	struct fact fact = *given;
	cJSON *section = owner_of(owner, &fact.key);
	if (!section || cJSON_GetObjectItemCaseSensitive(section, fact.key))
		return;
	char *value = memcpy(allocate(given->length + 1), given->value, given->length);
	fact.value = value;
	if (strcmp(fact.key, "argv") == 0)
		fact.length = hide_secrets(value, fact.length);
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

static void add_fact(void *system, const struct fact *fact)
{
	add_member(section_of(system, fact->section), fact);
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

static cJSON *library_at(const cJSON *libraries, const char *path)
{
	cJSON *entry;
	cJSON_ArrayForEach(entry, libraries)
		if (is_text(cJSON_GetObjectItemCaseSensitive(entry, "path"), path))
			return entry;
	return NULL;
}

static void add_family(cJSON *library, const char *family)
{
	cJSON *families = cJSON_GetObjectItemCaseSensitive(library, "families");
	const cJSON *known;
	cJSON_ArrayForEach(known, families)
		if (is_text(known, family))
			return;
	cJSON_AddItemToArray(families, json_text(family));
}

static cJSON *new_library(cJSON *libraries, const char *path)
{
	cJSON *entry = cJSON_CreateObject();
	cJSON_AddItemToArray(libraries, entry);
	json_add(entry, "path", json_text(path));
	json_add(entry, "families", cJSON_CreateArray());
	return entry;
}

/* Two files may share a soname, so the answer must come from a process that called this one. */
static const char *library_fact(const struct process *process, const char *section,
				const char *soname)
{
	for (size_t i = 0; i < process->fact_count && soname; i++)
		if (strcmp(process->facts[i].section, section) == 0 &&
		    strcmp(process->facts[i].key, soname) == 0)
			return process->facts[i].value;
	return NULL;
}

static void add_called_library(cJSON *libraries, const struct process *process,
			       const struct function *function)
{
	const struct object_file *file = function->library;
	cJSON *entry = library_at(libraries, file->path);
	if (!entry) {
		entry = new_library(libraries, file->path);
		json_add(entry, "soname", json_text(file->soname));
		json_add(entry, "build_id",
			 json_text(file->build_id && *file->build_id ? file->build_id : NULL));
	}
	add_family(entry, function->routine->family);
	for (size_t i = 0; i < COUNT(library_facts); i++) {
		const char *member = library_facts[i].member;
		if (cJSON_GetObjectItemCaseSensitive(entry, member))
			continue;
		const char *value = library_fact(process, library_facts[i].section, file->soname);
		if (value)
			json_add(entry, member,
				 library_facts[i].is_number ? json_count(strtoull(value, NULL, 10))
							    : json_text(value));
	}
	if (function->integer_bits && !cJSON_GetObjectItemCaseSensitive(entry, "integer_bits"))
		json_add(entry, "integer_bits", json_count(function->integer_bits));
}

/* Every library has the same members, null where they are not known. */
static void complete_libraries(cJSON *libraries)
{
	static const char *const members[] = {"version",      "soname", "build_id",
					      "integer_bits", "kernel", "threads"};
	cJSON *entry;
	cJSON_ArrayForEach(entry, libraries) {
		if (!cJSON_GetObjectItemCaseSensitive(entry, "version"))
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

static bool is_about_a_library(const struct fact *fact)
{
	for (size_t i = 0; i < COUNT(library_facts); i++)
		if (strcmp(fact->section, library_facts[i].section) == 0)
			return true;
	return false;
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
			if (process == first ? !is_about_a_library(fact) : is_about_gpus(fact))
				add_fact(system, fact);
		for (size_t j = 0; j < process->function_count; j++) {
			const struct function *function = process->functions[j];
			if (function->library)
				add_called_library(libraries, process, function);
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

static void add_installed_library(cJSON *libraries, const char *file, const char *family)
{
	cJSON *entry = library_at(libraries, file);
	cJSON *answers = cJSON_CreateObject();
	if (!entry)
		probe_installed_library(file, add_member, answers);
	const cJSON *path = cJSON_GetObjectItemCaseSensitive(answers, "path");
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

/* The system's own, and then what the loader finds, which LD_LIBRARY_PATH can change. */
static void describe_installed_libraries(cJSON *libraries)
{
	static const char *const others[][2] = {
		{"blas", "libblas.so.3"},	   {"lapack", "liblapack.so.3"},
		{"blas", "libopenblas.so.0"},	   {"blas", "libblis.so.4"},
		{"blas", "libmkl_rt.so"},	   {"blas", "libmkl_rt.so.2"},
		{"blas", "libmkl_rt.so.3"},	   {"cublas", "libcublas.so.13"},
		{"cublas", "libcublas.so.12"},	   {"cublas", "libcublas.so.11"},
		{"cusolver", "libcusolver.so.12"}, {"cusolver", "libcusolver.so.11"},
		{"cudnn", "libcudnn.so.9"},	   {"rocblas", "librocblas.so.5"},
		{"rocblas", "librocblas.so.4"},	   {"rocsolver", "librocsolver.so.0"},
	};
	for (uint32_t i = 0; i < catalog_family_count; i++) {
		const char *family = catalog_text(catalog_families[i].name);
		const char *path = system_library_path(family);
		if (path)
			add_installed_library(libraries, path, family);
	}
	for (size_t i = 0; i < COUNT(others); i++)
		add_installed_library(libraries, others[i][1], others[i][0]);
}

static void describe_this_machine(cJSON *system, cJSON *libraries)
{
	char host[256] = "";
	cJSON *run = section_of(system, "run");
	json_add(run, "time", time_json(time(NULL)));
	json_add(run, "host", json_text(gethostname(host, sizeof host - 1) == 0 ? host : NULL));
	json_add(run, "diagtrace", json_text(DIAGTRACE_VERSION));
	probe_machine(add_fact, system);
	probe_installed_runtimes(add_fact, system);
	probe_installed_cuda(add_fact, system);
	describe_installed_libraries(libraries);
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
	cJSON *hosts = hosts_json(inputs);
	if (hosts)
		json_add(system, "hosts", hosts);
	if (inputs->count > 0)
		describe_run(system, libraries, inputs);
	if (inputs->log_count > 0)
		describe_logs(system, inputs);
	else if (inputs->count == 0)
		describe_this_machine(system, libraries);
	complete_libraries(libraries);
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
