/* The comment that opens an emitted program: its line, how to build it, and the system. */
#include "bench/emit/parts.h"
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/memstream.h"
#include "common/base/safe_text.h"
#include "common/probe/system_probe.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Some libraries use others without naming them, as MKL's layers do. */
#define LOOSE_LINKING "-Wl,--no-as-needed,--allow-shlib-undefined -lm"

struct paths {
	const char **items;
	size_t count;
};

/* A backslash, or its trigraph, would join the next line to the comment. */
void end_comment(FILE *out, struct memstream *line)
{
	char *text = memstream_close(line);
	size_t length = strlen(text);
	while (length > 0 && text[length - 1] == ' ')
		length--;
	bool continues = length > 0 && strchr("\\/", text[length - 1]);
	fprintf(out, "// %.*s%s\n", (int)length, text, continues ? " ." : "");
	free(text);
}

FILE *start_comment(struct memstream *line, const char *label)
{
	fprintf(memstream_open(line), "%-9s", label);
	return line->stream;
}

static void add_path(struct paths *paths, const char *path)
{
	const char *kept = real_path(path);
	for (size_t i = 0; i < paths->count; i++)
		if (paths->items[i] == kept)
			return;
	APPEND(paths->items, paths->count, kept);
}

/* In the order of loading, since each also serves the calls that later ones make. */
static struct paths libraries_of(const struct emitter *emitter)
{
	struct paths paths = {0};
	size_t count;
	void *const *handles = loaded_libraries(&count);
	for (size_t i = 0; i < count; i++) {
		const struct link_map *map;
		if (dlinfo(handles[i], RTLD_DI_LINKMAP, &map) == 0)
			add_path(&paths, map->l_name);
	}
	for (size_t i = 0; i <= emitter->replay->earlier_count; i++)
		add_path(&paths, nth_call(emitter->replay, i)->entry.path);
	return paths;
}

void print_opening(FILE *out, const struct call_draft *draft, const struct job_options *options)
{
	const struct routine *routine = draft->function->routine;
	struct memstream line;
	uint64_t missing = 0;
	fprintf(out, "// One call to %s, written by " OWN_CLIENT " " DIAGTRACE_VERSION ".\n//\n",
		routine->name);
	print_own_command(start_comment(&line, "Line"),
			  &(struct bench_command){.routine = routine,
						  .inputs = draft->inputs,
						  .library = options->library},
			  &missing);
	if (options->data) {
		fputs(" --data ", line.stream);
		print_shell_word(line.stream, options->data);
	} else {
		fprintf(line.stream, " --seed %" PRId64, options->seed);
	}
	if (options->threads && !routine->is_gpu)
		fprintf(line.stream, " --threads %" PRId64, options->threads);
	end_comment(out, &line);
}

static const char *folder_of(const char *path)
{
	const char *slash = strrchr(path, '/');
	return emit_text("%.*s", slash ? (int)(slash - path) : 0, path);
}

/* As OpenBLAS's folder has a liblapack.so.3 beside the libblas.so.3 that was asked for. */
static bool hides_another(const char *folder, struct paths libraries)
{
	for (size_t i = 0; i < libraries.count; i++) {
		const char *own_folder = folder_of(libraries.items[i]);
		const char *name = libraries.items[i] + strlen(own_folder);
		const char *version = strstr(name, ".so.");
		size_t length = version ? (size_t)(version + 4 - name) + strcspn(version + 4, ".")
					: strlen(name);
		if (own_folder != folder &&
		    access(emit_text("%s%.*s", folder, (int)length, name), F_OK) == 0)
			return true;
	}
	return false;
}

static void print_run_paths(FILE *out, struct paths libraries)
{
	struct paths folders = {0};
	for (int hiding = 0; hiding < 2; hiding++)
		for (size_t i = 0; i < libraries.count; i++)
			if (hides_another(folder_of(libraries.items[i]), libraries) == hiding)
				add_path(&folders, folder_of(libraries.items[i]));
	for (size_t i = 0; i < folders.count; i++) {
		fputs(strchr(folders.items[i], ',') ? " -Xlinker -rpath -Xlinker " : " -Wl,-rpath,",
		      out);
		print_shell_word(out, folders.items[i]);
	}
	free(folders.items);
}

static void print_build_command(FILE *out, const struct emitter *emitter, struct paths libraries)
{
	const char *name = emitter->replay->call->draft.function->routine->name;
	struct memstream line;
	fprintf(start_comment(&line, "Build"), "cc -Wall -Werror -o %s %s.c%s", name, name,
		libraries.count > 1 ? " " LOOSE_LINKING : "");
	for (size_t i = 0; i < libraries.count; i++) {
		fputc(' ', line.stream);
		print_shell_word(line.stream, libraries.items[i]);
	}
	print_run_paths(line.stream, libraries);
	end_comment(out, &line);
}

