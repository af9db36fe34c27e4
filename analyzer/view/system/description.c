#include "view/system/description.h"

#include "common/base/allocate.h"
#include "common/base/version.h"
#include "common/format/thread_use.h"
#include "model/facts.h"
#include "model/number_fact.h"
#include "sysinfo/installed.h"
#include "sysinfo/thread_pools.h"
#include "view/system/fact_json.h"
#include "view/system/libraries.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

static const char *const fates[] = {
	[PROCESS_EXITED] = "exited",
	[PROCESS_RUNNING] = "running",
	[PROCESS_VANISHED] = "did not exit normally",
};

/* A section that nothing is known of stays null. */
static cJSON *section_of(cJSON *system, const char *name)
{
	cJSON *section = json_member(system, name);
	if (cJSON_IsNull(section)) {
		section = checked(cJSON_CreateObject());
		cJSON_ReplaceItemInObjectCaseSensitive(system, name, section);
	}
	if (section)
		return cJSON_IsObject(section) ? section : NULL;
	return json_add(system, name, cJSON_CreateObject());
}

static void add_fact(void *system, const struct fact *fact)
{
	add_fact_member(section_of(system, fact->section), fact);
}

static cJSON *time_json(time_t seconds)
{
	char text[32];
	struct tm utc;
	bool known = gmtime_r(&seconds, &utc) && strftime(text, sizeof text, "%FT%TZ", &utc);
	return json_text(known ? text : NULL);
}

static cJSON *known_count(long count)
{
	return count > 0 ? json_count((uint64_t)count) : cJSON_CreateNull();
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
	const struct fact *cores = fact_of(process, "hardware", "usable_core_list");
	json_add(object, "cores", known_count(number_fact(process, "hardware", "usable_cores")));
	json_add(object, "core_list",
		 json_text(cores && cores->kind != FACT_FAILURE ? cores->value : NULL));
	struct thread_pool pool = largest_thread_pool(process);
	json_add(object, "threads", known_count(pool.is_assumed ? 0 : pool.threads));
	return object;
}

static bool is_about_gpus(const struct fact *fact)
{
	return strcmp(fact->section, "cuda") == 0 || strcmp(fact->section, "rocm") == 0;
}

static bool is_about_the_system(const struct fact *fact)
{
	return !is_about_a_library(fact) && strcmp(fact->section, THREAD_USE_SECTION) != 0;
}

/* The facts about the machine and the command come from the earliest process. Those about GPUs may
 * come from any process. */
static void describe_run(cJSON *system, const struct inputs *inputs)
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
			if (process == first ? is_about_the_system(fact) : is_about_gpus(fact))
				add_fact(system, fact);
	}
}

static void describe_logs(cJSON *system, const struct inputs *inputs)
{
	cJSON *logs = json_add(section_of(system, "run"), "logs", cJSON_CreateArray());
	for (size_t i = 0; i < inputs->log_count; i++) {
		const struct process *log = inputs_log(inputs, i);
		cJSON *entry = json_append_object(logs);
		json_add(entry, "path", json_text(log->path));
		for (size_t j = 0; j < log->fact_count; j++)
			json_add(entry, log->facts[j].key, json_text(log->facts[j].value));
	}
}

static void describe_this_machine(cJSON *system)
{
	char host[256] = "";
	cJSON *run = section_of(system, "run");
	json_add(run, "time", time_json(time(NULL)));
	json_add(run, "host", json_text(gethostname(host, sizeof host - 1) == 0 ? host : NULL));
	json_add(run, "diagtrace", json_text(DIAGTRACE_VERSION));
	probe_machine(add_fact, system);
	probe_installed_runtimes(add_fact, system);
	probe_installed_cuda(add_fact, system);
}

cJSON *describe_system(const struct inputs *inputs, cJSON *hosts)
{
	cJSON *system = cJSON_CreateObject();
	section_of(system, "run");
	section_of(system, "hardware");
	section_of(system, "os");
	json_add(system, "libraries", libraries_json(inputs));
	section_of(system, "threading");
	json_add(system, "cuda", cJSON_CreateNull());
	json_add(system, "rocm", cJSON_CreateNull());
	section_of(system, "environment");
	if (hosts)
		json_add(system, "hosts", hosts);
	if (inputs->count > 0)
		describe_run(system, inputs);
	if (inputs->log_count > 0)
		describe_logs(system, inputs);
	else if (inputs->count == 0)
		describe_this_machine(system);
	return system;
}
