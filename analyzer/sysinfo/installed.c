#include "sysinfo/installed.h"

#include "common/base/count.h"
#include "common/base/prefix.h"
#include "common/catalog/catalog.h"
#include "common/catalog/cuda_abi.h"
#include "common/probe/library_probe.h"
#include "common/probe/probe.h"

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_S 20
#define MAX_ANSWERS 128

/* This memory is shared with the child, so its answers survive if it crashes. */
struct answers {
	size_t count;
	struct answer {
		char key[64];
		enum fact_kind kind;
		size_t length;
		char value[4096];
	} list[MAX_ANSWERS];
};

typedef void question(const struct probe *probe, const char *file);

static void keep_answer(void *context, const struct fact *fact)
{
	struct answers *answers = context;
	struct answer *answer = &answers->list[answers->count];
	if (answers->count == MAX_ANSWERS || fact->length > sizeof answer->value)
		return;
	snprintf(answer->key, sizeof answer->key, "%s", fact->key);
	answer->kind = fact->kind;
	answer->length = fact->length;
	memcpy(answer->value, fact->value, fact->length);
	answers->count++;
}

static _Noreturn void be_child(question *ask, const char *file, struct answers *answers)
{
	int nowhere = open("/dev/null", O_WRONLY);
	dup2(nowhere, STDOUT_FILENO);
	dup2(nowhere, STDERR_FILENO);
	setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
	signal(SIGALRM, SIG_DFL);
	alarm(PATIENCE_S);
	ask(&(struct probe){keep_answer, answers, "", ""}, file);
	_exit(EXIT_SUCCESS);
}

/* If the child fails, `key` gets the reason. */
static void ask_in_child(const struct probe *probe, const char *key, question *ask,
			 const char *file)
{
	struct answers *answers = mmap(NULL, sizeof *answers, PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (answers == MAP_FAILED) {
		fact_errno(probe, key, "mmap");
		return;
	}
	/* A library that calls exit would write our buffers out a second time. */
	fflush(NULL);
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	int status = 0;
	pid_t child = fork();
	if (child == 0)
		be_child(ask, file, answers);
	if (child < 0 || waitpid(child, &status, 0) < 0)
		fact_errno(probe, key, "fork");
	signal(SIGCHLD, on_child);
	for (size_t i = 0; i < answers->count && i < MAX_ANSWERS; i++) {
		const struct answer *answer = &answers->list[i];
		fact_bytes(probe, answer->key, answer->kind, answer->value, answer->length);
	}
	munmap(answers, sizeof *answers);
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
		fact_failure(probe, key, "%s gave no answer in %d seconds", file, PATIENCE_S);
	else if (WIFSIGNALED(status))
		fact_failure(probe, key, "%s crashed: %s", file, strsignal(WTERMSIG(status)));
	else if (status != 0)
		fact_failure(probe, key, "%s exited with status %d", file, WEXITSTATUS(status));
}

static char *real_path_of(void *library)
{
	struct link_map *map;
	return dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? realpath(map->l_name, NULL) : NULL;
}

static void describe_build_id(const struct probe *probe, const char *path)
{
	static const Dwfl_Callbacks callbacks;

	Dwfl *session = dwfl_begin(&callbacks);
	Dwfl_Module *module = session ? dwfl_report_elf(session, path, path, -1, 0, false) : NULL;
	const unsigned char *id;
	GElf_Addr address;
	int size = module ? dwfl_module_build_id(module, &id, &address) : 0;
	char digits[129] = "";
	for (size_t i = 0; (int)i < size && i < sizeof digits / 2; i++)
		snprintf(digits + 2 * i, 3, "%02x", id[i]);
	if (size > 0)
		fact_text(probe, "build_id", digits);
	dwfl_end(session);
}

static void *find_function(const void *library, const char *name)
{
	return dlsym((void *)library, name);
}

/* dlsym also searches a library's dependencies, and a LAPACK must not give the version of its BLAS.
 * So a function counts only if its file is in the library's own folder, which lets Debian's
 * libblas.so.3 answer through the OpenBLAS beside it. */
static void *find_function_beside(const void *library, const char *name)
{
	void *function = find_function(library, name);
	Dl_info owner;
	if (!function || !dladdr(function, &owner))
		return NULL;
	char *own = real_path_of((void *)library);
	char *other = realpath(owner.dli_fname, NULL);
	bool is_beside = own && other && strrchr(own, '/') - own == strrchr(other, '/') - other &&
			 strncmp(own, other, strrchr(own, '/') - own) == 0;
	free(own);
	free(other);
	return is_beside ? function : NULL;
}

static void describe_gpu_version(const struct probe *probe, void *library, const char *file)
{
	for (uint32_t i = 0; i < catalog_family_count; i++) {
		const struct catalog_family *family = &catalog_families[i];
		const char *name = catalog_text(family->name);
		if (!has_prefix(file, "lib") || strcspn(file + 3, ".") != strlen(name) ||
		    strncasecmp(file + 3, name, strlen(name)) != 0)
			continue;
		int (*get_part)(int part, int *value) =
			dlsym(library, catalog_text(family->version_by_property));
		int (*get_text)(char *text, size_t size) =
			dlsym(library, catalog_text(family->version_as_text));
		char text[128] = "";
		int parts[3];
		if (get_part && !get_part(0, &parts[0]) && !get_part(1, &parts[1]) &&
		    !get_part(2, &parts[2]))
			snprintf(text, sizeof text, "%d.%d.%d", parts[0], parts[1], parts[2]);
		else if (get_text)
			get_text(text, sizeof text - 1);
		if (*text)
			fact_text(probe, "version", text);
	}
}

static void ask_library(const struct probe *probe, const char *file)
{
	void *library = dlopen(file, RTLD_LAZY);
	if (!library) {
		const char *why = dlerror();
		if (*file == '/' || !has_prefix(why, file) || !strstr(why, "cannot open"))
			fact_failure(probe, "version", "%s", why);
		return;
	}
	char *path = real_path_of(library);
	if (path) {
		fact_text(probe, "path", path);
		describe_build_id(probe, path);
	}
	free(path);
	describe_gpu_version(probe, library, file);
	struct library_answers answers;
	library_ask(find_function_beside, library, LIBRARY_DISPOSABLE, &answers);
	if (*answers.version)
		fact_text(probe, "version", answers.version);
	if (answers.integer_bits)
		fact_number(probe, "integer_bits", answers.integer_bits);
	if (*answers.kernel)
		fact_text(probe, "kernel", answers.kernel);
	if (answers.threads)
		fact_number(probe, "threads", answers.threads);
}

void probe_installed_library(const char *file, fact_sink *sink, void *context)
{
	ask_in_child(&(struct probe){sink, context, "", INSTALLED_LIBRARY}, "version", ask_library,
		     file);
}

static void ask_for_runtimes(const struct probe *probe, const char *description)
{
	static const char *const sonames[] = {"libgomp.so.1", "libomp.so.5",  "libomp.so",
					      "libiomp5.so",  "libtbb.so.12", "libtbb.so.2",
					      "libsvml.so"};
	(void)description;
	void *loaded[COUNT(sonames)] = {0};
	for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
		for (size_t i = 0; i < COUNT(sonames); i++) {
			if (runtime_named(sonames[i]) != runtime)
				continue;
			loaded[i] = dlopen(sonames[i], RTLD_LAZY);
			size_t first = 0;
			while (loaded[first] != loaded[i])
				first++;
			char *path = loaded[i] && first == i ? real_path_of(loaded[i]) : NULL;
			if (path)
				parts_add("%s", path);
			free(path);
		}
		fact_parts(probe, runtime_key(runtime), FACT_LIST);
	}
}

