/* Julia. Its code is native, so we unwind the stack with Julia's own libunwind, which knows the
 * compiled frames, and have Julia name each return address once. */
#include "arch/machine.h"
#include "common/base/hash.h"
#include "common/base/prefix.h"
#include "features/source_lines/interpreter.h"
#include "runtime/interruptions.h"
#include "runtime/run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The releases whose jl_frame_t is as below. */
#define OLDEST_MINOR 10
#define NEWEST_MINOR 12

#define CACHE_SIZE 8192
#define CACHE_PROBES 8
#define FEW_FRAMES 12
#define MOST_FRAMES 192

struct julia_frame {
	char *function;
	char *file;
	int line;
	void *instance;
	int is_from_c;
	int is_inlined;
};

/* Julia never frees compiled code, so an address keeps its meaning. */
struct cached_address {
	void *address;
	struct source *source;
	bool is_users;
};

struct state {
	struct cached_address cache[CACHE_SIZE + CACHE_PROBES];
	void *addresses[MOST_FRAMES];
	bool has_asked;
	bool is_main_thread;
};

static int (*name_address)(struct julia_frame **frames, uintptr_t address, int skip_c,
			   int no_inline);
static int (*unwind)(void **addresses, int most);
/* The statement that is running at a file's top level, which is often interpreted. */
static const char *const *top_level_file;
static const int *top_level_line;

/* An installed package's files are under packages/NAME/ and a folder named by five characters. */
static bool is_in_package(const char *file)
{
	for (const char *at = file; (at = strstr(at, "/packages/"));) {
		at += strlen("/packages/");
		const char *version = strchr(at, '/');
		if (version && strcspn(version + 1, "/") == 5 && version[6] == '/')
			return true;
	}
	return false;
}

/* Base's files have relative names, and the standard library has those of the machine that built
 * it. */
static bool is_users(const char *file)
{
	if (*file != '/')
		return has_prefix(file, "REPL[") || has_prefix(file, "In[") ||
		       strcmp(file, "none") == 0;
	return !strstr(file, "/stdlib/v") && !strstr(file, "/share/julia/") && !is_in_package(file);
}

static void fill(struct cached_address *entry, void *address)
{
	struct interruptions earlier;
	interruptions_hold(&earlier);
	uint32_t floating_point = machine_quiet_floating_point();
	struct julia_frame *frames = NULL;
	int count = name_address(&frames, (uintptr_t)address - 1, true, false);
	*entry = (struct cached_address){.address = address};
	/* There is a frame for each inlined function, innermost first. */
	for (const struct julia_frame *frame = frames; frame && frame < frames + count; frame++) {
		bool is_named =
			!frame->is_from_c && frame->function && frame->file && frame->line > 0;
		/* Compiled code has this before each relative name, as in ./REPL[1]. */
		const char *file = is_named ? frame->file : "";
		skip_prefix(&file, "./");
		if (is_named && !entry->is_users && (!entry->source || is_users(file))) {
			entry->is_users = is_users(file);
			entry->source = source_keep(SOURCE_JULIA, file, frame->function,
						    (uint32_t)frame->line);
		}
		free(frame->function);
		free(frame->file);
	}
	free(frames);
	machine_restore_floating_point(floating_point);
	interruptions_restore(&earlier);
}

static const struct cached_address *look_up(struct state *state, void *address)
{
	struct cached_address *entry = &state->cache[hash_word(0, (uintptr_t)address) % CACHE_SIZE];
	for (int i = 1; i < CACHE_PROBES && entry->address && entry->address != address; i++)
		entry++;
	if (entry->address != address)
		fill(entry, address);
	return entry;
}

static struct source *top_level_statement(struct state *state)
{
	if (!state->has_asked)
		state->is_main_thread = run_tid() == run_pid();
	state->has_asked = true;
	const char *file =
		state->is_main_thread && top_level_file && top_level_line ? *top_level_file : NULL;
	return file && is_users(file) && *top_level_line > 0
		       ? source_keep(SOURCE_JULIA, file, "top-level scope",
				     (uint32_t)*top_level_line)
		       : NULL;
}

/* Unwinding costs by the frame, and the user's is usually near the top. */
static struct source *find_line(void *memory)
{
	struct state *state = memory;
	struct source *innermost = NULL;
	int seen = 0;
	for (int most = FEW_FRAMES; unwind && most <= MOST_FRAMES; most *= 4) {
		int saved_errno = errno;
		int count = unwind(state->addresses, most);
		errno = saved_errno;
		for (; seen < count; seen++) {
			const struct cached_address *known = look_up(state, state->addresses[seen]);
			if (known->is_users)
				return known->source;
			innermost = innermost ? innermost : known->source;
		}
		if (count < most)
			break;
	}
	struct source *statement = innermost ? top_level_statement(state) : NULL;
	return statement ? statement : innermost;
}

static void object_loaded(const struct elf_object *object)
{
	const char *minor = object->soname;
	if (skip_prefix(&minor, "libjulia.so.1.") && strtol(minor, NULL, 10) >= OLDEST_MINOR &&
	    strtol(minor, NULL, 10) <= NEWEST_MINOR)
		name_address = pointer_at(elf_symbol_address(object, "jl_getFunctionInfo"));
	if (name_address && has_prefix(object->soname, "libjulia-internal.")) {
		top_level_file = pointer_at(elf_symbol_address(object, "jl_filename"));
		top_level_line = pointer_at(elf_symbol_address(object, "jl_lineno"));
	}
	if (name_address && !unwind && LIBUNWIND_IS_SOUND &&
	    strcmp(object->soname, "libunwind.so.8") == 0)
		unwind = pointer_at(elf_symbol_address(object, "unw_backtrace"));
}

static bool prepare(void)
{
	name_address = NULL;
	unwind = NULL;
	top_level_file = NULL;
	top_level_line = NULL;
	return true;
}

const struct interpreter julia_interpreter = {"jl_getFunctionInfo", prepare, object_loaded,
					      find_line, .state_size = sizeof(struct state)};