/* The worker has put --threads into the environment. */
static void print_run_command(FILE *out, const struct emitter *emitter)
{
	static const char *const variables[] = {"OMP_NUM_THREADS",     "OPENBLAS_NUM_THREADS",
						"MKL_NUM_THREADS",     "BLIS_NUM_THREADS",
						"OPENBLAS_CORETYPE",   "MKL_INTERFACE_LAYER",
						"MKL_THREADING_LAYER", "MKL_CBWR"};
	struct memstream line;
	start_comment(&line, "Run");
	for (size_t i = 0; i < COUNT(variables); i++) {
		const char *value = getenv(variables[i]);
		if (!value)
			continue;
		fprintf(line.stream, "%s=", variables[i]);
		print_shell_word(line.stream, value);
		fputc(' ', line.stream);
	}
	fprintf(line.stream, "./%s", emitter->replay->call->draft.function->routine->name);
	if (emitter->helpers >> HELPER_READ & 1) {
		fputc(' ', line.stream);
		print_shell_word(line.stream, emitter->options->data);
	}
	end_comment(out, &line);
}

struct wanted_fact {
	const char *section;
	const char *key;
	char text[128];
};

static void keep_if_wanted(void *context, const struct fact *fact)
{
	for (struct wanted_fact *wanted = context; wanted->key; wanted++)
		if (fact->kind != FACT_FAILURE && strcmp(fact->section, wanted->section) == 0 &&
		    strcmp(fact->key, wanted->key) == 0)
			snprintf(wanted->text, sizeof wanted->text, "%.*s", (int)fact->length,
				 fact->value);
}

static void print_fact(FILE *out, const char *before, const struct wanted_fact *fact)
{
	fputs(before, out);
	print_plain(out, *fact->text ? fact->text : "unknown");
}

/* Nothing that names the user or the host, since the file is for sending away. */
void print_system_comment(FILE *out)
{
	enum {
		CPU,
		USABLE_CORES,
		ONLINE_CORES,
		DISTRIBUTION,
		KERNEL,
		GLIBC,
		FACT_COUNT
	};
	struct wanted_fact facts[FACT_COUNT + 1] = {
		[CPU] = {.section = "hardware", .key = "cpu"},
		[USABLE_CORES] = {.section = "hardware", .key = "usable_cores"},
		[ONLINE_CORES] = {.section = "hardware", .key = "online_cores"},
		[DISTRIBUTION] = {.section = "os", .key = "distribution"},
		[KERNEL] = {.section = "os", .key = "kernel"},
		[GLIBC] = {.section = "os", .key = "glibc"},
	};
	probe_machine(keep_if_wanted, facts);

	struct memstream line;
	print_fact(start_comment(&line, "Machine"), "", &facts[CPU]);
	print_fact(line.stream, ", ", &facts[USABLE_CORES]);
	print_fact(line.stream, " of ", &facts[ONLINE_CORES]);
	fputs(" cores usable", line.stream);
	end_comment(out, &line);
	print_fact(start_comment(&line, "System"), "", &facts[DISTRIBUTION]);
	print_fact(line.stream, ", Linux ", &facts[KERNEL]);
	print_fact(line.stream, ", glibc ", &facts[GLIBC]);
	end_comment(out, &line);
}

static void print_library(FILE *out, const char *path)
{
	static const char *const getters[] = {
		"openblas_get_config", "openblas_get_config64_", "scipy_openblas_get_config",
		"scipy_openblas_get_config64_", "bli_info_get_version_str"};
	struct memstream line;
	void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
	print_plain(start_comment(&line, "Library"), path);
	for (size_t i = 0; handle && i < COUNT(getters); i++) {
		const char *(*getter)(void) = (const char *(*)(void))dlsym(handle, getters[i]);
		if (!getter)
			continue;
		fputs(", with ", line.stream);
		print_plain(line.stream, getter());
		break;
	}
	end_comment(out, &line);
}

void print_heading(FILE *out, const struct emitter *emitter)
{
	struct paths libraries = libraries_of(emitter);
	print_opening(out, &emitter->replay->call->draft, emitter->options);
	print_build_command(out, emitter, libraries);
	print_run_command(out, emitter);
	fputs("//\n", out);
	print_system_comment(out);
	for (size_t i = 0; i < libraries.count; i++)
		print_library(out, libraries.items[i]);
	free(libraries.items);
}