void probe_installed_runtimes(fact_sink *sink, void *context)
{
	ask_in_child(&(struct probe){sink, context, "", "threading"}, runtime_key(RUNTIME_OPENMP),
		     ask_for_runtimes, "a thread runtime");
}

static void describe_device(const struct probe *probe, void *driver, int ordinal)
{
	int (*get_device)(int *device, int ordinal) = dlsym(driver, "cuDeviceGet");
	int (*get_name)(char *name, int size, int device) = dlsym(driver, "cuDeviceGetName");
	int (*get_attribute)(int *value, int attribute, int device) =
		dlsym(driver, "cuDeviceGetAttribute");
	int (*get_memory)(size_t *, int device) = dlsym(driver, "cuDeviceTotalMem_v2");
	char text[256] = "";
	int device;
	int major;
	int minor;
	size_t bytes;

	if (!get_device || !get_name || get_device(&device, ordinal) != 0 ||
	    get_name(text, sizeof text - 1, device) != 0) {
		fact_failure(probe, element_key("devices", ordinal, "name"), "the driver refused");
		return;
	}
	fact_text(probe, element_key("devices", ordinal, "name"), text);
	if (get_attribute && get_attribute(&major, ABI_COMPUTE_CAPABILITY_MAJOR, device) == 0 &&
	    get_attribute(&minor, ABI_COMPUTE_CAPABILITY_MINOR, device) == 0) {
		snprintf(text, sizeof text, "%d.%d", major, minor);
		fact_text(probe, element_key("devices", ordinal, "compute_capability"), text);
	}
	if (get_memory && get_memory(&bytes, device) == 0)
		fact_number(probe, element_key("devices", ordinal, "memory_bytes"), bytes);
}

static void ask_driver(const struct probe *probe, const char *file)
{
	void *driver = dlopen(file, RTLD_LAZY);
	if (!driver) {
		fact_failure(probe, "driver_version", "%s", dlerror());
		return;
	}
	int (*get_version)(int *version) = dlsym(driver, "cuDriverGetVersion");
	int (*initialise)(unsigned flags) = dlsym(driver, "cuInit");
	int (*get_count)(int *count) = dlsym(driver, "cuDeviceGetCount");
	int version;
	if (!get_version || !initialise || !get_count || get_version(&version) != 0) {
		fact_failure(probe, "driver_version", "%s is not a working driver", file);
		return;
	}
	char text[32];
	snprintf(text, sizeof text, "%d.%d", version / 1000, version % 1000 / 10);
	fact_text(probe, "driver_version", text);
	int count = 0;
	int status = initialise(0);
	status = status ? status : get_count(&count);
	if (status != 0)
		fact_failure(probe, "devices", "the driver did not start: CUDA error %d", status);
	for (int ordinal = 0; ordinal < count; ordinal++)
		describe_device(probe, driver, ordinal);
}

void probe_installed_cuda(fact_sink *sink, void *context)
{
	ask_in_child(&(struct probe){sink, context, "", "cuda"}, "devices", ask_driver,
		     "libcuda.so.1");
}
