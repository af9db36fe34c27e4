/* Every traced function, described once. The tables are generated from the files in data/. They
 * hold offsets in place of pointers, so that loading the preload relocates none of them. */
#ifndef DIAGTRACE_COMMON_CATALOG_CATALOG_H
#define DIAGTRACE_COMMON_CATALOG_CATALOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum catalog_type {
	CATALOG_VOID,
	CATALOG_INT, /* the library's integer or LOGICAL: 32 bits, or 64 in an ILP64 build */
	CATALOG_I32,
	CATALOG_I64,
	CATALOG_U32,
	CATALOG_U64,
	CATALOG_CHAR,	/* an option letter; only the first character counts */
	CATALOG_STRING, /* a name or message; only ever passed by reference */
	CATALOG_ENUM,	/* 32 bits, with names */
	CATALOG_F32,
	CATALOG_F64,
	CATALOG_C32,
	CATALOG_C64,
	CATALOG_POINTER, /* a callback or opaque pointer, never followed */
	CATALOG_U8,
	CATALOG_U16,
	CATALOG_ADDRESS,  /* a pointer whose own value is of interest: a stream, a device buffer */
	CATALOG_HANDLE,	  /* a library's context, which calls are grouped by */
	CATALOG_HANDLE32, /* the same as an int */
	CATALOG_STRUCT,	  /* by value, with no floating-point member if it is 16 bytes or less */
	CATALOG_I8,
	CATALOG_I16,
	CATALOG_F16, /* as a scalar, this and the next are passed as 16-bit integers */
	CATALOG_BF16,
	CATALOG_E5M2, /* 8-bit reals, only ever in arrays */
	CATALOG_E4M3,
	CATALOG_SCALAR, /* a number whose format depends on the other arguments */
	CATALOG_LIST,	/* integers, which a state rule gives as a text with commas between */
};

enum catalog_passing {
	CATALOG_BY_VALUE,
	CATALOG_BY_REFERENCE, /* a pointer to one scalar, safe to read unless null */
	CATALOG_ARRAY,
	/* A pointer to one scalar, which is read only if its state rule says that it is on the
	 * host. */
	CATALOG_MAYBE_ON_DEVICE,
	/* Not passed at all: its state rule computes it. Such arguments come last. */
	CATALOG_DERIVED,
};

/* An argument's part in a batch whose members come in groups. */
enum catalog_grouping {
	CATALOG_UNGROUPED,
	CATALOG_GROUP_COUNT,
	CATALOG_PER_GROUP, /* a scalar by reference that is followed by those of the other groups */
	CATALOG_PER_MEMBER, /* an array that is passed as a list of addresses; it has no `extent` */
};

enum catalog_direction {
	CATALOG_IN = 1,
	CATALOG_OUT = 2,
	CATALOG_INOUT = CATALOG_IN | CATALOG_OUT,
};

enum catalog_abi {
	CATALOG_ABI_C,
	CATALOG_ABI_FORTRAN, /* a hidden length follows for each CHAR and STRING argument */
};

enum catalog_flag {
	CATALOG_OFF_BY_DEFAULT = 1, /* does so little that tracing would distort its caller */
	CATALOG_NO_BENCH = 2,	    /* computes nothing that is worth repeating */
	CATALOG_VARIADIC = 4,
	CATALOG_DEVICE_WORK = 8, /* the driver call that puts a kernel, copy or fill on a device */
	CATALOG_POLLS = 16,	 /* is called in a loop until something has happened */
	CATALOG_JOINS_JOB = 32,	 /* starts a rank, which is no sign of waiting for the others */
	CATALOG_WAITS = 64,	 /* returns only when a device has finished earlier work */
};

/* An offset into the code of the expressions. */
typedef uint32_t catalog_expression;
#define CATALOG_NO_EXPRESSION 0

/* An offset into catalog_state_code, or 0. See state_rules.h. */
typedef uint32_t catalog_state_rule;

