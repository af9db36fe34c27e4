#include "model/translate/values.h"

#include "common/base/intern.h"
#include "common/base/prefix.h"
#include "common/base/words.h"
#include "common/catalog/translation.h"

#include <stdio.h>
#include <string.h>

/* A longer compute type, such as 32F_FAST_TF32, only permits or forbids short cuts. */
static const struct arithmetic {
	const char *compute;
	const char *real;
	const char *complex;
} arithmetics[] = {
	{"CUBLAS_COMPUTE_16F", "CUDA_R_16F", "CUDA_C_16F"},
	{"CUBLAS_COMPUTE_32F", "CUDA_R_32F", "CUDA_C_32F"},
	{"CUBLAS_COMPUTE_64F", "CUDA_R_64F", "CUDA_C_64F"},
	{"CUBLAS_COMPUTE_32I", "CUDA_R_32I", "CUDA_C_32I"},
};

static const struct {
	const char *operands;
	const char *results;
	const char *compute;
} gemm_types[] = {
	{"CUDA_R_16F", "CUDA_R_16F", "CUDA_R_16F"},
	{"CUDA_R_16F", "CUDA_R_16F CUDA_R_32F", "CUDA_R_32F"},
	{"CUDA_R_16BF", "CUDA_R_16BF CUDA_R_32F", "CUDA_R_32F"},
	{"CUDA_R_32F", "CUDA_R_32F", "CUDA_R_32F"},
	{"CUDA_R_64F", "CUDA_R_64F", "CUDA_R_64F"},
	{"CUDA_C_32F", "CUDA_C_32F", "CUDA_C_32F"},
	{"CUDA_C_64F", "CUDA_C_64F", "CUDA_C_64F"},
	{"CUDA_R_8I", "CUDA_R_32I", "CUDA_R_32I"},
};

static const struct {
	const char *type;
	char letter;
} precisions[] = {
	{"CUDA_R_32F", 's'}, {"CUDA_R_64F", 'd'}, {"CUDA_C_32F", 'c'}, {"CUDA_C_64F", 'z'}};

static const struct {
	char precision;
	const char *stem;
	const char *ex_stem;
	const char *type;
	const char *scalar_argument;
} half_forms[] = {
	{'h', "axpy", "axpy", "CUDA_R_16F", "alphatype"},
	{'h', "dot", "dot", "CUDA_R_16F", "resulttype"},
	{'b', "fdot", "dot", "CUDA_R_16BF", "resulttype"},
};

static const char *with_prefix(const char *name, const char *old, const char *new)
{
	if (!has_prefix(name, old))
		return name;
	char renamed[2 * OPERATION_NAME_SIZE];
	snprintf(renamed, sizeof renamed, "%s%s", new, name + strlen(old));
	return intern_text(renamed);
}

static struct value common_enumerator(const char *name)
{
	FOR_EACH_ALIAS(alias, ALIAS_VALUE)
		if (is_among(name, catalog_text(alias->others)))
			name = catalog_text(alias->name);
	FOR_EACH_ALIAS(alias, ALIAS_VALUE_PREFIX)
		name = with_prefix(name, catalog_text(alias->others), catalog_text(alias->name));
	int64_t number;
	if (span_to_integer(span_of(name), &number))
		return integer_value(number);
	return strlen(name) == 1 ? letter_value(name[0]) : text_value(name);
}

/* Before CUDA 11 the compute type was a data type, and the library still takes those. */
static struct value old_compute_type(const struct routine *routine, struct value number)
{
	const struct field *atype = routine_field(routine, span_of("atype"));
	const struct enumeration *types = atype ? atype->enumeration : NULL;
	for (size_t i = 0; types && i < types->count; i++)
		if (types->members[i].value == number.integer)
			return text_value(types->members[i].name);
	return number;
}

bool read_common_value(const struct routine *routine, const struct field *field,
		       const uint64_t *inputs, struct value *value)
{
	*value = field_value(routine, field, inputs);
	if (field->type != FIELD_ENUM || value->kind == VALUE_UNKNOWN)
		return true;
	if (value->kind != VALUE_TEXT && strcmp(routine->family, "cublas") == 0 &&
	    strcmp(field->name, "computetype") == 0)
		*value = old_compute_type(routine, *value);
	if (value->kind != VALUE_TEXT)
		return false;
	*value = common_enumerator(value->text);
	return true;
}

static bool set_to_any(struct call_draft *draft, const struct field *field, const char *enumerators)
{
	for (char name[WORD_SIZE]; copy_next_word(&enumerators, name);)
		if (draft_set(draft, field, text_value(intern_text(name))))
			return true;
	return false;
}

bool write_common_value(struct call_draft *draft, const struct field *field, struct value value)
{
	if (draft_set(draft, field, value))
		return true;
	if (value.kind != VALUE_TEXT)
		return false;
	FOR_EACH_ALIAS(alias, ALIAS_VALUE)
		if (strcmp(value.text, catalog_text(alias->name)) == 0 &&
		    set_to_any(draft, field, catalog_text(alias->others)))
			return true;
	FOR_EACH_ALIAS(alias, ALIAS_VALUE_PREFIX)
		value.text = with_prefix(value.text, catalog_text(alias->name),
					 catalog_text(alias->others));
	return draft_set(draft, field, value);
}

