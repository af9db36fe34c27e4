#include "model/translate/names.h"

#include "common/base/intern.h"
#include "common/base/words.h"
#include "common/catalog/lists.h"
#include "common/catalog/replay_rules.h"
#include "common/catalog/translation.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static bool cut_suffix(char *name, const char *suffix)
{
	size_t length = strlen(name);
	size_t suffix_length = strlen(suffix);
	if (length <= suffix_length || strcmp(name + length - suffix_length, suffix) != 0)
		return false;
	name[length - suffix_length] = '\0';
	return true;
}

/* The longest prefix that fits counts. NULL if the family has prefixes and none fits. */
static const char *without_prefix(const struct catalog_family *family, const char *name)
{
	const char *rest = family->name_prefixes ? NULL : name;
	for (const char *list = catalog_text(family->name_prefixes); *list;) {
		struct span prefix = next_word(&list);
		if (strncmp(name, prefix.start, prefix.length) == 0 &&
		    (!rest || name + prefix.length > rest))
			rest = name + prefix.length;
	}
	return rest;
}

/* False if the family has no such batches. */
static bool batch_suffix(const struct catalog_family *family, enum batching batching,
			 char suffix[WORD_SIZE])
{
	const char *list = catalog_text(family->batch_suffixes);
	*suffix = '\0';
	for (enum batching each = BATCH_POINTERS; each <= batching; each++)
		if (!copy_next_word(&list, suffix))
			return false;
	return true;
}

/* The strided suffix is tried first, since it ends with the other. */
static enum batching cut_batching(const struct catalog_family *family, char *name)
{
	char suffix[WORD_SIZE];
	for (enum batching each = BATCH_STRIDED; each > BATCH_NONE; each--)
		if (batch_suffix(family, each, suffix) && cut_suffix(name, suffix))
			return each;
	return BATCH_NONE;
}

bool read_operation_name(const struct routine *routine, struct operation *operation)
{
	*operation = (struct operation){.stem = LT_STEM};
	if (is_among(routine->name, "cublasLtMatmul hipblasLtMatmul"))
		return true;
	const struct catalog_family *family = catalog_find_family(routine->family);
	const char *rest =
		family && family->translated ? without_prefix(family, routine->name) : NULL;
	char name[OPERATION_NAME_SIZE];
	if (!rest || !*rest || snprintf(name, sizeof name, "%s", rest) >= (int)sizeof name)
		return false;

	cut_suffix(name, "_sub");
	cut_suffix(name, "_work");
	bool is_ex = family->typed_suffix && cut_suffix(name, catalog_text(family->typed_suffix));
	operation->batching = cut_batching(family, name);
	for (char *letter = name; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);

	const char *stem = name + 1;
	if (is_ex)
		stem = name + is_among(name, catalog_prefixed_ex_forms);
	else if (is_among(name, catalog_unmixed_solvers))
		stem = name + 2;
	if (!is_ex && name[0] != *catalog_text(family->typed_letter))
		operation->precision = name[0];
	FOR_EACH_ALIAS(alias, ALIAS_OPERATION)
		if (is_among(stem, catalog_text(alias->others)))
			stem = catalog_text(alias->name);
	/* cuBLAS's getri writes to a second matrix, and LAPACK's does not. */
	if (strcmp(routine->family, "cublas") == 0 && strcmp(stem, "getri") == 0)
		stem = "getri_outofplace";
	operation->stem = intern_text(stem);
	return true;
}

/* The first family of each target gives the spelling of its names. */
static const char *const target_families[] = {
	[TARGET_CPU] = "blas lapack",	  [TARGET_CUBLAS] = "cublas",
	[TARGET_CUSOLVER] = "cusolver",	  [TARGET_ROCBLAS] = "rocblas",
	[TARGET_ROCSOLVER] = "rocsolver",
};

static const char *first_word(const char *list, char word[WORD_SIZE])
{
	copy_next_word(&list, word);
	return word;
}

bool start_target_draft(struct call_draft *draft, const struct operation *operation,
			enum target target)
{
	if (target == TARGET_CUBLASLT || target == TARGET_HIPBLASLT)
		return strcmp(operation->stem, LT_STEM) == 0 &&
		       draft_start_named(draft,
					 span_of(target == TARGET_CUBLASLT ? "cublasLtMatmul"
									   : "hipblasLtMatmul"));

	char word[WORD_SIZE];
	char batching[WORD_SIZE];
	const struct catalog_family *family =
		catalog_find_family(first_word(target_families[target], word));
	if (!family || !batch_suffix(family, operation->batching, batching) ||
	    (!operation->precision && !family->typed_suffix))
		return false;
	const char *prefix = first_word(catalog_text(family->name_prefixes), word);
	const char *ex = operation->precision ? "" : catalog_text(family->typed_suffix);
	const char *stem = operation->stem;
	if (target == TARGET_CUBLAS && strcmp(stem, "getri_outofplace") == 0)
		stem = "getri";

	char name[3 * WORD_SIZE + OPERATION_NAME_SIZE];
	snprintf(name, sizeof name, "%s%.1s%s%s%s", prefix, &operation->precision, stem, batching,
		 ex);
	size_t capitals = !family->capital_precision		     ? 0
			  : is_among(stem, catalog_mixed_gemv_stems) ? 3
								     : 1;
	for (char *letter = name + strlen(prefix); capitals-- > 0; letter++)
		*letter = (char)toupper((unsigned char)*letter);
	/* A variant such as hgemm is in few CPU libraries, so cuBLAS's is the better line. */
	return draft_start_named(draft, span_of(name)) &&
	       !catalog_find_rule(draft->function->routine->catalog, RULE_VARIANT) &&
	       is_among(draft->function->routine->family, target_families[target]);
}

const char *common_argument_name(const struct operation *operation, const char *name)
{
	char joined[OPERATION_NAME_SIZE];
	size_t length = 0;
	for (; *name && length < sizeof joined - 1; name++)
		if (*name != '_')
			joined[length++] = *name;
	joined[length] = '\0';
	FOR_EACH_ALIAS(alias, ALIAS_ARGUMENT)
		if (is_among(joined, catalog_text(alias->others)) &&
		    (!alias->stems || is_among(operation->stem, catalog_text(alias->stems))))
			return catalog_text(alias->name);
	return intern_text(joined);
}
