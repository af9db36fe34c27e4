/* How to turn a function's saved registers into words, worked out once from the catalog. */
#ifndef DIAGTRACE_PLAN_H
#define DIAGTRACE_PLAN_H

#include "common/catalog_fields.h"
#include "common/catalog_scan.h"
#include "common/tally.h"
#include "record/hook.h"
#include "record/operand_choice.h"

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
	LOAD_F16, /* this and the next give a float's word */
	LOAD_BF16,
	LOAD_PER_GROUP, /* the value that all of a batch's groups have, if they agree */
	LOAD_NOTHING,
};

/* Fills one word. */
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

/* What a GPU function needs beyond its steps. */
struct gpu_plan {
	struct step result;
	const struct catalog_field *fields; /* those that no step can fill */
	uint8_t field_count;
	struct step arguments[]; /* how a recipe reads each */
};

/* What a function needs to have its operands saved or scanned. */
struct operand_plan {
	struct operand_choice choice;
	const struct scan_rule *scan_rules; /* or NULL */
	struct step status;
	bool has_status;
	uint16_t offsets[CATALOG_MAX_ARGS]; /* of the arguments, in the saved call */
	uint8_t input_count;
	uint8_t field_count;
	struct catalog_field fields[]; /* the inputs first */
};

#define MOST_QUICK_WORDS 40

/* The steps as the quick trampoline runs them: for each word, the code that compares it. */
struct quick_plan {
	uint32_t name;
	uint32_t first_output;
	uint16_t offsets[MOST_QUICK_WORDS];
	uintptr_t code[MOST_QUICK_WORDS];
	uintptr_t entry; /* 0 if the function cannot take that path */
};

struct plan {
	struct quick_plan quick;
	const struct gpu_plan *gpu;	     /* or NULL */
	const struct operand_plan *operands; /* or NULL */
	const struct catalog_function *function;
	struct module *module;
	const char *symbol;
	const struct description *description; /* made when live text first needs it */
	struct plan *proxy;		       /* made when a worker thread first needs it */
	uint32_t id;
	uint32_t defined_in; /* the generation of the trace file that describes it */
	bool is_special;     /* it needs more than its steps */
	bool stays_special;  /* else only until a call has returned */
	bool has_returned;
	bool is_region; /* it has a name in `symbol`, and no module or words */
	bool is_proxy;	/* it stands for an open call of another thread, and has no words */
	uint8_t integer_bits;
	uint8_t input_words;
	uint8_t output_words;
	struct tally_rule tally_rule;
	struct step steps[]; /* one for each word, inputs first */
};

static inline bool is_call(const struct plan *plan)
{
	return !plan->is_region && !plan->is_proxy;
}

/* Whether a library only passes a call on to another, under the same name. */
static inline bool is_forwarding(const struct plan *caller, const struct plan *callee)
{
	return caller->function->name == callee->function->name && caller->module != callee->module;
}

/* Gives the hook its plan, or NULL without memory. Needs the critical section, as do the rest. */
struct plan *plan_make(struct hook *hook);
uint32_t plan_next_id(void);

const struct catalog_fields *plan_fields(const struct catalog_function *function,
					 const struct module *module);

#endif
