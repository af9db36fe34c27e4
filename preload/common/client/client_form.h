/* The command that one of AMD's bench clients takes for a function. Printing and reading both go
 * by this description. Nothing here allocates, so that the preload may use it. */
#ifndef DIAGTRACE_COMMON_CLIENT_CLIENT_FORM_H
#define DIAGTRACE_COMMON_CLIENT_CLIENT_FORM_H

#include "common/base/words.h"
#include "common/call/call_draft.h"
#include "common/client/bench_line.h"

#define MOST_CLIENT_FLAGS 40

struct client_word {
	char text[48];
};

struct client_flag {
	struct span name;
	const char *argument; /* the catalog's name for the argument that it sets, or NULL */
	const char *fixed;    /* or else its value, which the function's name decides */
};

struct client_form {
	struct client_word function; /* after -f; empty if the client has only one */
	bool is_wide;		     /* --api 1 */
	bool is_alias;		     /* its line reads back as another function */
	bool joins_types;	     /* its last three flags become -r if they agree */
	const char *other_types;     /* a value of -r for the types that have no flag; or NULL */
	unsigned count;
	struct client_flag flags[MOST_CLIENT_FLAGS];
};

/* A flag that sets no argument of the function. `values` is NULL for a switch and # for a number.
 * Otherwise it is a list of words, and any word is accepted; if the list has the empty word, the
 * value may also be left out. */
struct client_option {
	const char *name;
	const char *values;
};

/* Another name for a flag: either another release's spelling, or a mistake in the library's log
 * that the client would refuse. */
struct client_synonym {
	const char *name;
	const char *meaning;
	bool is_slip;
};

struct bench_client {
	const char *family;
	const char *program;
	/* Fills in a zeroed form. False if the client cannot make this call. */
	bool (*describe)(const struct catalog_function *function, struct client_form *form);
	/* NULL if the client has no word for it. */
	const char *(*enumerator_word)(const struct field *field, const struct enumerator *member);
	struct client_word (*real_word)(double real, bool single_precision);
	bench_printer *print;
	const struct client_option *options;   /* ended by a NULL name */
	const struct client_synonym *synonyms; /* likewise */
	/* Flags with the values that the client gives them, as in "-r f32_r -m 128". A type that
	 * has none takes -r's. */
	const char *defaults;
	/* If set, a line that is read from a log is printed again by `print`, followed by the flags
	 * that `print` does not know. Otherwise the line keeps its own flags and their order. */
	bool respells;
};

extern const struct bench_client rocblas_client;
extern const struct bench_client rocsolver_client;
extern const struct bench_client hipblaslt_client;

bench_printer print_rocblas_command;
bench_printer print_rocsolver_command;
bench_printer print_hipblaslt_command;

bool describe_form(const struct bench_client *client, const struct catalog_function *function,
		   struct client_form *form);

/* Compares names without regard to case, dashes and underscores: the vendor has stride_A, strideA
 * and stridea. */
bool names_agree(struct span a, struct span b);

/* The catalog's spelling of the first of `names`, as in "trans|transa", that it has; or NULL. */
const char *argument_named(const struct catalog_function *function, struct span names);

/* Takes a list such as "-n --incx --a_type=x_type", and adds each flag whose argument the function
 * has. So one list serves the plain, batched and strided functions. */
void form_add_flags(struct client_form *form, const struct catalog_function *function,
		    const char *flags);

/* False if the client has no word for the value. A complex number gives its real part. */
bool value_word(const struct bench_client *client, const struct field *field, struct value value,
		struct client_word *word);

/* These two have bench_printer's result and `missing`. */
bool print_client_flag(FILE *out, const struct bench_client *client, const struct client_flag *flag,
		       const struct bench_command *command, uint64_t *missing);
bool print_client_form(FILE *out, const struct bench_client *client,
		       const struct bench_command *command, uint64_t *missing);

/* What rocsolver-bench takes for a size, leading dimension or stride that it is not given, or -1 if
 * that is not known. */
int64_t rocsolver_default(const struct routine *routine, const uint64_t *inputs, const char *name);

/* rocBLAS and rocSOLVER spell their enumerations alike. */
const char *roc_enumerator_word(const struct field *field, const struct enumerator *member);

#endif
