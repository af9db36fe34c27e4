#include "real_support.h"

#include <stdlib.h>
#include <string.h>

static const char *folder_of(const char *path)
{
	return formatted("%.*s", (int)(strrchr(path, '/') - path), path);
}

static struct backend make_backend(const char *blas, const char *lapack)
{
	static const char *env[4] = {"OPENBLAS_NUM_THREADS=1"};
	const char *folders = formatted("%s:%s", folder_of(blas), folder_of(lapack));

	env[1] = formatted("LD_LIBRARY_PATH=%s", folders);
	/* R's launcher puts this first, and by default it names the system's choice. */
	env[2] = formatted("R_LD_LIBRARY_PATH=%s", folders);
	return (struct backend){.env = env,
				.blas = blas + strlen(SYSTEM_LIBDIR "/"),
				.lapack = lapack + strlen(SYSTEM_LIBDIR "/")};
}

static const char *reference_lapack(void)
{
	return require_system_file("lapack/liblapack.so.3", "liblapack3");
}

struct backend reference_backend(void)
{
	return make_backend(require_system_file("blas/libblas.so.3", "libblas3"),
			    reference_lapack());
}

struct backend openblas_backend(void)
{
	const char *package = "libopenblas0-pthread";
	struct backend backend =
		make_backend(require_system_file("openblas-pthread/libblas.so.3", package),
			     require_system_file("openblas-pthread/liblapack.so.3", package));

	/* Three files there define these names, and the program's link order picks among them. */
	backend.blas = backend.lapack = "openblas-pthread/lib";
	return backend;
}

struct backend blis_backend(void)
{
	return make_backend(require_system_file("blis-serial/libblas.so.3", "libblis4-serial"),
			    reference_lapack());
}

const char *require_cached(const char *name, const char *tier)
{
	const char *cache = getenv("XDG_CACHE_HOME");
	const char *home = getenv("HOME");
	const char *path = cache && *cache
				   ? formatted("%s/diagtrace/%s", cache, name)
				   : formatted("%s/.cache/diagtrace/%s", home ? home : "", name);

	if (!file_exists(path))
		skip_test("%s is missing; run scripts/setup %s", path, tier);
	return path;
}

const char *script_path(const char *name)
{
	return source_path(formatted("tests/programs/%s", name));
}

cJSON *read_own_calls(const char *input)
{
	return parse_json_lines(run_analyzer_for_json(LIST("calls", "--levels", "1", input)));
}

void assert_count(const cJSON *calls, const char *pattern, size_t expected)
{
	size_t count = count_calls(calls, pattern);

	cr_assert(count == expected, "%zu calls are \"%s\", not %zu", count, pattern, expected);
}
