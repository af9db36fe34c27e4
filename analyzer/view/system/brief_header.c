#include "view/system/brief_header.h"

#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"
#include "model/balance.h"
#include "view/fitted_text.h"
#include "view/places.h"
#include "view/system/header.h"
#include "view/system/hosts.h"
#include "view/system/hosts_text.h"
#include "view/system/system.h"
#include "view/system/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LONGEST_COMMAND 80
#define LONGEST_NAME 48
#define MOST_LIBRARIES 3

static void print_item(FILE *out, const cJSON *item)
{
	char *text = system_item_text(item);
	print_shortened(out, text, LONGEST_NAME);
	free(text);
}

/* The program loses its folder. A kernel's command line means nothing to a notebook's user. */
static void print_command(FILE *out, const cJSON *run, bool is_span)
{
	char *text = system_item_text(json_member(run, "command"));
	const char *slash = *text == '\'' ? NULL : memrchr(text, '/', strcspn(text, " "));
	const char *command = slash ? slash + 1 : text;
	fputs(is_span ? "Part of " : "", out);
	print_shortened(out, is_span && strstr(text, " -m ipykernel") ? "a notebook" : command,
			LONGEST_COMMAND);
	free(text);
}

/* Leaves out the trademark signs, and a clock rate or a code name at the end. Prints nothing, and
 * gives false, for a name that is unknown or that differs between the hosts. */
static bool print_name(FILE *out, const char *before, const char *name)
{
	static const char *const noise[] = {"(R)", "(TM)", " CPU", " Processor", " GNU/Linux"};
	if (!name || *name == '(')
		return false;
	char *text = format_text("%s", name);
	for (size_t i = 0; i < COUNT(noise); i++)
		for (char *at; (at = strstr(text, noise[i]));)
			memmove(at, at + strlen(noise[i]), strlen(at) - strlen(noise[i]) + 1);
	size_t length = strcspn(text, "@(");
	while (length > 0 && text[length - 1] == ' ')
		length--;
	text[length] = '\0';
	fputs(before, out);
	print_shortened(out, text, LONGEST_NAME);
	free(text);
	return true;
}

static void print_machine(FILE *out, const cJSON *system)
{
	const cJSON *hardware = json_member(system, "hardware");
	const cJSON *cores = json_member(hardware, "usable_cores");
	const cJSON *online = json_member(hardware, "online_cores");
	const cJSON *quota = json_member(hardware, "cpu_quota_millicores");
	if (hosts_of(system)) {
		fprintf(out, " on %d hosts", host_count(system));
	} else if (cJSON_IsRaw(cores) && cJSON_IsRaw(online)) {
		fprintf(out, " on %s", cores->valuestring);
		if (strcmp(cores->valuestring, online->valuestring) != 0)
			fprintf(out, " of %s", online->valuestring);
		fprintf(out, " core%s", strcmp(online->valuestring, "1") == 0 ? "" : "s");
	}
	if (cJSON_IsRaw(quota))
		fprintf(out, ", CPU quota %g", strtod(quota->valuestring, NULL) / 1000);
	bool has_cpu = print_name(out, " (", json_member_text(hardware, "cpu"));
	const char *distribution = json_member_text(json_member(system, "os"), "distribution");
	if (print_name(out, has_cpu ? ", " : " (", distribution) || has_cpu)
		fputc(')', out);
}

/* As in OpenBLAS 0.3.31 from numpy on 2 threads. The caller frees it. */
static char *library_text(const cJSON *library)
{
	const char *path = json_member_text(library, "path");
	const char *version = json_member_text(library, "version");
	const cJSON *threads = json_member(library, "threads");
	const char *package;
	int length = python_package_of(path ? path : "", &package);
	struct memstream text;
	FILE *out = memstream_open(&text);
	/* NVIDIA's libraries give a bare number. */
	if (version && path && *version >= '0' && *version <= '9') {
		char *stem =
			format_text("%.*s ", (int)strcspn(basename(path), "."), basename(path));
		print_shortened(out, stem, LONGEST_NAME);
		free(stem);
	}
	print_shortened(out, version ? version : path ? basename(path) : "?", LONGEST_NAME);
	if (length > 0) {
		char *name = format_text(" from %.*s", length, package);
		print_shortened(out, name, LONGEST_NAME);
		free(name);
	}
	if (cJSON_IsRaw(threads))
		fprintf(out, " on %s thread%s", threads->valuestring,
			strcmp(threads->valuestring, "1") == 0 ? "" : "s");
	const cJSON *bits = json_member(library, "integer_bits");
	if (cJSON_IsRaw(bits))
		fprintf(out, ", %s-bit integers", bits->valuestring);
	return memstream_close(&text);
}

