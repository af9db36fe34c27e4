/* A function's spec says how to load its arguments and result from the saved registers, as the
 * 64-bit words that the trace stores. It is worked out once, from the catalog. */
#ifndef DIAGTRACE_RECORD_ARG_SPEC_H
#define DIAGTRACE_RECORD_ARG_SPEC_H

#include "common/call/aggregate.h"
#include "common/catalog/fields.h"
#include "record/hook.h"
#include "runtime/observer_slots.h"

enum load {
	LOAD_I32,
	LOAD_I64,
	LOAD_U8,
	LOAD_U16,
	LOAD_U32,
	LOAD_U64,
	LOAD_LETTER,
	LOAD_F32,
	LOAD_F64,
	LOAD_TEXT,
	LOAD_I8,
	LOAD_I16,
	LOAD_F16, /* F16 and BF16 are widened, and stored as floats */
	LOAD_BF16,
	LOAD_PER_GROUP, /* the value that all of a batch's groups have, if they agree */
	LOAD_NOTHING,
};

/* How to load one word of a call's values. */
struct step {
	uint16_t offset;	/* in the saved call */
	uint16_t length_offset; /* of a Fortran string's length, or of the count of groups */
	uint8_t load;
	bool indirect;
	uint8_t displacement; /* of an imaginary part */
	/* For LOAD_PER_GROUP. */
	uint8_t element_load : 5;
	bool is_complex : 1;
	bool count_is_indirect : 1;
};

#define MOST_FAST_WORDS 40

/* The steps in the form that the fast path runs: for each word, its offset and the address of the
 * assembly that compares it with the last call's. */
struct fast_steps {
	uint32_t name;
	uint32_t first_output;
	uint16_t offsets[MOST_FAST_WORDS];
	uintptr_t code[MOST_FAST_WORDS];
	unsigned spared_observers; /* those that need not see a call on that path */
	bool is_possible;	   /* false if the function cannot take that path */
};

#define MOST_SIZES 8
#define MOST_COUNTED_STACK_WORDS 40

/* Where 32 bits of an output lie in the saved call, and which of them to look at. */
struct output_check {
	uint32_t mask; /* 0 if there is no such output */
	uint16_t offset;
	uint8_t displacement;
	bool indirect;
};

/* See counting/rule.h. */
struct counting_rule {
	struct output_check status;
	struct output_check real;  /* the mask is that of its exponent */
	uint64_t updated_words;	   /* the inputs that a call overwrites */
	uint8_t sizes[MOST_SIZES]; /* as indices of input words */
	uint8_t size_count;
	bool takes_matrix;
	bool is_possible; /* false if the function's calls are never counted */
	bool is_in_use;	  /* it has been called from a place where it may be */
};

struct arg_spec {
	struct fast_steps fast;
	struct counting_rule counting;
	const struct catalog_function *function;
	struct module *module;
	const char *symbol;
	struct arg_spec *proxy; /* made when a worker thread first needs it */
	uint32_t id;
	uint32_t defined_in; /* which trace file has its definition; see is_defined */
	/* A bit for each observer that wants its calls. Any bit rules out the fast path, unless it
	 * is spared. */
	unsigned observers;
	bool is_gpu;
	bool is_region; /* it has a name in `symbol`, and no module or words */
	bool is_proxy;	/* it stands for an open call of another thread, and has no words */
	bool was_called_directly; /* at its first call */
	uint8_t integer_bits;
	uint8_t input_words;
	uint8_t output_words;
	uint8_t stack_words;  /* how many words of stack its arguments take */
	uint8_t vector_words; /* how many vector registers they take */
	struct aggregate_rule aggregate_rule;
	/* For observers: how to load the result, and each argument in the catalog's order. */
	struct step result;
	const struct step *arguments;
	union observer_slot slots[MOST_OBSERVERS];
	struct step steps[]; /* one for each word, inputs first */
};

static inline bool is_call(const struct arg_spec *spec)
{
	return !spec->is_region && !spec->is_proxy;
}

/* Whether a library only passes a call on to another, under the same name. */
static inline bool is_forwarding(const struct arg_spec *caller, const struct arg_spec *callee)
{
	return caller->function->name == callee->function->name && caller->module != callee->module;
}

/* A handle, or a value that a state rule gives, is unknown until an observer fills it in. */
static inline bool is_left_to_observers(const struct catalog_field *field)
{
	return field->arg && (field->arg->state_rule || field->type == FIELD_HANDLE);
}

/* These need the critical section. The first gives NULL if memory runs out. */
struct arg_spec *arg_spec_make(const struct hook *hook);
uint32_t arg_spec_next_id(void);

const struct catalog_fields *arg_spec_fields(const struct catalog_function *function,
					     const struct module *module);

#endif
