#include "bench/emit/host/heading.h"

#include "bench/base/library.h"
#include "bench/emit/heading.h"
#include "bench/emit/syntax.h"
#include "common/base/allocate.h"
#include "common/base/safe_text.h"
#include "common/base/words.h"
#include "common/probe/library_probe.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Some libraries, such as MKL's layers, use others without listing them as dependencies. */
#define LOOSE_LINKING "-Wl,--no-as-needed,--allow-shlib-undefined -lm"

struct paths {
	const char **items;
	size_t count;
};

static void add_path(struct paths *paths, const char *path)
{
	const char *kept = real_path(path);
	for (size_t i = 0; i < paths->count; i++)
		if (paths->items[i] == kept)
			return;
	APPEND(paths->items, paths->count, kept);
}

/* Libraries are linked in the order of loading, which decides what a later one binds to. */
static struct paths loaded_paths(void)
{
	struct paths paths = {0};
	size_t count;
	void *const *handles = loaded_libraries(&count);
	for (size_t i = 0; i < count; i++) {
		const struct link_map *map;
		if (dlinfo(handles[i], RTLD_DI_LINKMAP, &map) == 0)
			add_path(&paths, map->l_name);
	}
	return paths;
}

static const char *folder_of(const char *path)
{
	const char *slash = strrchr(path, '/');
	return emit_text("%.*s", slash ? (int)(slash - path) : 0, path);
}

/* Whether the folder has a file with the soname of a library that must come from elsewhere. For
 * example, OpenBLAS's folder has a liblapack.so.3 beside its libblas.so.3. Such a folder goes last
 * in the run path. */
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

static void print_build_command(FILE *out, const char *name, struct paths libraries)
{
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

static void print_variables(FILE *out, const char *names)
{
	for (char name[WORD_SIZE]; copy_next_word(&names, name);) {
		const char *value = getenv(name);
		if (!value)
			continue;
		fprintf(out, "%s=", name);
		print_shell_word(out, value);
		fputc(' ', out);
	}
}

/* job_load_libraries has already put --threads into the environment. */
static void print_run_command(FILE *out, const struct emitter *emitter, const char *name)
{
	struct memstream line;
	start_comment(&line, "Run");
	print_variables(line.stream, "OMP_NUM_THREADS");
	FOR_EACH_IMPLEMENTATION(known)
		print_variables(line.stream, catalog_text(known->thread_variable));
	FOR_EACH_IMPLEMENTATION(known)
		print_variables(line.stream, catalog_text(known->setting_variables));
	fprintf(line.stream, "./%s", name);
	if (uses_helper(emitter, HELPER_READ_ARRAY)) {
		fputc(' ', line.stream);
		print_shell_word(line.stream, emitter->options->data);
	}
	end_comment(out, &line);
}

static void print_library(FILE *out, const char *path)
{
	struct memstream line;
	void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
	print_plain(start_comment(&line, "Library"), path);
	FOR_EACH_IMPLEMENTATION(known) {
		const char *(*getter)(void) =
			handle ? library_find_any(library_symbol, handle, known->version_as_string)
			       : NULL;
		if (!getter)
			continue;
		fputs(", with ", line.stream);
		print_plain(line.stream, getter());
		break;
	}
	end_comment(out, &line);
}

static void print_for(FILE *out, const struct emitter *emitter, const struct call_draft *draft,
		      struct paths libraries)
{
	print_opening(out, draft, emitter->options);
	print_build_command(out, draft->function->routine->name, libraries);
	print_run_command(out, emitter, draft->function->routine->name);
	fputs("//\n", out);
	print_system_comment(out);
	for (size_t i = 0; i < libraries.count; i++)
		print_library(out, libraries.items[i]);
	free(libraries.items);
}

void print_heading(FILE *out, const struct emitter *emitter, const struct replay *replay)
{
	struct paths libraries = loaded_paths();
	for (size_t i = 0; i <= replay->earlier_count; i++)
		add_path(&libraries, nth_call(replay, i)->entry.path);
	print_for(out, emitter, &replay->call->draft, libraries);
}

void print_heading_for_library(FILE *out, const struct emitter *emitter,
			       const struct call_draft *draft, const char *path)
{
	struct paths libraries = loaded_paths();
	add_path(&libraries, path);
	print_for(out, emitter, draft, libraries);
}
