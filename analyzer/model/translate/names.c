#include "model/translate/names.h"

#include "common/base/intern.h"
#include "common/catalog/replay_rules.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* The first that fits counts. */
static const struct {
	const char *family;
	const char *prefix;
} prefixes[] = {
	{"blas", ""},
	{"cblas", "cblas_"},
	{"lapack", ""},
	{"lapacke", "LAPACKE_"},
	{"cublas", "cublasXt"},
	{"cublas", "cublas"},
	{"cusolver", "cusolverDn"},
	{"rocblas", "rocblas_"},
	{"rocsolver", "rocsolver_"},
};

/* Another algorithm for the same problem, or another name for it. */
static const struct {
	const char *stem;
	const char *variant;
} variants[] = {
	{"gemm", "gemm3m"}, {"gemmt", "gemmtr"}, {"herk", "herk3m"},
	{"syrk", "syrk3m"}, {"getrf", "getrf2"}, {"potrf", "potrf2"},
};

/* Ex forms whose name gives only the precision of the arithmetic. */
#define PREFIXED_EX_FORMS "sgemm cgemm cgemm3m cherk cherk3m csyrk csyrk3m"

/* cuSOLVER's refining solvers, where the lower precision is no lower. */
#define UNMIXED_SOLVERS "ssgesv ddgesv ccgesv zzgesv ssgels ddgels ccgels zzgels"

/* cuBLAS writes all three of their letters as capitals. */
#define MIXED_GEMV_STEMS "shgemv ssgemv stgemv"

static const struct {
	const char *name;
	const char *aliases;
	const char *stems; /* NULL for all */
} argument_names[] = {
	{"transa", "trans", NULL},
	{"layout", "matrixlayout", NULL},
	{"batchcount", "batchsize", NULL},
	{"side", "mode", "dgmm"},
	{"alpha", "sa da ca za", "axpy scal sscal dscal"},
	{"b", "cb", "rotg"},
	{"c", "sc", "rot"},
	{"s", "ss cs", "rot"},
	{"d1", "sd1 dd1", "rotmg"},
	{"d2", "sd2 dd2", "rotmg"},
	{"x1", "sx1 dx1 b1", "rotmg"},
	{"y1", "sy1 dy1 b2", "rotmg"},
	{"lda", "ldda", NULL},
	{"ldb", "lddb", NULL},
	{"ldb", "ldc", "gels"},
	{"compz", "evect", "steqr stedc"},
	{"jobz", "evect", NULL},
	{"range", "erange srange", NULL},
	{"jobu", "leftsvect", NULL},
	{"jobvt", "rightsvect", NULL},
	{"ldvt", "ldv", "gesvd gesvdx"},
};

static bool cut_suffix(char *name, const char *suffix)
{
	size_t length = strlen(name);
	size_t suffix_length = strlen(suffix);
	if (length <= suffix_length || strcmp(name + length - suffix_length, suffix) != 0)
		return false;
	name[length - suffix_length] = '\0';
	return true;
}

static const char *without_prefix(const struct routine *routine)
{
	for (size_t i = 0; i < COUNT(prefixes); i++) {
		size_t length = strlen(prefixes[i].prefix);
		if (strcmp(routine->family, prefixes[i].family) == 0 &&
		    strncmp(routine->name, prefixes[i].prefix, length) == 0)
			return routine->name + length;
	}
	return NULL;
}

static enum batching cut_batching(char *name)
{
	if (cut_suffix(name, "_strided_batched") || cut_suffix(name, "StridedBatched"))
		return BATCH_STRIDED;
	return cut_suffix(name, "_batched") || cut_suffix(name, "Batched") ? BATCH_POINTERS
									   : BATCH_NONE;
}

