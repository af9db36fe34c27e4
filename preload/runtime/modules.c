#include "runtime/modules.h"

#include "common/base/hash.h"
#include "runtime/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define HINT_SPAN (64U << 10)
#define HINT_COUNT 256

static struct module *newest;

/* A hooked library must be identified by its inode, which takes a system call. For any other
 * object, the path and build id will do. */
static uint64_t file_identity(const struct module *loaded)
{
	const char *name = loaded->name;
	if (!loaded->is_hooked && name[0] == '/' && loaded->build_id_size > 0)
		return hash_bytes(hash_bytes(0, name, strlen(name)), loaded->build_id,
				  loaded->build_id_size);
	struct stat status;
	if (stat(name, &status) != 0)
		return hash_bytes(0, name, strlen(name));
	const uint64_t facts[] = {status.st_dev, status.st_ino, status.st_size,
				  status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
	return hash_bytes(0, facts, sizeof facts);
}

static struct module *add(const struct module *loaded, uint64_t identity)
{
	static char absolute[PATH_MAX];

	struct module *module = memory_keep(sizeof *module);
	if (!module)
		return NULL;
	*module = *loaded;
	/* The program may change directory before the name is wanted. */
	bool resolved = loaded->name[0] != '/' && realpath(loaded->name, absolute);
	module->name = memory_keep_text(resolved ? absolute : loaded->name);
	module->soname = memory_keep_text(loaded->soname);
	if (!module->name || !module->soname)
		return NULL;
	module->id = newest ? newest->id + 1 : 1;
	module->file_identity = identity;
	module->older = newest;
	__atomic_store_n(&newest, module, __ATOMIC_RELEASE);
	return module;
}

struct module *module_register(const struct module *loaded)
{
	uint64_t identity = file_identity(loaded);
	struct module *known = NULL;
	for (struct module *module = newest; module; module = module->older) {
		if (module->file_identity == identity)
			known = module;
		else if (module->start < loaded->end && loaded->start < module->end)
			module->end = 0;
	}
	if (!known)
		return add(loaded, identity);
	known->base = loaded->base;
	known->start = loaded->start;
	known->end = loaded->end;
	return known;
}

static bool contains(const struct module *module, uintptr_t address)
{
	return module->start <= address && address < module->end;
}

/* An MPI job has hundreds of modules, and each step along their list misses the processor's cache.
 */
struct module *module_containing(uintptr_t address)
{
	static struct module *last_found[HINT_COUNT];

	struct module **hint = &last_found[hash_word(0, address / HINT_SPAN) % HINT_COUNT];
	struct module *module = __atomic_load_n(hint, __ATOMIC_ACQUIRE);
	if (module && contains(module, address))
		return module;
	module = __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
	while (module && !contains(module, address))
		module = module->older;
	__atomic_store_n(hint, module, __ATOMIC_RELEASE);
	return module;
}

const struct module *modules_newest(void)
{
	return __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
}
