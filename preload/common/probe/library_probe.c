#include "common/probe/library_probe.h"

#include "common/base/count.h"
#include "common/base/prefix.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct inquiry {
	function_finder *find;
	const void *library;
	enum library_state state;
	struct library_answers *answers;
};

static void *function(const struct inquiry *inquiry, const char *name)
{
	return inquiry->find(inquiry->library, name);
}

static void *spelled(const struct inquiry *inquiry, const char *prefix, const char *name,
		     const char *suffix)
{
	char symbol[48];
	snprintf(symbol, sizeof symbol, "%sopenblas_get_%s%s", prefix, name, suffix);
	return function(inquiry, symbol);
}

/* Its constructor has done all the start-up that these need. */
static bool ask_openblas(const struct inquiry *inquiry, const char *prefix, const char *suffix)
{
	struct library_answers *answers = inquiry->answers;
	const char *(*get_config)(void) = spelled(inquiry, prefix, "config", suffix);
	if (!get_config)
		return false;
	const char *config = get_config();
	const char *number = has_prefix(config, "OpenBLAS ") ? config + strlen("OpenBLAS ") : "";
	snprintf(answers->version, sizeof answers->version, "OpenBLAS%s%.*s", *number ? " " : "",
		 (int)strcspn(number, " "), number);
	answers->integer_bits = strstr(config, "USE64BITINT") ? 64 : 32;
	const char *(*get_kernel)(void) = spelled(inquiry, prefix, "corename", suffix);
	if (get_kernel)
		snprintf(answers->kernel, sizeof answers->kernel, "%s", get_kernel());
	answers->get_threads = spelled(inquiry, prefix, "num_threads", suffix);
	return true;
}

/* Asking for its threads starts its OpenMP runtime, which may print and bind the thread. */
static bool ask_mkl(const struct inquiry *inquiry)
{
	struct library_answers *answers = inquiry->answers;
	void (*get_version)(char *text, int size) = function(inquiry, "MKL_Get_Version_String");
	if (!get_version)
		return false;
	char text[200] = "";
	get_version(text, sizeof text - 1);
	const char *number = strstr(text, "Version ");
	number = number ? number + strlen("Version ") : "";
	snprintf(answers->version, sizeof answers->version, "MKL %.*s", (int)strcspn(number, " -"),
		 number);
	if (inquiry->state == LIBRARY_DISPOSABLE)
		answers->get_threads = function(inquiry, "MKL_Get_Max_Threads");
	return true;
}

/* Its integers may have either width, so only their low halves are read. */
static bool ask_blis(const struct inquiry *inquiry)
{
	struct library_answers *answers = inquiry->answers;
	const char *(*get_version)(void) = function(inquiry, "bli_info_get_version_str");
	if (!get_version)
		return false;
	snprintf(answers->version, sizeof answers->version, "BLIS %s", get_version());
	int (*get_bits)(void) = function(inquiry, "bli_info_get_blas_int_type_size");
	int (*has_threads)(void) = function(inquiry, "bli_info_get_enable_threading");
	answers->integer_bits = get_bits ? get_bits() : 0;
	answers->threads = has_threads && !has_threads();
	if (inquiry->state == LIBRARY_CALLED)
		return true;
	int (*get_kernel)(void) = function(inquiry, "bli_arch_query_id");
	const char *(*kernel_name)(int kernel) = function(inquiry, "bli_arch_string");
	if (get_kernel && kernel_name)
		snprintf(answers->kernel, sizeof answers->kernel, "%s", kernel_name(get_kernel()));
	if (!answers->threads)
		answers->get_threads = function(inquiry, "bli_thread_get_num_threads");
	return true;
}

/* Julia's forwarder has an ilaver_ too, which complains if no LAPACK is behind it. */
static bool is_forwarder(const struct inquiry *inquiry)
{
	return function(inquiry, "lbt_forward") != NULL;
}

/* How much of a variable it overwrites shows the width of its integers. */
static void ask_lapack(const struct inquiry *inquiry)
{
	void (*get_version)(int64_t *, int64_t *, int64_t *) = function(inquiry, "ilaver_");
	int64_t parts[] = {-1, -1, -1};
	if (!get_version)
		return;
	get_version(&parts[0], &parts[1], &parts[2]);
	snprintf(inquiry->answers->version, sizeof inquiry->answers->version, "LAPACK %d.%d.%d",
		 (int32_t)parts[0], (int32_t)parts[1], (int32_t)parts[2]);
	inquiry->answers->integer_bits = parts[0] < 0 ? 32 : 64;
}

void library_ask(function_finder *find, const void *library, enum library_state state,
		 struct library_answers *answers)
{
	const struct inquiry inquiry = {find, library, state, answers};
	*answers = (struct library_answers){0};
	if (!ask_openblas(&inquiry, "", "") && !ask_openblas(&inquiry, "scipy_", "64_") &&
	    !ask_openblas(&inquiry, "scipy_", "") && !ask_openblas(&inquiry, "", "64_") &&
	    state != LIBRARY_UNCALLED && !ask_mkl(&inquiry) && !ask_blis(&inquiry) &&
	    !is_forwarder(&inquiry))
		ask_lapack(&inquiry);
	int threads = answers->get_threads ? answers->get_threads() : 0;
	if (threads > 0)
		answers->threads = threads;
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
