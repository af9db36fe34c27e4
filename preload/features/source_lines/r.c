/* R, from 3.5. Its chain of contexts names the functions that are running. Lines are there only if
 * the script was read with keep.source = TRUE. */
#include "features/source_lines/interpreter.h"
#include "runtime/interruptions.h"
#include "runtime/run.h"

#include <limits.h>
#include <setjmp.h>
#include <string.h>

#define TOP_LEVEL "<top level>"

enum {
	SYMBOL = 1,
	PAIR_LIST = 2,
	CLOSURE = 3,
	ENVIRONMENT = 4,
	CALL = 6,
	STRING = 9,
	INTEGER_VECTOR = 13,
	STRING_VECTOR = 16,
	LIST = 19,
	BYTECODE = 21,
};

/* R's SEXPREC. */
struct object {
	uint64_t type : 5;
	uint64_t : 2;
	uint64_t is_altrep : 1; /* its elements are then not stored after it */
	struct object *attributes;
	struct object *collector_links[2];
	union {
		struct {
			struct object *head, *tail, *tag;
		};
		struct {
			struct object *print_name;
		};
		struct {
			struct object *formals, *body, *environment;
		};
		struct {
			struct object *frame, *enclosure, *hash_table;
		};
		struct {
			struct object *code, *constants;
		};
		struct {
			int64_t length, true_length;
			char elements[8];
		};
	};
};

enum {
	CONTEXT_FUNCTION = 4,
	CONTEXT_C_CODE = 8,
	CONTEXT_GENERIC = 20, /* of a function that is running one of its methods */
};

/* R's RCNTXT. */
struct context {
	struct context *outer;
	int flags;
	sigjmp_buf jump;
	int protected_count, depth;
	struct object *arguments, *function, *caller_environment, *call, *environment, *on_exit;
	void *cleanup, *cleanup_data, *allocations;
	int interrupts_suspended, collector_enabled, bytecode_active;
	/* The rest says where its caller was. */
	struct object *bytecode;
	void ***program_counter;
	union {
		struct {
			void *stacks[5];
			struct object *srcref;
		} r_4_0;
		struct {
			int64_t instruction;
			void *stacks[6];
			struct object *srcref;
		} r_4_4;
		void *room_for_later_releases[64];
	};
};

static enum {
	LAYOUT_NOT_PROBED,
	LAYOUT_UNKNOWN,
	LAYOUT_4_0,
	LAYOUT_4_4
} layout;

static struct {
	struct context **innermost;
	struct object **srcref, **in_bytecode, **nil, **global, **base, **base_namespace;
	void (*begin_context)(struct context *context, int flags, struct object *call,
			      struct object *environment, struct object *caller_environment,
			      struct object *arguments, struct object *function);
	void (*end_context)(struct context *context);
} r;

struct state {
	bool has_asked;
	bool is_main_thread;
	struct context own_context;
	char path[2 * PATH_MAX];
};

static bool is(const struct object *object, unsigned type)
{
	return object && object->type == type && !object->is_altrep;
}

static struct object *element(const struct object *vector, int64_t index)
{
	return index >= 0 && index < vector->length
		       ? ((struct object *const *)vector->elements)[index]
		       : NULL;
}

static int integer(const struct object *vector, int64_t index)
{
	return index >= 0 && index < vector->length ? ((const int *)vector->elements)[index] : -1;
}

static const char *text_of(const struct object *object)
{
	object = is(object, SYMBOL)	     ? object->print_name
		 : is(object, STRING_VECTOR) ? element(object, 0)
					     : NULL;
	return is(object, STRING) ? object->elements : "";
}

static struct object *tagged(const struct object *list, const char *name)
{
	while (is(list, PAIR_LIST) && strcmp(text_of(list->tag), name) != 0)
		list = list->tail;
	return is(list, PAIR_LIST) ? list->head : NULL;
}

static const char *text_variable(const struct object *environment, const char *name)
{
	struct object *value = tagged(environment->frame, name);
	for (int64_t i = 0;
	     !value && is(environment->hash_table, LIST) && i < environment->hash_table->length;
	     i++)
		value = tagged(element(environment->hash_table, i), name);
	return text_of(value);
}

/* A new context records where the running code is, and that is the only way to learn the position
 * in bytecode. Beginning and at once ending one allocates nothing, and leaves R as it was. */
static void record_position(struct context *context)
{
	r.begin_context(context, CONTEXT_C_CODE, *r.nil, *r.base, *r.base, *r.nil, *r.nil);
	r.end_context(context);
}

/* Sees where a new context keeps the source reference. */
static void probe_layout(struct context *context)
{
	struct interruptions earlier;
	interruptions_hold(&earlier);
	struct object *srcref = *r.srcref;
	struct object marker = {0};
	*r.srcref = &marker;
	record_position(context);
	*r.srcref = srcref;
	interruptions_restore(&earlier);
	layout = context->r_4_0.srcref == &marker   ? LAYOUT_4_0
		 : context->r_4_4.srcref == &marker ? LAYOUT_4_4
						    : LAYOUT_UNKNOWN;
}

/* One of the last constants of a compiled function maps each instruction to a source reference. */
static struct object *srcref_in_bytecode(const struct context *context)
{
	if (!is(context->bytecode, BYTECODE) || !is(context->bytecode->constants, LIST))
		return NULL;
	const struct object *constants = context->bytecode->constants;
	for (int64_t i = constants->length - 1; i >= 0 && i >= constants->length - 3; i--) {
		const struct object *table = element(constants, i);
		if (!is(table, INTEGER_VECTOR) ||
		    strcmp(text_of(tagged(table->attributes, "class")), "srcrefsIndex") != 0)
			continue;
		int64_t instruction = layout == LAYOUT_4_4 ? context->r_4_4.instruction
				      : context->program_counter
					      ? *context->program_counter -
							(void **)context->bytecode->code->elements
					      : -1;
		return element(constants, integer(table, instruction));
	}
	return NULL;
}

