#include "common/probe/packages.h"

#include "common/base/prefix.h"
#include "common/base/words.h"
#include "common/catalog/lists.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

static char python_folder[NAME_MAX + 1];

/* opendir would allocate. */
static bool visit_folder(int folder, void (*visit)(char *name))
{
	static _Alignas(struct dirent64) char entries[16384];

	if (folder < 0)
		return false;
	for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
		for (long at = 0; at < size;) {
			struct dirent64 *entry = (struct dirent64 *)(entries + at);
			at += entry->d_reclen;
			visit(entry->d_name);
		}
	}
	close(folder);
	return true;
}

static bool cut_suffix(char *name, const char *suffix)
{
	size_t length = strlen(name);
	if (length <= strlen(suffix) || strcmp(name + length - strlen(suffix), suffix) != 0)
		return false;
	name[length - strlen(suffix)] = '\0';
	return true;
}

static const char *cut_last_part(char *name)
{
	char *dash = strrchr(name, '-');
	if (dash)
		*dash++ = '\0';
	return dash;
}

static bool is_numerical(const char *name)
{
	char plain[64] = "";
	for (size_t i = 0; name[i] && i < sizeof plain - 1; i++)
		plain[i] = (char)(name[i] == '-' ? '_' : tolower((unsigned char)name[i]));
	return matches_any_glob(catalog_packages, plain);
}

/* NAME-VERSION.dist-info */
static void visit_wheel(char *name)
{
	const char *version = cut_suffix(name, ".dist-info") ? cut_last_part(name) : NULL;
	if (version && is_numerical(name))
		parts_add("%s %s", name, version);
}

/* NAME-VERSION-BUILD.json, where the build tells which BLAS it is for. */
static void visit_conda_record(char *name)
{
	const char *build = cut_suffix(name, ".json") ? cut_last_part(name) : NULL;
	const char *version = build ? cut_last_part(name) : NULL;
	if (version && is_numerical(name))
		parts_add("%s %s %s", name, version, build);
}

/* conda adds a link python3.1 beside python3.12. */
static void visit_library_folder(char *name)
{
	if ((has_prefix(name, "python") || has_prefix(name, "pypy")) &&
	    strlen(name) > strlen(python_folder))
		snprintf(python_folder, sizeof python_folder, "%s", name);
}

static bool has_entry(const struct probe *probe, const char *prefix, const char *name)
{
	int file = probe_open(probe, "%s/%s", prefix, name);
	if (file >= 0)
		close(file);
	return file >= 0;
}

/* A program in an environment's bin/ uses that environment, whichever has been activated. */
static const char *environment_holding(const struct probe *probe, const char *program)
{
	static char prefix[PATH_MAX];

	const char *name = program ? strrchr(program, '/') : NULL;
	if (!name || name - program < 3 || strncmp(name - 3, "bin", 3) != 0)
		return NULL;
	int length = (int)(name - program) - (int)strlen("/bin");
	snprintf(prefix, sizeof prefix, "%.*s", length < 0 ? 1 : length,
		 length < 0 ? "." : program);
	return has_entry(probe, prefix, "pyvenv.cfg") || has_entry(probe, prefix, "conda-meta")
		       ? prefix
		       : NULL;
}

void probe_packages(const struct probe *probe)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	const char *prefix = environment_holding(probe, (const char *)getauxval(AT_EXECFN));
	prefix = prefix ? prefix : environment_holding(probe, program_invocation_name);
	prefix = prefix ? prefix : probe_variable("VIRTUAL_ENV");
	prefix = prefix ? prefix : probe_variable("CONDA_PREFIX");
	if (!prefix)
		return;
	bool is_conda =
		visit_folder(probe_open(probe, "%s/conda-meta", prefix), visit_conda_record);
	fact_text(probe, is_conda ? "conda_prefix" : "virtual_env", prefix);
	if (is_conda)
		fact_parts(probe, "conda_packages", FACT_LIST);

	python_folder[0] = '\0';
	if (visit_folder(probe_open(probe, "%s/lib", prefix), visit_library_folder) &&
	    visit_folder(probe_open(probe, "%s/lib/%s/site-packages", prefix, python_folder),
			 visit_wheel))
		fact_parts(probe, "python_packages", FACT_LIST);
	else if (!is_conda)
		fact_unreadable(probe, "python_packages");
}
