#include "sysinfo/implementation.h"

#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/prefix.h"
#include "common/probe/library_probe.h"
#include "sysinfo/library_facts.h"

#include <regex.h>
#include <stdlib.h>

static const struct implementation implementations[] = {
	{IMPLEMENTATION_OPENBLAS, "OPENBLAS_NUM_THREADS",
	 "openblas[^/]*/(lib(64)?/)?lib(blas|lapack)|/lib[^/]*openblas"},
	{IMPLEMENTATION_MKL, "MKL_NUM_THREADS", "/libmkl"},
	{IMPLEMENTATION_BLIS, "BLIS_NUM_THREADS", "blis[^/]*/(lib(64)?/)?libblas|/libblis"},
	{IMPLEMENTATION_REFERENCE, NULL,
	 "/(blas|lapack)(64)?/lib(blas|lapack)(64)?\\.so|"
	 "/lib(blas|lapack)(64)?\\.so\\.3\\.|"
	 "/lib(ref|R)(blas|lapack)\\.so"},
};

static const struct implementation *named_by(const struct fact *fact_or_null)
{
	for (size_t i = 0; fact_or_null && i < COUNT(implementations); i++)
		if (has_prefix(fact_or_null->value, implementations[i].name))
			return &implementations[i];
	return NULL;
}

/* Anchored, so that the time is linear in the path's length. */
static bool path_matches(const char *path, size_t index)
{
	static regex_t patterns[COUNT(implementations)];
	static bool is_compiled[COUNT(implementations)];

	if (!is_compiled[index]) {
		char *text = format_text("^.*(%s)[^/]*$", implementations[index].paths);
		checked(regcomp(&patterns[index], text, REG_EXTENDED | REG_NOSUB) ? NULL : text);
		free(text);
		is_compiled[index] = true;
	}
	return regexec(&patterns[index], path, 0, NULL, 0) == 0;
}

/* Each of the optimised libraries gives a version of its own. So one that gave only LAPACK's is
 * none of them, and its path can tell only whether it is the reference. */
const struct implementation *implementation_of(const struct process *process,
					       const struct object_file *library)
{
	const struct fact *version = library_fact(process, LIBRARY_VERSIONS, library);
	const struct fact *contents = library_fact(process, LIBRARY_IMPLEMENTATIONS, library);
	if (named_by(version))
		return named_by(version);
	if (contents)
		return named_by(contents);
	for (size_t i = 0; i < COUNT(implementations); i++)
		if ((!version || is_reference(&implementations[i])) &&
		    path_matches(library->path, i))
			return &implementations[i];
	return NULL;
}
