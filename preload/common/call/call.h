/* A call as every view sees it, whatever it was read from. The descriptions that it points to are
 * interned, and last as long as the process. */
#ifndef DIAGTRACE_COMMON_CALL_CALL_H
#define DIAGTRACE_COMMON_CALL_CALL_H

#include "common/call/enumerators.h"
#include "common/catalog/catalog.h"
#include "common/format/trace_format.h"

struct field {
	const char *name;
	const struct enumeration *enumeration;
	uint16_t type;
	uint8_t role;
	bool is_list; /* a text of integers with commas between */
	uint16_t word;
	int16_t catalog_arg; /* or -1 */
};

/* A function's name and values, whichever library serves it. */
struct routine {
	const char *name;
	const char *family;
	const struct catalog_function *catalog; /* NULL if this build does not know it */
	const struct field *fields;
	const struct field *status;  /* the output that tells of a failure, if any */
	const struct field *warning; /* the output that tells of trouble despite the status */
	const struct field *kernel;  /* the input that names a launch's kernel, if any */
	uint64_t shape_words; /* a bit for each input word that tells one shape from another */
	uint16_t field_count;
	uint16_t input_words;
	uint16_t output_words;
	uint8_t status_kind;
	bool has_references; /* to texts or handles */
	bool is_gpu;
	bool is_linear_algebra; /* of BLAS or LAPACK, on the host */
	bool is_region;		/* named by the program, and no function at all */
	/* On a worker thread, it stands for the call on another thread that gave out the work. It
	 * appears only as a caller. */
	bool is_proxy;
	/* Its fields come from a log, and not from the catalog. Its last input word before the mask
	 * is its operation count. */
	bool is_named_by_log;
};

struct object_file {
	const char *path;
	const char *soname;
	const char *build_id; /* in hexadecimal; may be empty */
};

struct code_address {
	const struct object_file *object; /* or NULL, and then the offset is an address */
	uint64_t offset;
};

/* Return addresses, innermost first. */
struct program_stack {
	const struct code_address *frames;
	size_t count;
};

struct source_file {
	const char *path; /* or a name such as <string>; NULL if it is not known */
	/* As they were during the run, or 0 if the file's text cannot be trusted. */
	uint64_t size;
	uint64_t modified_ns;
	uint64_t language; /* an enum source_language */
};

/* A line of the user's code. It is interned, as its file is. */
struct source_line {
	const struct source_file *file;
	const char *function; /* or NULL */
	uint64_t line;	      /* or 0 */
};

struct function {
	const struct routine *routine;
	const char *symbol;
	const struct object_file *library; /* or NULL */
	uint64_t integer_bits;		   /* or 0 */
	uint64_t flags;			   /* of enum trace_function_flag */
};

struct handle {
	uint64_t address;
	uint64_t serial; /* addresses are reused */
	const struct process *process;
};

struct thread_identity {
	const struct process *process;
	uint32_t pid;
	uint32_t tid;
};

enum ending {
	ENDED_BY_RETURN,
	ENDED_BY_UNWINDING,
	ENDED_UNFINISHED, /* the process ended in it, or is in it still */
	ENDED_UNKNOWN,	  /* the input has lost its end */
};

/* Where DIAGTRACE_CAPTURE saved a call's operands. It is interned. */
struct operand_file {
	const char *path;
	const char *libraries; /* for --lib, if the call's own library is not enough; or NULL */
	uint64_t threads;      /* the library's, or 0 if not known */
};

/* What DIAGTRACE_CHECK=nan found. An Inf counts as a NaN. */
enum nan_state {
	NAN_NONE,     /* clean, or not checked */
	NAN_HANDED,   /* in an input */
	NAN_MADE,     /* in an output, though every input was scanned and clean */
	NAN_RETURNED, /* in an output, but some input could not be scanned */
};

/* A trace stores these numbers. */
enum place_layout {
	PLACE_NONE = 0,
	PLACE_IN_VECTOR = 1,
	PLACE_IN_COLUMN_MAJOR = 2,
	PLACE_IN_ROW_MAJOR = 3,
};

/* An element of a matrix as it was passed, before any transposition, however it is stored. A vector
 * is one column. Rows and columns count from 0. */
