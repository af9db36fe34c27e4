#include "common/probe/library_probe.h"

#include "common/base/count.h"
#include "common/base/words.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct inquiry {
	function_finder *find;
	const void *library;
	const struct implementation *implementation;
	struct library_answers *answers;
};

void *library_find_any(function_finder *find, const void *library, uint32_t spellings)
{
	void *found = NULL;
	char name[WORD_SIZE];
	for (const char *list = catalog_text(spellings); !found && copy_next_word(&list, name);)
		found = find(library, name);
	return found;
}

bool library_is_of(function_finder *find, const void *library,
		   const struct implementation *implementation)
{
	return (library_find_any(find, library, implementation->version_as_string) ||
		library_find_any(find, library, implementation->version_as_text) ||
		library_find_any(find, library, implementation->version_by_reference)) &&
	       !library_find_any(find, library, implementation->unless_defines);
}

static void *function(const struct inquiry *inquiry, uint32_t spellings)
{
	return library_find_any(inquiry->find, inquiry->library, spellings);
}

static void read_version(const struct inquiry *inquiry, const char *text)
{
	const struct implementation *known = inquiry->implementation;
	struct library_answers *answers = inquiry->answers;
	const char *before = catalog_text(known->version_after);
	const char *number = strstr(text, before);
	number = number ? number + strlen(before) : "";
	snprintf(answers->version, sizeof answers->version, "%s%s%.*s",
		 catalog_text(known->version_name ? known->version_name : known->name),
		 *number ? " " : "", (int)strcspn(number, catalog_text(known->version_until)),
		 number);
	if (known->wide_if_version_has)
		answers->integer_bits =
			strstr(text, catalog_text(known->wide_if_version_has)) ? 64 : 32;
}

static void ask_version(const struct inquiry *inquiry)
{
	const struct implementation *known = inquiry->implementation;
	const char *(*as_string)(void) = function(inquiry, known->version_as_string);
	void (*as_text)(char *text, int size) = function(inquiry, known->version_as_text);
	void (*by_reference)(int64_t *, int64_t *, int64_t *) =
		function(inquiry, known->version_by_reference);
	char text[200] = "";
	if (as_text && !as_string) {
		as_text(text, sizeof text - 1);
	} else if (by_reference && !as_string) {
		/* A library with 32-bit integers leaves the high halves negative. */
		int64_t parts[] = {-1, -1, -1};
		by_reference(&parts[0], &parts[1], &parts[2]);
		snprintf(text, sizeof text, "%d.%d.%d", (int32_t)parts[0], (int32_t)parts[1],
			 (int32_t)parts[2]);
		inquiry->answers->integer_bits = parts[0] < 0 ? 32 : 64;
	}
	read_version(inquiry, as_string ? as_string() : text);
}

/* A library's integers may have either width, so only their low halves are read. */
static void ask_about_build(const struct inquiry *inquiry)
{
	int (*get_bits)(void) = function(inquiry, inquiry->implementation->integer_bits);
	int (*has_threads)(void) = function(inquiry, inquiry->implementation->has_threads);
	if (get_bits)
		inquiry->answers->integer_bits = get_bits();
	if (has_threads && !has_threads())
		inquiry->answers->threads = 1;
}

static void ask_kernel(const struct inquiry *inquiry)
{
	const struct implementation *known = inquiry->implementation;
	void *get_name = function(inquiry, known->kernel_name);
	int (*get_number)(void) = function(inquiry, known->kernel_number);
	if (!get_name || (known->kernel_number && !get_number))
		return;
	const char *name = get_number ? ((const char *(*)(int))get_name)(get_number())
				      : ((const char *(*)(void))get_name)();
	snprintf(inquiry->answers->kernel, sizeof inquiry->answers->kernel, "%s", name);
}

static void ask_threads(const struct inquiry *inquiry)
{
	struct library_answers *answers = inquiry->answers;
	answers->get_threads = function(inquiry, inquiry->implementation->threads);
	int threads = answers->get_threads ? answers->get_threads() : 0;
	if (threads > 0)
		answers->threads = threads;
}

void library_ask(function_finder *find, const void *library, enum library_state state,
		 struct library_answers *answers)
{
	*answers = (struct library_answers){0};
	FOR_EACH_IMPLEMENTATION(known) {
		if (state < known->version_once || !library_is_of(find, library, known))
			continue;
		const struct inquiry inquiry = {find, library, known, answers};
		answers->implementation = known;
		ask_version(&inquiry);
		ask_about_build(&inquiry);
		if (state >= known->kernel_once)
			ask_kernel(&inquiry);
		if (state >= known->threads_once && !answers->threads)
			ask_threads(&inquiry);
		return;
	}
}

/* A wheel's copy has a hash in its name, as in libgomp-a34b3233.so.1. */
enum runtime runtime_named(const char *soname)
{
	static const struct {
		char stem[12];
		enum runtime runtime;
	} files[] = {
		{"libgomp", RUNTIME_OPENMP},  {"libomp", RUNTIME_OPENMP},
		{"libiomp5", RUNTIME_OPENMP}, {"libnvomp", RUNTIME_OPENMP},
		{"libtbb", RUNTIME_TBB},      {"libsvml", RUNTIME_SVML},
	};
	size_t length = strcspn(soname, ".-");
	for (size_t i = 0; i < COUNT(files) && !strstr(soname, "-plugin-"); i++)
		if (strlen(files[i].stem) == length && strncmp(soname, files[i].stem, length) == 0)
			return files[i].runtime;
	return RUNTIME_COUNT;
}

const char *runtime_key(enum runtime runtime)
{
	static const char keys[RUNTIME_COUNT][16] = {"openmp_runtimes", "tbb_libraries",
						     "svml_libraries"};
	return keys[runtime];
}