/* Where no library gives a count of its threads, the variables are the next best. */
static void print_thread_counts(FILE *out, const cJSON *system, const char *library)
{
	const cJSON *variable;
	cJSON_ArrayForEach(variable, json_member(system, "threading")) {
		const char *suffix = strstr(variable->string, "_NUM_THREADS");
		if (!cJSON_IsString(variable) || !suffix)
			continue;
		if (strcmp(variable->string, "OMP_NUM_THREADS") != 0 &&
		    strncasecmp(library, variable->string, (size_t)(suffix - variable->string)) !=
			    0)
			continue;
		fputs("; ", out);
		print_shortened(out, variable->string, LONGEST_NAME);
		fputc('=', out);
		print_item(out, variable);
	}
}

/* The libraries that say most about themselves come first, which are those of BLAS and LAPACK. */
enum library_detail {
	WITH_THREADS,
	WITH_VERSION,
	FILE_NAME_ONLY
};

static enum library_detail detail_of(const cJSON *library)
{
	if (cJSON_IsRaw(json_member(library, "threads")))
		return WITH_THREADS;
	return json_member_text(library, "version") ? WITH_VERSION : FILE_NAME_ONLY;
}

/* Of MKL's files, only one may give the count of threads. */
static bool is_told_by_another(const cJSON *library, const cJSON *libraries)
{
	if (detail_of(library) != WITH_VERSION)
		return false;
	const cJSON *other;
	cJSON_ArrayForEach(other, libraries) {
		if (detail_of(other) == WITH_THREADS &&
		    cJSON_Compare(json_member(library, "version"), json_member(other, "version"),
				  true) &&
		    cJSON_Compare(json_member(library, "integer_bits"),
				  json_member(other, "integer_bits"), true))
			return true;
	}
	return false;
}

/* One installation of a library is often several files, which read the same here. A bare file name
 * is not worth a second line. */
static void print_libraries(FILE *out, const cJSON *system)
{
	const cJSON *libraries = json_member(system, "libraries");
	char *texts[MOST_LIBRARIES];
	size_t count = 0;
	size_t others = 0;
	size_t columns = strlen("99 more");
	bool has_threads = false;
	for (enum library_detail detail = WITH_THREADS; detail <= FILE_NAME_ONLY; detail++) {
		const cJSON *library;
		cJSON_ArrayForEach(library, libraries) {
			if (detail_of(library) != detail || is_told_by_another(library, libraries))
				continue;
			char *text = library_text(library);
			bool is_new = true;
			has_threads |= detail == WITH_THREADS;
			for (size_t i = 0; i < count; i++)
				is_new &= strcmp(texts[i], text) != 0;
			size_t width = strlen(text) + strlen("; ");
			bool fits = count == 0 || detail != FILE_NAME_ONLY ||
				    columns + width <= REPORT_COLUMNS;
			if (is_new && fits && count < MOST_LIBRARIES) {
				fprintf(out, "%s%s", count ? "; " : "", text);
				texts[count++] = text;
				columns += width;
				continue;
			}
			others += is_new;
			free(text);
		}
	}
	if (others > 0)
		fprintf(out, "; %zu more", others);
	if (count > 0 && !has_threads)
		print_thread_counts(out, system, texts[0]);
	const cJSON *devices = json_member(json_member(system, "cuda"), "devices");
	int device_count = cJSON_GetArraySize(devices);
	if (device_count > 0) {
		fprintf(out, "%s%d GPU%s: ", count ? "; " : "", device_count,
			plural((uint64_t)device_count));
		print_item(out, json_member(devices->child, "name"));
	}
	if (count > 0 || device_count > 0)
		fputc('\n', out);
	while (count > 0)
		free(texts[--count]);
}

void print_brief_header(const struct view *view, const struct inputs *inputs, uint64_t wall_ns,
			bool lists_hosts)
{
	FILE *out = view->out;
	cJSON *system = system_json(inputs);
	blank_what_varies(system);
	print_missing_calls(view, inputs);
	fputs(view->style.heading, out);
	print_command(out, json_member(system, "run"),
		      inputs->count > 0 && inputs_process(inputs, 0)->is_span);
	fprintf(out, "%s: %s", view->style.reset, duration_text(wall_ns).text);
	/* Even with no launcher, a process takes some milliseconds to start and to die. */
	const uint64_t least_launch_ns = 50000000;
	if (longest_host_wall_ns(inputs) + MAX(wall_ns / 10, least_launch_ns) < wall_ns)
		fputs(" with its launcher,", out);
	print_machine(out, system);
	if (inputs->count > 1)
		fprintf(out, ", %zu processes", inputs->count);
	print_endings(out, inputs);
	fputc('\n', out);
	print_libraries(out, system);
	bool hosts_differ = cJSON_GetArraySize(hosts_of(system)) > 1;
	if (hosts_differ && lists_hosts) {
		fprintf(out, "%sHosts%s    ", view->style.heading, view->style.reset);
		print_hosts(out, hosts_of(system), "         ", true);
	} else if (hosts_differ) {
		fputs("The hosts differ; `diag-analyze sysinfo` shows how.\n", out);
	}
	print_summarised(view, inputs);
	print_filters(view, system);
	cJSON_Delete(system);
}