bool read_operation_name(const struct routine *routine, struct operation *operation)
{
	*operation = (struct operation){.stem = LT_STEM};
	if (is_among(routine->name, "cublasLtMatmul hipblasLtMatmul"))
		return true;
	const char *rest = without_prefix(routine);
	char name[OPERATION_NAME_SIZE];
	if (!rest || !*rest || snprintf(name, sizeof name, "%s", rest) >= (int)sizeof name)
		return false;

	cut_suffix(name, "_sub");
	cut_suffix(name, "_work");
	bool is_ex = cut_suffix(name, "_ex") || cut_suffix(name, "Ex");
	operation->batching = cut_batching(name);
	for (char *letter = name; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);

	const char *stem = name + 1;
	if (is_ex)
		stem = name + is_among(name, PREFIXED_EX_FORMS);
	else if (is_among(name, UNMIXED_SOLVERS))
		stem = name + 2;
	if (!is_ex && !(name[0] == 'x' && strcmp(routine->family, "cusolver") == 0))
		operation->precision = name[0];
	for (size_t i = 0; i < COUNT(variants); i++)
		if (strcmp(stem, variants[i].variant) == 0)
			stem = variants[i].stem;
	if (strcmp(routine->family, "cublas") == 0 && strcmp(stem, "getri") == 0)
		stem = "getri_outofplace";
	operation->stem = intern_text(stem);
	return true;
}

static const struct spelling {
	const char *families;
	const char *prefix;
	const char *batching[3];
	const char *ex;
	bool has_capitals;
} spellings[] = {
	[TARGET_CPU] = {"blas lapack", "", {""}, NULL, false},
	[TARGET_CUBLAS] = {"cublas", "cublas", {"", "Batched", "StridedBatched"}, "Ex", true},
	[TARGET_CUSOLVER] = {"cusolver", "cusolverDn", {"", "Batched"}, NULL, true},
	[TARGET_ROCBLAS] =
		{"rocblas", "rocblas_", {"", "_batched", "_strided_batched"}, "_ex", false},
	[TARGET_ROCSOLVER] =
		{"rocsolver", "rocsolver_", {"", "_batched", "_strided_batched"}, NULL, false},
};

bool start_target_draft(struct call_draft *draft, const struct operation *operation,
			enum target target)
{
	if (target == TARGET_CUBLASLT || target == TARGET_HIPBLASLT)
		return strcmp(operation->stem, LT_STEM) == 0 &&
		       draft_start_named(draft,
					 span_of(target == TARGET_CUBLASLT ? "cublasLtMatmul"
									   : "hipblasLtMatmul"));

	const struct spelling *spelling = &spellings[target];
	const char *batching = spelling->batching[operation->batching];
	const char *ex = operation->precision ? "" : spelling->ex;
	if (!batching || !ex)
		return false;
	const char *stem = operation->stem;
	if (target == TARGET_CUBLAS && strcmp(stem, "getri_outofplace") == 0)
		stem = "getri";

	char name[2 * OPERATION_NAME_SIZE];
	snprintf(name, sizeof name, "%s%.1s%s%s%s", spelling->prefix, &operation->precision, stem,
		 batching, ex);
	size_t capitals = !spelling->has_capitals ? 0 : is_among(stem, MIXED_GEMV_STEMS) ? 3 : 1;
	for (char *letter = name + strlen(spelling->prefix); capitals-- > 0; letter++)
		*letter = (char)toupper((unsigned char)*letter);
	/* A variant such as hgemm is in few CPU libraries, so cuBLAS's is the better line. */
	return draft_start_named(draft, span_of(name)) &&
	       !catalog_find_rule(draft->function->routine->catalog, RULE_VARIANT) &&
	       is_among(draft->function->routine->family, spelling->families);
}

const char *common_argument_name(const struct operation *operation, const char *name)
{
	char joined[OPERATION_NAME_SIZE];
	size_t length = 0;
	for (; *name && length < sizeof joined - 1; name++)
		if (*name != '_')
			joined[length++] = *name;
	joined[length] = '\0';
	for (size_t i = 0; i < COUNT(argument_names); i++)
		if (is_among(joined, argument_names[i].aliases) &&
		    (!argument_names[i].stems ||
		     is_among(operation->stem, argument_names[i].stems)))
			return argument_names[i].name;
	return intern_text(joined);
}