struct nan_place {
	enum place_layout layout;
	uint64_t row;
	uint64_t column;
	uint64_t rows;
	uint64_t columns;
	uint64_t offset; /* in elements, from the address of the array or of the batch's member */
	uint64_t member; /* of a batch, from 1; or 0 */
};

struct nan_report {
	enum nan_state state;
	bool is_infinite;     /* the argument holds an Inf and no NaN */
	const char *argument; /* its name, or "result"; NULL with NAN_NONE */
	struct nan_place place;
};

/* What a summary knows of the calls that it has aggregated, beyond their sums. */
struct call_totals {
	uint64_t min_ns;
	uint64_t max_ns;
	uint64_t last_start_ns;
	/* The first call's number among the calls to its function in its thread's summary, or in a
	 * reduced trace among those of the whole process. 0 if it is not known. */
	uint64_t ordinal;
	/* The calls whose work on a device was all measured, and the time of that work. */
	uint64_t timed_calls;
	uint64_t timed_ns;
	uint32_t entry;	      /* its id in its stream of totals, or 0 */
	bool scalars_dropped; /* they had many real values or handles, so those are unknown */
	bool args_dropped;    /* they had many shapes, so the inputs are unknown */
	bool are_counted;     /* they were tiny, and only counted; `args_dropped` is set too */
};

struct call {
	const struct function *function;
	struct call *caller;
	const struct thread_identity *thread;
	const struct handle *handle;	   /* its own, or else its caller's */
	const struct handle *outer_handle; /* that of the outermost call on its stack with one */
	const struct object_file *site_object;
	uint64_t site_offset; /* an address if there is no object */
	/* A line of a log or an entry of a summary may stand for many calls, and then the times are
	 * sums. The count is 0 for an entry that is there only as the caller of others. */
	uint64_t count;
	/* Calls whose work went into a GPU graph. They took host time but did not run, so they are
	 * not in `count`. */
	uint64_t captured;
	/* NULL unless it comes from a summary or sums repeated calls. start_ns is then the first
	 * call's. */
	const struct call_totals *totals;
	uint64_t start_ns;   /* from the start of the earliest process among the inputs */
	uint64_t elapsed_ns; /* as far as is known, if it did not return */
	uint64_t nested_ns;
	uint64_t device_ns; /* of the work that it and its callees launched, if measured */
	const uint64_t *inputs;
	const uint64_t *outputs;		 /* NULL unless it returned */
	const char *vendor_command;		 /* from the log that it is in, interned; or NULL */
	const char *left_out;			 /* as in struct bench_totals, interned; or NULL */
	const struct operand_file *operand_file; /* or NULL */
	const struct program_stack *stack;	 /* at its outermost caller, or NULL */
	/* The line of the script that made its level-1 call, or NULL. See also call_source. */
	const struct source_line *source;
	struct code_address outer_site; /* of its level-1 call, if it is nested */
	/* The correlation numbers of the device work that it launched itself. */
	const uint32_t *launches;
	uint32_t launch_count;
	/* How many of its own launches certainly put work on a device, and how many of those have
	 * no device time. */
	uint64_t sure_launches;
	uint64_t untimed_launches;
	void *consumer_data; /* NULL at first */
	struct nan_report nan;
	uint32_t depth;
	uint32_t region_depth;	/* how many of its callers are regions */
	uint32_t solver_levels; /* its callers outside any BLAS, LAPACK or GPU call, less regions */
	enum ending ending;
	bool is_query;		/* asks for a workspace size, or is part of a call that does */
	bool is_on_worker;	/* it ran on a library's worker thread, beside its caller */
	bool is_logged;		/* it is from a log: no start, and a time of 0 is unknown */
	bool may_be_cut;	/* its log ends in a number, which may have lost digits */
	bool lacks_device_time; /* of some of the work that it or its callees launched */
	bool is_estimated;	/* its time was not measured */
	bool is_replayed;	/* a GPU graph ran it, so it has totals, and took no host time */
	bool has_counted_calls; /* some calls inside it have no records */
};

typedef void call_sink(void *context, struct call *call);

enum value_kind {
	VALUE_UNKNOWN,
	VALUE_SIGNED,
	VALUE_UNSIGNED,
	VALUE_ADDRESS,
	VALUE_REAL,
	VALUE_COMPLEX,
	VALUE_LETTER,
	VALUE_TEXT,
};