struct catalog_arg {
	uint32_t name;		   /* as in the reference prototype, in lower case */
	catalog_expression extent; /* elements in an array, if known */
	catalog_state_rule state_rule;
	uint16_t enumeration;
	uint16_t struct_size;
	uint8_t type; /* of the scalar, or of an array's elements */
	uint8_t passing;
	uint8_t direction;
	uint8_t grouping;
};

/* How a function's status tells of a failure. */
enum status_kind {
	STATUS_NONE,
	STATUS_CODE,	/* any value but 0 is an error code */
	STATUS_INFO,	/* as in LAPACK: -N blames argument N, and a positive value the data */
	STATUS_SUCCESS, /* 0, or a null pointer, is the failure */
	STATUS_SIGNED,	/* a negative value is an error code, and a positive one a warning */
};

struct catalog_status {
	uint32_t source; /* the name of an output, or "result" */
	uint8_t kind;
	bool only_if_enum;
};

struct catalog_function {
	uint32_t symbol; /* undecorated: dgemm, cblas_dgemm, LAPACKE_dgesv */
	uint32_t name;	 /* as documented; several symbols may share one */
	uint32_t first_arg;
	catalog_expression flops;
	catalog_expression query; /* not zero when the call only asks for a workspace size */
	/* A function with either of these is hooked even when it is not recorded. */
	catalog_state_rule on_entry;
	catalog_state_rule on_success; /* that is, unless its status tells of an error */
	uint16_t result_enumeration;
	uint8_t result_type;
	uint8_t arg_count;
	uint8_t family;
	uint8_t abi;
	uint8_t flags;
	uint8_t status; /* an index into catalog_statuses */
};

/* The standard interface that a family on the CPU belongs to. */
enum catalog_interface {
	INTERFACE_OTHER,
	INTERFACE_BLAS,
	INTERFACE_LAPACK,
};

/* A set of functions that users select by one name, such as lapack or cublas. Each uint32_t but
 * version_scale is for catalog_text, and 0 is the empty string. The README explains the clauses
 * that set these members. */
struct catalog_family {
	uint32_t name;
	uint32_t title;		    /* a report's name for its group */
	uint32_t sonames;	    /* globs for the libraries that are known to serve it */
	uint32_t system_sonames;    /* of the distribution's default library, best first */
	uint32_t installed_sonames; /* what sysinfo asks the loader for when it has no trace */

	/* Functions that tell a library's version without initialising it. */
	uint32_t version_by_property; /* takes 0, 1 or 2 for the part, and a pointer to an int */
	uint32_t version_as_number;   /* takes a pointer to an int */
	uint32_t version_scale;	      /* what that int counts a major version as */
	uint32_t version_as_text;     /* takes a buffer and its size */
	uint32_t version_in_parts;    /* takes three pointers to size_t */

	/* What a C program that calls it includes and links. */
	uint32_t c_header;
	uint32_t c_library;

	/* How it makes a function's name from an operation such as gemm. */
	uint32_t name_prefixes;	 /* the first is the one that a translation writes */
	uint32_t batch_suffixes; /* for a list of pointers, then for a strided batch */
	uint32_t typed_suffix;	 /* marks a function whose arguments give its data types */
	uint32_t typed_letter;	 /* marks the same, in the place of the precision */
	bool capital_precision;
	bool translated;

	bool communicates; /* its time is spent on other ranks, and is not numerical work */
	/* Its calls to its own functions are only ways to reach the same work, and are not seen. */
	bool outermost_only;
	bool is_gpu; /* a call may return before its work is done */
	uint8_t interface;
	uint8_t status; /* for a function of the family that this build does not know */

	/* Indices of families. Each is the family's own if it has no such clause. */
	uint8_t parent;	  /* the family whose name also selects this one in a filter */
	uint8_t group;	  /* the first of the families that one library file may serve together */
	uint8_t built_on; /* the family that this one's libraries call to do their work */
};

/* Some releases of a library export one function's symbol with another's arguments. */
struct catalog_replacement {
	uint32_t sonames; /* globs for those releases */
	uint32_t exports; /* a symbol that only they define, since a package may change a soname */
	uint16_t replaced;
	uint16_t function;
};

