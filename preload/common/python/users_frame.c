#include "common/python/users_frame.h"

#include "common/base/count.h"
#include "common/base/prefix.h"

typedef char file_prefix[24];

static bool has_any_prefix(const char *file, const file_prefix *prefixes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (has_prefix(file, prefixes[i]))
			return true;
	return false;
}

/* As in lib/python3.12/, lib/python3.14t/ and Debian's lib/python3/. */
static bool is_under_standard_library(const char *file, const char *folder)
{
	for (const char *at = file; (at = strstr(at, folder));) {
		at += strlen(folder);
		if (at[strspn(at, ".0123456789t")] == '/')
			return true;
	}
	return false;
}

/* It may be used from a checkout, or from the folder of pip install --target. */
static bool is_our_package(const char *file)
{
	const char *module = strstr(file, "/diagtrace/_");
	return module && !strchr(module + strlen("/diagtrace/"), '/');
}

static bool is_installed(const char *file)
{
	return has_prefix(file, "<frozen ") || strstr(file, "/site-packages/") ||
	       strstr(file, "/dist-packages/") || is_under_standard_library(file, "/lib/python3") ||
	       is_under_standard_library(file, "/lib64/python3") || is_our_package(file);
}

/* Beneath multiprocessing's three is a `python -c` that the user did not write. */
static bool is_root(const struct python_position *position)
{
	static const struct {
		char file[40];
		char function[24];
	} roots[] = {
		{"/threading.py", "_bootstrap"},
		{"/threading.py", "Thread._bootstrap"},
		{"runpy", "_run_module_as_main"},
		{"/multiprocessing/spawn.py", "spawn_main"},
		{"/multiprocessing/forkserver.py", "main"},
		{"/multiprocessing/resource_tracker.py", "main"},
	};
	for (size_t i = 0; i < COUNT(roots); i++)
		if (strcmp(position->function, roots[i].function) == 0 &&
		    strstr(position->file, roots[i].file))
			return true;
	return false;
}

static enum python_role role_without_file(const struct python_position *position)
{
	/* A library runs these, but the user typed them, at a prompt or in a cell. */
	static const file_prefix typed[] = {"<stdin",	 "<python-input-", "<ipython-input-",
					    "<console>", "<input>",	   "<pyshell#",
					    "<doctest "};
	/* The user calls these, but they were written by NumPy before 1.25, the decorator package,
	 * torch.fx, SymPy or attrs. */
	static const file_prefix generated[] = {"<__array_function__", "<decorator-gen-",
						"<eval_with_key>", "<lambdifygenerated-",
						"<attrs generated "};
	if (has_any_prefix(position->file, typed, COUNT(typed)))
		return PYTHON_USER;
	/* This is a cell under %%time. Its first line is left to the cell that runs it, since every
	 * %time statement in a notebook has that same name and number. */
	if (strcmp(position->file, "<timed exec>") == 0 && position->line > 1)
		return PYTHON_USER;
	/* The methods of a dataclass are in "<string>", as __init__ or within __create_fn__. */
	if (has_any_prefix(position->file, generated, COUNT(generated)) ||
	    has_prefix(position->function, "__"))
		return PYTHON_LIBRARY;
	return strcmp(position->function, "<module>") == 0 ? PYTHON_STRING_TOP_LEVEL
							   : PYTHON_STRING_FUNCTION;
}

enum python_role python_role_of(const struct python_position *position)
{
	if (has_prefix(position->file, "<frozen importlib"))
		return PYTHON_IMPORTER;
	if (is_installed(position->file))
		return is_root(position) ? PYTHON_ROOT : PYTHON_LIBRARY;
	return *position->file == '<' ? role_without_file(position) : PYTHON_USER;
}
