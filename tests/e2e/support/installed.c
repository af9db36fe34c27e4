#include "installed.h"

#include <stdlib.h>
#include <string.h>

static const char *folder_of(const char *path)
{
	return formatted("%.*s", (int)(strrchr(path, '/') - path), path);
}

static struct backend make_backend(const char *blas, const char *lapack)
{
	const char *folders = formatted("%s:%s", folder_of(blas), folder_of(lapack));

	/* R's launcher puts its own variable first, and by default it names the system's choice. */
	const char *const *env =
		EXTENDED(LIST("OPENBLAS_NUM_THREADS=1"), formatted("LD_LIBRARY_PATH=%s", folders),
			 formatted("R_LD_LIBRARY_PATH=%s", folders));

	return (struct backend){.env = env,
				.blas = blas + strlen(SYSTEM_LIBDIR "/"),
				.lapack = lapack + strlen(SYSTEM_LIBDIR "/")};
}

struct backend reference_backend(void)
{
	return make_backend(NETLIB_BLAS, NETLIB_LAPACK);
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
	return make_backend(BLIS_FILE, NETLIB_LAPACK);
}

const char *require_cached(const char *name, const char *tier)
{
	const char *cache = getenv("XDG_CACHE_HOME");
	const char *home = getenv("HOME");
	const char *path = cache && *cache
				   ? formatted("%s/diagtrace/%s", cache, name)
				   : formatted("%s/.cache/diagtrace/%s", home ? home : "", name);

	leave_out_of_quick_tier();
	if (!file_exists(path))
		skip_test("%s is missing; run scripts/setup %s", path, tier);
	return path;
}

const char *script_path(const char *area, const char *name)
{
	return source_path(formatted("tests/e2e/%s/programs/%s", area, name));
}

const char *debian_python(void)
{
	require_system_file("/usr/lib/python3/dist-packages/scipy", "python3-scipy");
	return "/usr/bin/python3";
}