/* NULL if it is not known. */
static const char *type_of(struct operation *operation, const char *argument)
{
	return argument_value(operation, argument).text;
}

static bool may_be(struct operation *operation, const char *argument, const char *types)
{
	const char *type = type_of(operation, argument);
	return !type || is_among(type, types);
}

bool settle_gemm_types(struct operation *operation)
{
	/* Only cublasSgemmEx and cublasCgemmEx have none. */
	if (!find_argument(operation, "computetype"))
		set_argument(operation, "computetype", text_value("CUBLAS_COMPUTE_32F"));
	const char *compute = type_of(operation, "computetype");
	const char *result = type_of(operation, "ctype");
	for (const struct arithmetic *kind = arithmetics; kind < arithmetics + COUNT(arithmetics);
	     kind++)
		if (compute && has_prefix(compute, kind->compute))
			set_argument(operation, "computetype",
				     !result ? unknown_value()
					     : text_value(has_prefix(result, "CUDA_C_")
								  ? kind->complex
								  : kind->real));

	for (size_t i = 0; i < COUNT(gemm_types); i++)
		if (may_be(operation, "atype", gemm_types[i].operands) &&
		    may_be(operation, "btype", gemm_types[i].operands) &&
		    may_be(operation, "ctype", gemm_types[i].results) &&
		    may_be(operation, "computetype", gemm_types[i].compute))
			return true;
	return false;
}

void use_cublas_types(struct operation *operation)
{
	for (size_t i = 0; i < operation->count; i++) {
		struct argument *argument = &operation->arguments[i];
		const char *type = argument->value.text;
		if (!type)
			continue;
		/* cuBLAS's level 1 takes half-precision vectors, but computes in single
		 * precision. */
		if (is_among(argument->name, "alphatype executiontype") &&
		    is_among(type, "CUDA_R_16F CUDA_R_16BF"))
			argument->value = text_value("CUDA_R_32F");
		for (size_t j = 0; j < COUNT(arithmetics); j++)
			if (strcmp(argument->name, "computetype") == 0 &&
			    (strcmp(type, arithmetics[j].real) == 0 ||
			     strcmp(type, arithmetics[j].complex) == 0))
				argument->value = text_value(arithmetics[j].compute);
	}
}

void use_cublaslt_types(struct operation *operation)
{
	const char *compute = type_of(operation, "computetype");
	const char *result = type_of(operation, "dtype");
	for (const struct arithmetic *kind = arithmetics; kind < arithmetics + COUNT(arithmetics);
	     kind++)
		if (compute && result && has_prefix(compute, kind->compute))
			set_argument(operation, "scaletype",
				     text_value(has_prefix(result, "CUDA_C_") ? kind->complex
									      : kind->real));
}

bool use_hipblaslt_types(struct operation *operation)
{
	const char *compute = type_of(operation, "computetype");
	for (size_t i = 0; compute && i < COUNT(arithmetics); i++)
		if (has_prefix(compute, arithmetics[i].compute) &&
		    (strstr(compute, "_PEDANTIC") || strstr(compute, "_EMULATED")))
			set_argument(operation, "computetype", text_value(arithmetics[i].compute));
	const char *result = type_of(operation, "dtype");
	if (!result || may_be(operation, "ctype", result))
		return true;
	struct value beta = argument_value(operation, "beta");
	set_argument(operation, "ctype", text_value(result));
	return beta.kind != VALUE_UNKNOWN && beta.real == 0 && beta.integer == 0;
}

static bool is_type_argument(const struct argument *argument)
{
	return strstr(argument->name, "type") && strcmp(argument->name, "itype") != 0;
}

static char shared_precision(const struct operation *operation)
{
	const char *shared = NULL;
	for (size_t i = 0; i < operation->count; i++) {
		const char *type = operation->arguments[i].value.text;
		if (!is_type_argument(&operation->arguments[i]) || !type)
			continue;
		if (shared && strcmp(shared, type) != 0)
			return 0;
		shared = type;
	}
	for (size_t i = 0; shared && i < COUNT(precisions); i++)
		if (strcmp(shared, precisions[i].type) == 0)
			return precisions[i].letter;
	return 0;
}

bool types_to_precision(struct operation *operation)
{
	char letter = shared_precision(operation);
	if (operation->precision || !letter)
		return false;
	operation->precision = letter;
	if (is_among(operation->stem, "iamax iamin")) {
		char stem[OPERATION_NAME_SIZE];
		snprintf(stem, sizeof stem, "%c%s", letter, operation->stem + 1);
		operation->precision = 'i';
		operation->stem = intern_text(stem);
	}
	for (size_t i = operation->count; i-- > 0;)
		if (is_type_argument(&operation->arguments[i]))
			drop_argument(operation, operation->arguments[i].name);
	return true;
}

bool precision_to_types(struct operation *operation)
{
	for (size_t i = 0; i < COUNT(half_forms); i++) {
		if (operation->precision != half_forms[i].precision ||
		    strcmp(operation->stem, half_forms[i].stem) != 0)
			continue;
		operation->precision = 0;
		operation->stem = half_forms[i].ex_stem;
		struct value type = text_value(half_forms[i].type);
		set_argument(operation, "xtype", type);
		set_argument(operation, "ytype", type);
		set_argument(operation, half_forms[i].scalar_argument, type);
		set_argument(operation, "executiontype", type);
		return true;
	}
	return false;
}
