/* Controls libdiagtrace from inside a program; see diagtrace(3). Nothing needs to be linked.
 * Without the preload, each function does nothing and gives DIAGTRACE_NOT_LOADED. */
#ifndef DIAGTRACE_H
#define DIAGTRACE_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum diagtrace_status {
	DIAGTRACE_OK = 0,
	DIAGTRACE_NOT_LOADED = 1,
	DIAGTRACE_INVALID_VALUE = 2,
	DIAGTRACE_WRONG_STATE = 3,
	DIAGTRACE_FAILED = 4
} diagtrace_status;

enum diagtrace_layer {
	DIAGTRACE_LAYER_NONE = 0,
	DIAGTRACE_LAYER_TRACE = 1,
	DIAGTRACE_LAYER_BENCH = 2,
	DIAGTRACE_LAYER_PROFILE = 4
};

/* How the functions below reach the preload. It also exports each under its own name, for languages
 * that look functions up. */
struct diagtrace_functions {
	diagtrace_status (*begin)(void);
	diagtrace_status (*end)(void);
	diagtrace_status (*set_layer_mode)(int layers);
	diagtrace_status (*set_max_levels)(int levels);
	diagtrace_status (*restore_defaults)(void);
	diagtrace_status (*write_profile)(void);
	diagtrace_status (*flush_profile)(void);
	diagtrace_status (*pause)(void);
	diagtrace_status (*resume)(void);
	diagtrace_status (*region_begin)(const char *name);
	diagtrace_status (*region_end)(void);
};

/* A table never grows, since a program may run with an older preload. */
struct diagtrace_span_functions {
	diagtrace_status (*start)(const char *path);
	diagtrace_status (*stop)(void);
};

#ifndef DIAGTRACE_IMPLEMENTATION

/* In code that is not position-independent, a weak reference in C is fixed as null at link time.
 * One that goes through the global offset table is left to the loader. */
#if defined(__x86_64__) && defined(__LP64__) && defined(__linux__) && defined(__GNUC__)
#define DIAGTRACE_FIND(table, symbol) \
	__asm__(".weak " symbol "\n\t" \
		"{movq " symbol "@GOTPCREL(%%rip), %0" \
		"|mov %0, QWORD PTR " symbol "@GOTPCREL[rip]}" \
		: "=r"(table))
#elif defined(__aarch64__) && defined(__LP64__) && defined(__linux__) && defined(__GNUC__)
#define DIAGTRACE_FIND(table, symbol) \
	__asm__(".weak " symbol "\n\t" \
		"adrp %0, :got:" symbol "\n\t" \
		"ldr %0, [%0, :got_lo12:" symbol "]" \
		: "=r"(table))
#else
#define DIAGTRACE_FIND(table, symbol) ((table) = 0)
#endif

static inline const struct diagtrace_functions *diagtrace_loaded(void)
{
	const struct diagtrace_functions *functions;
	DIAGTRACE_FIND(functions, "diagtrace_functions_1");
	return functions;
}

static inline const struct diagtrace_span_functions *diagtrace_spans_loaded(void)
{
	const struct diagtrace_span_functions *functions;
	DIAGTRACE_FIND(functions, "diagtrace_span_functions_1");
	return functions;
}

#define DIAGTRACE_CALL(call) (diagtrace_loaded() ? diagtrace_loaded()->call : DIAGTRACE_NOT_LOADED)

/* Begins a separate trace at this path. */
static inline diagtrace_status diagtrace_start(const char *path)
{
	return diagtrace_spans_loaded() ? diagtrace_spans_loaded()->start(path)
					: DIAGTRACE_NOT_LOADED;
}

/* Finishes that trace, which can then be read. */
static inline diagtrace_status diagtrace_stop(void)
{
	return diagtrace_spans_loaded() ? diagtrace_spans_loaded()->stop() : DIAGTRACE_NOT_LOADED;
}

/* Opens a session, and resumes recording if it is paused. */
static inline diagtrace_status diagtrace_begin(void)
{
	return DIAGTRACE_CALL(begin());
}

/* Closes the session: pauses, and flushes the profile. */
static inline diagtrace_status diagtrace_end(void)
{
	return DIAGTRACE_CALL(end());
}

/* Takes a sum of DIAGTRACE_LAYER_ values. */
static inline diagtrace_status diagtrace_set_layer_mode(int layers)
{
	return DIAGTRACE_CALL(set_layer_mode(layers));
}

/* The program's own calls are level 1. */
static inline diagtrace_status diagtrace_set_max_levels(int levels)
{
	return DIAGTRACE_CALL(set_max_levels(levels));
}

/* No layer and all levels, whatever the environment says. */
static inline diagtrace_status diagtrace_restore_defaults(void)
{
	return DIAGTRACE_CALL(restore_defaults());
}

static inline diagtrace_status diagtrace_write_profile(void)
{
	return DIAGTRACE_CALL(write_profile());
}

/* Writes the profile and clears it. */
static inline diagtrace_status diagtrace_flush_profile(void)
{
	return DIAGTRACE_CALL(flush_profile());
}

static inline diagtrace_status diagtrace_pause(void)
{
	return DIAGTRACE_CALL(pause());
}

static inline diagtrace_status diagtrace_resume(void)
{
	return DIAGTRACE_CALL(resume());
}

/* Regions nest, and belong to the calling thread. The name is copied. */
static inline diagtrace_status diagtrace_region_begin(const char *name)
{
	return DIAGTRACE_CALL(region_begin(name));
}

static inline diagtrace_status diagtrace_region_end(void)
{
	return DIAGTRACE_CALL(region_end());
}

#undef DIAGTRACE_CALL
#undef DIAGTRACE_FIND
#endif

#ifdef __cplusplus
}
#endif

#endif
