/* The catalog's `list` statements. Each is a string of words, for common/base/words.h. */
#ifndef DIAGTRACE_COMMON_CATALOG_LISTS_H
#define DIAGTRACE_COMMON_CATALOG_LISTS_H

/* The environment variables that a trace records. A word that ends in an underscore stands for
 * every name that starts with it. Such a prefix admits variables that we know nothing about, so
 * their text is kept only if they are among text_variables. */
extern const char catalog_thread_variables[];
extern const char catalog_other_variables[];
extern const char catalog_text_variables[];

/* Globs for the Python and conda packages whose versions a trace records, in lower case and with
 * underscores for dashes. */
extern const char catalog_packages[];

/* Globs for the libraries whose integers have 64 bits. */
extern const char catalog_wide_sonames[];

/* Globs for the libraries that define the functions of catalog_uncatalogued, and for those of the
 * functions that are not worth a warning. */
extern const char catalog_partly_catalogued_sonames[];
extern const char catalog_computes_nothing[];

/* The `untraced` libraries that have a traced one linked into them, which patching shows. */
extern const char catalog_patchable_libraries[];

/* The families that one of AMD's bench clients serves, and AMD's runtimes. */
extern const char catalog_rocm_client_families[];
extern const char catalog_rocm_runtime_families[];

/* data/cpu/fallbacks.def explains these. */
extern const char catalog_own_multipliers[];
extern const char catalog_products[];

/* data/cpu/option-words.def explains this. */
extern const char catalog_option_words[];

/* data/cpu/named-functions.def explains these. */
extern const char catalog_stack_switching_functions[];
extern const char catalog_caller_reading_functions[];
extern const char catalog_allocating_functions[];

/* data/translation.def explains these. */
extern const char catalog_prefixed_ex_forms[];
extern const char catalog_unmixed_solvers[];
extern const char catalog_mixed_gemv_stems[];
extern const char catalog_rocsolver_stems[];
extern const char catalog_library_settings[];

/* Globs for the functions that have each role of matrix_roles.h. */
extern const char catalog_factoring_functions[];
extern const char catalog_cholesky_functions[];
extern const char catalog_least_squares_functions[];
extern const char catalog_decomposing_functions[];
extern const char catalog_inverting_functions[];
extern const char catalog_solving_functions[];
extern const char catalog_matrix_vector_functions[];
extern const char catalog_matrix_matrix_functions[];

#endif
