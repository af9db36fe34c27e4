/* A GPU bench line as data: variables, buffers and a list of calls. The same program is either run
 * or written out as C. */
#ifndef DIAGTRACE_BENCH_GPU_PROGRAM_H
#define DIAGTRACE_BENCH_GPU_PROGRAM_H

#include "bench/gpu/elements.h"
#include "common/call/call_draft.h"

/* A handle, a descriptor or a size, which some step sets. */
struct variable {
	char name[64];
	const char *c_type;
	bool is_count_of_results; /* the step that sets it fails if it stays 0 */
	/* If it is a struct, the member that stands for it as a value; or NULL. */
	const char *first_member;
	uint64_t value;
	uint64_t rest_of_struct[7];
};

#define LISTED_ALIGNMENT 256 /* in bytes, as if each member had been allocated alone */

struct buffer {
	char name[64];
	struct layout layout;
	struct fill fill;
	const struct variable *size; /* a workspace's size from a query, or NULL */
	bool is_on_host;
	bool is_listed;	  /* the call gets a device array of its members' addresses */
	bool is_restored; /* the timed call both reads and writes it */
	bool is_status;
	/* These are set while the program runs, and may be device addresses. */
	uint64_t address;
	uint64_t list;
	uint64_t saved;
};

enum argument_kind {
	PASS_NULL,
	PASS_VALUE,
	PASS_VALUE_ADDRESS, /* of an integer of `size` bytes */
	PASS_INTEGERS,	    /* an array of `size` ints */
	PASS_LONG_LONGS,    /* an array of `size` of them */
	PASS_VARIABLE,
	PASS_VARIABLE_ADDRESS,
	PASS_BUFFER,
	PASS_BUFFER_ADDRESS, /* of the pointer to it */
};

struct argument {
	enum argument_kind kind;
	struct value value;
	size_t size;
	int32_t integers[5];
	long long long_longs[3];
	struct variable *variable;
	struct buffer *buffer;
};

#define MOST_GPU_ARGUMENTS 40

/* A call, or else the allocation of a workspace whose size an earlier step gave. */
struct step {
	const struct catalog_function *function;
	struct argument arguments[MOST_GPU_ARGUMENTS];
	struct buffer *workspace;
	size_t undoes; /* a clean-up step runs only if this many set-up steps did */
};

struct replay_program {
	struct call_draft line; /* with its defaults */
	uint64_t defaulted;
	struct variable **variables;
	size_t variable_count;
	struct buffer **buffers; /* all but workspaces are filled first, in this order */
	size_t buffer_count;
	struct step *set_up;
	size_t set_up_count;
	struct step call;
	struct step *clean_up; /* run from the last to the first */
	size_t clean_up_count;
};

void replay_program_free(struct replay_program *program);

/* For building a program. A name that is already taken gets a number appended. */
struct variable *program_add_variable(struct replay_program *program, const char *name,
				      const char *c_type);
struct buffer *program_add_buffer(struct replay_program *program, const char *name,
				  struct layout layout);
void program_add_step(struct replay_program *program, struct step step);

/* Adds a set-up step that creates the object, and a clean-up step that destroys it. The object's
 * address becomes the first argument of `creation`. */
void program_add_object(struct replay_program *program, struct variable *object,
			struct step creation, const struct catalog_function *destroy);

/* Of the timed call, which must have one of that name. */
struct argument *call_argument(struct replay_program *program, const char *name);

/* One of the line's values. */
static inline struct value given(const struct replay_program *program, const char *name)
{
	return routine_input(program->line.function->routine, program->line.inputs, name);
}

static inline struct argument pass_value(struct value value)
{
	return (struct argument){PASS_VALUE, .value = value};
}

static inline struct argument pass_variable(struct variable *variable)
{
	return (struct argument){PASS_VARIABLE, .variable = variable};
}

static inline struct argument pass_buffer(struct buffer *buffer)
{
	return (struct argument){PASS_BUFFER, .buffer = buffer};
}

/* Counts the function's real parameters. The catalog lists derived values after them. */
static inline unsigned passed_count(const struct catalog_function *function)
{
	unsigned count = 0;
	while (count < function->arg_count &&
	       catalog_args_of(function)[count].passing != CATALOG_DERIVED)
		count++;
	return count;
}

#endif