struct value {
	enum value_kind kind;
	bool single_precision;
	int64_t integer; /* also a letter's code and an enumerator's value */
	double real;
	double imaginary;
	const char *text;
	bool is_list; /* as for a field */
};

/* Interns a routine. Takes the name, family, catalog entry, word counts and fields from `draft`,
 * less each field's catalog argument, and works out the rest. */
const struct routine *routine_intern(const struct routine *draft);

/* `words` are the inputs or the outputs, as the field's role says; NULL gives an unknown value. The
 * word of a text or a handle is a pointer to it. */
struct value field_value(const struct routine *routine, const struct field *field,
			 const uint64_t *words);

static inline struct value call_value(const struct call *call, const struct field *field)
{
	return field_value(call->function->routine, field,
			   field->role == FIELD_INPUT ? call->inputs : call->outputs);
}

static inline bool code_address_is_known(struct code_address address)
{
	return address.object || address.offset;
}

static inline struct code_address call_site(const struct call *call)
{
	return (struct code_address){call->site_object, call->site_offset};
}

/* The program's own calls are level 1, in a region or not. */
static inline uint32_t call_level(const struct call *call)
{
	return call->depth - call->region_depth + !call->function->routine->is_region;
}

static inline bool call_was_only_counted(const struct call *call)
{
	return call->totals && call->totals->are_counted;
}

/* For BLAS and LAPACK, its level as if no solver above it had been traced. For any other call, its
 * plain level. */
static inline uint32_t call_blas_level(const struct call *call)
{
	return call_level(call) -
	       (call->function->routine->is_linear_algebra ? call->solver_levels : 0);
}

/* Whether the program made the call, or it is the outermost BLAS or LAPACK call beneath a solver.
 * Its arguments and its failure are then the caller's doing, and not a library's own business. */
static inline bool call_is_outermost(const struct call *call)
{
	return call_blas_level(call) == 1 && !call->function->routine->is_region;
}

static inline bool field_is_bit_set(const struct routine *routine, const struct field *field)
{
	if (!routine->catalog || field->catalog_arg < 0)
		return false;
	const struct catalog_arg *arg = &catalog_args_of(routine->catalog)[field->catalog_arg];
	return catalog_enumerations[arg->enumeration].is_bit_set;
}

static inline bool field_is_in_shape(const struct routine *routine, const struct field *field)
{
	return field->role == FIELD_INPUT && (routine->shape_words >> field->word & 1);
}

/* What a list stands for in an expression. NaN if the text is no list of integers. */
double list_product(const char *text);

/* Fills in each argument's value, in the form that catalog_evaluate takes. */
void routine_numbers(const struct routine *routine, const uint64_t *inputs,
		     double numbers[CATALOG_MAX_ARGS]);

/* NaN if it is not known. */
double routine_flops(const struct routine *routine, const uint64_t *inputs);

bool routine_is_queried(const struct routine *routine, const uint64_t *inputs);

/* A warning counts too. */
bool call_failed(const struct call *call);

/* The call's warning if it has one, and otherwise its status. The function must have a status. */
const struct field *call_verdict(const struct call *call);

/* NULL unless it launches a kernel whose name is known. */
static inline const char *call_kernel(const struct call *call)
{
	const struct field *kernel = call->function->routine->kernel;
	return kernel ? call_value(call, kernel).text : NULL;
}

/* Of the calls that it stands for, those whose work on a device was all timed. */
struct timed_calls {
	uint64_t count;
	uint64_t device_ns;
};

static inline struct timed_calls call_timed_on_device(const struct call *call)
{
	if (call->totals)
		return (struct timed_calls){call->totals->timed_calls, call->totals->timed_ns};
	bool is_timed = call->count > 0 && call->device_ns > 0 && !call->lacks_device_time;
	return is_timed ? (struct timed_calls){call->count, call->device_ns}
			: (struct timed_calls){0};
}

/* What a call or a sum of calls is ranked by. */
static inline uint64_t cost_ns(uint64_t host_ns, uint64_t device_ns)
{
	return device_ns > host_ns ? device_ns : host_ns;
}

#define FOR_EACH_FIELD(each, routine) \
	for (const struct field *(each) = (routine)->fields; \
	     (each) < (routine)->fields + (routine)->field_count; (each)++)

#endif