struct catalog_enumerator {
	int32_t value;
	uint32_t name; /* the BLAS letter for transposition, side, fill and diagonal */
};

struct catalog_enumeration {
	uint32_t name;
	uint32_t first_enumerator;
	uint32_t count;
	bool is_bit_set; /* a value may combine several enumerators */
};

extern const char catalog_strings[];
extern const struct catalog_arg catalog_args[];
extern const struct catalog_function catalog_functions[];
extern const struct catalog_family catalog_families[];
extern const struct catalog_status catalog_statuses[];
extern const struct catalog_enumerator catalog_enumerators[];
extern const struct catalog_enumeration catalog_enumerations[];
extern const struct catalog_replacement catalog_replacements[];
extern const uint32_t catalog_replacement_count;
extern const uint32_t catalog_function_count;
extern const uint32_t catalog_family_count;
extern const uint32_t catalog_enumeration_count;

#define CATALOG_MAX_FAMILIES (UINT8_MAX + 1) /* all that a uint8_t can index */
#define CATALOG_MAX_ARGS 64

static inline bool catalog_type_is_complex(unsigned type)
{
	return type == CATALOG_C32 || type == CATALOG_C64;
}

static inline const char *catalog_text(uint32_t offset)
{
	return catalog_strings + offset;
}

static inline const struct catalog_arg *catalog_args_of(const struct catalog_function *function)
{
	return catalog_args + function->first_arg;
}

static inline const struct catalog_family *
catalog_family_of(const struct catalog_function *function)
{
	return &catalog_families[function->family];
}

/* Whether it is of BLAS or LAPACK, on the host. */
static inline bool catalog_is_linear_algebra(const struct catalog_function *function)
{
	return catalog_family_of(function)->interface != INTERFACE_OTHER;
}

/* The position of the argument that counts a batch's groups, or -1. */
static inline int catalog_group_count_arg(const struct catalog_function *function)
{
	for (int i = 0; i < function->arg_count; i++)
		if (catalog_args_of(function)[i].grouping == CATALOG_GROUP_COUNT)
			return i;
	return -1;
}

/* The function with exactly this undecorated symbol, or NULL. */
const struct catalog_function *catalog_find(const char *symbol, size_t length);

/* NULL if this build has no family of that name. */
const struct catalog_family *catalog_find_family(const char *name);

enum catalog_interface catalog_interface_of(const char *family);

struct catalog_spelling {
	const struct catalog_function *function;
	bool wide_integers; /* the symbol has a 64 suffix */
	bool bare;	    /* a Fortran name with no decoration, as any C function might have */
};

/* Recognises a library's spelling of a function: dgemm_, DGEMM, scipy_cblas_dgemm64_. It runs on
 * every symbol of every loaded object, allocates nothing and does not depend on the locale. */
bool catalog_recognise(const char *symbol, struct catalog_spelling *spelling);

#define CATALOG_FILTER_INDEX_BITS 20

extern const uint32_t catalog_spelling_filter[1U << (CATALOG_FILTER_INDEX_BITS - 5)];

/* A filter that rejects nine in ten uncatalogued symbols without reading their names. It takes the
 * hash that an object's GNU hash table holds for the symbol, whose lowest bit is not part of the
 * hash. */
static inline bool catalog_may_recognise(uint32_t gnu_hash)
{
	uint32_t index = (gnu_hash | 1) * 0x9e3779b1U >> (32 - CATALOG_FILTER_INDEX_BITS);
	return catalog_spelling_filter[index / 32] >> index % 32 & 1;
}

/* Loads the lookup tables into the processor's cache. It pays before many lookups. */
void catalog_warm_up(void);

/* `values` has an entry for each argument: its number, its upper-case letter's code or its
 * enumerator's value, and NaN where unknown. Gives NaN for CATALOG_NO_EXPRESSION, and when the
 * answer depends on an unknown value. */
double catalog_evaluate(catalog_expression expression, const double *values);
bool catalog_expression_reads(catalog_expression expression, unsigned argument);

#endif