/* Of the code that began the context `inner`, or with NULL, of the code that is running. */
static struct object *srcref_under(struct state *state, const struct context *inner)
{
	if (!inner && *r.srcref != *r.in_bytecode)
		return *r.srcref;
	if (layout == LAYOUT_NOT_PROBED)
		probe_layout(&state->own_context);
	if (layout == LAYOUT_UNKNOWN)
		return NULL;
	if (!inner) {
		record_position(&state->own_context);
		inner = &state->own_context;
	}
	struct object *srcref = layout == LAYOUT_4_0 ? inner->r_4_0.srcref : inner->r_4_4.srcref;
	return srcref == *r.in_bytecode ? srcref_in_bytecode(inner) : srcref;
}

/* Gives NULL unless the reference names a file. Without one, as under Rscript with only the option
 * keep.source set, lines count from the start of each expression. */
static struct source *line_at(struct state *state, const struct object *srcref,
			      const char *function)
{
	const struct object *file =
		is(srcref, INTEGER_VECTOR) ? tagged(srcref->attributes, "srcfile") : NULL;
	const char *name = is(file, ENVIRONMENT) ? text_variable(file, "filename") : "";
	if (!*name || *name == '<' || integer(srcref, 0) < 1)
		return NULL;
	const char *folder = *name == '/' || *name == '~' ? "" : text_variable(file, "wd");
	if (*folder && strlen(folder) + strlen(name) + 2 <= sizeof state->path) {
		stpcpy(stpcpy(stpcpy(state->path, folder), "/"), name);
		name = state->path;
	}
	return source_keep(SOURCE_R, name, function, (uint32_t)integer(srcref, 0));
}

/* Every package's namespace lies inside the base namespace, and that inside the global one. */
static bool is_users(const struct object *environment)
{
	while (is(environment, ENVIRONMENT) && environment != *r.global &&
	       environment != *r.base_namespace)
		environment = environment->enclosure;
	return environment == *r.global;
}

static const char *name_called(const struct context *context)
{
	const struct object *callee = is(context->call, CALL) ? context->call->head : NULL;
	/* As in stats::lm or model$fit. */
	if (is(callee, CALL) && strspn(text_of(callee->head), ":$") > 0 &&
	    is(callee->tail, PAIR_LIST) && is(callee->tail->tail, PAIR_LIST))
		callee = callee->tail->tail->head;
	return *text_of(callee) ? text_of(callee) : "<anonymous>";
}

/* An argument is evaluated only when it is used, so in try(lm(y ~ x)) both calls are written at the
 * top level. A method inherits its caller from the generic function. */
static bool is_written_at_top_level(const struct context *context)
{
	return context->caller_environment == *r.global &&
	       !(context->outer && context->outer->flags == CONTEXT_GENERIC);
}

static struct source *find_line(void *memory)
{
	struct state *state = memory;
	if (!state->has_asked)
		state->is_main_thread = run_tid() == run_pid();
	state->has_asked = true;
	if (!state->is_main_thread || !*r.innermost)
		return NULL;
	const struct context *inner = NULL;
	/* Top-level code without lines is known by the function that it has called, such as lm. */
	const char *called = TOP_LEVEL;
	bool is_found = false;
	for (const struct context *context = *r.innermost; context; context = context->outer) {
		if (!(context->flags & CONTEXT_FUNCTION))
			continue;
		bool is_closure = is(context->function, CLOSURE);
		if (is_closure && is_users(context->function->environment)) {
			struct source *line =
				line_at(state, srcref_under(state, inner), name_called(context));
			return line ? line : source_keep(SOURCE_R, "", name_called(context), 0);
		}
		/* The others are from eval, by which source() runs a file's top level. */
		if (!is_closure && is_users(context->environment)) {
			struct source *line = line_at(state, srcref_under(state, inner), TOP_LEVEL);
			if (line || context->environment == *r.global)
				return line ? line : source_keep(SOURCE_R, "", called, 0);
		}
		called = is_found ? called : name_called(context);
		is_found = is_found || is_written_at_top_level(context);
		inner = context;
	}
	return source_keep(SOURCE_R, "", called, 0);
}

static bool find(void *pointer, const char *name)
{
	uintptr_t address = interpreter_symbol(name);
	memcpy(pointer, &address, sizeof address);
	return address != 0;
}

static bool prepare(void)
{
	/* ALTREP came with 3.5, and with it the present header of an object. */
	return find((void *)&r.innermost, "R_GlobalContext") && interpreter_symbol("ALTREP") &&
	       find((void *)&r.srcref, "R_Srcref") &&
	       find((void *)&r.in_bytecode, "R_InBCInterpreter") &&
	       find((void *)&r.nil, "R_NilValue") && find((void *)&r.global, "R_GlobalEnv") &&
	       find((void *)&r.base, "R_BaseEnv") &&
	       find((void *)&r.base_namespace, "R_BaseNamespace") &&
	       find((void *)&r.begin_context, "Rf_begincontext") &&
	       find((void *)&r.end_context, "Rf_endcontext");
}

const struct interpreter r_interpreter = {"Rf_begincontext", prepare, .find_line = find_line,
					  .state_size = sizeof(struct state)};
