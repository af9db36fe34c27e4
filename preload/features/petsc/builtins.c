#include "features/petsc/builtins.h"

#include "common/base/count.h"
#include "common/base/prefix.h"
#include "common/base/words.h"
#include "hook/libraries.h"
#include "record/limits.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "runtime/modules.h"

#define MAT_LOCAL 1
/* A MatInfo is ten doubles in every release so far. */
#define MAT_INFO_ROOM 32
#define NZ_USED 2

/* A PetscInt has 32 or 64 bits, and a PetscBool 8 or 32. Each is returned into a word of zeros,
 * which then has its value at any of those widths. */
struct operator_getters {
	int (*are_set)(uintptr_t object, int64_t *system, int64_t *preconditioner);
	int (*get)(uintptr_t object, uintptr_t *system, uintptr_t *preconditioner);
};

static const struct {
	const char *prefix;
	const char *getter;
} outcomes[] = {
	{"KSP", "KSPGetConvergedReason"}, {"SNES", "SNESGetConvergedReason"},
	{"TS", "TSGetConvergedReason"},	  {"Tao", "TaoGetConvergedReason"},
	{"Mat", "MatFactorGetError"},
};

struct petsc {
	const struct petsc *older;
	const struct module *module;
	uintptr_t base;
	int (*get_size)(uintptr_t mat, int64_t *rows, int64_t *columns);
	int (*get_type)(uintptr_t mat, const char **type);
	int (*assembled)(uintptr_t mat, int64_t *answer);
	int (*get_info)(uintptr_t mat, int scope, double *info);
	int (*get_outcome[COUNT(outcomes)])(uintptr_t object, int *outcome);
	struct operator_getters ksp;
	struct operator_getters pc;
};

static const struct petsc *newest;

static void find_functions(struct petsc *petsc)
{
	const struct module *module = petsc->module;
	/* Other libraries have a MatMult and a MatGetSize too. */
	if (!library_function(module, "MatCreateSeqAIJ"))
		return;
	petsc->get_size = library_function(module, "MatGetSize");
	petsc->get_type = library_function(module, "MatGetType");
	petsc->assembled = library_function(module, "MatAssembled");
	petsc->get_info = library_function(module, "MatGetInfo");
	petsc->ksp.are_set = library_function(module, "KSPGetOperatorsSet");
	petsc->ksp.get = library_function(module, "KSPGetOperators");
	petsc->pc.are_set = library_function(module, "PCGetOperatorsSet");
	petsc->pc.get = library_function(module, "PCGetOperators");
	for (size_t i = 0; i < COUNT(outcomes); i++)
		petsc->get_outcome[i] = library_function(module, outcomes[i].getter);
}

/* The functions of the library that was called. All are NULL if the object cannot be one of its. */
static const struct petsc *petsc_for(const struct rule_call *call, int64_t object)
{
	static const struct petsc none;

	if (object < LOWEST_ADDRESS)
		return &none;
	const struct module *module = call->spec->module;
	const struct petsc *known = __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
	for (; known; known = known->older)
		if (known->module == module && known->base == module->base)
			return known;
	critical_enter();
	struct petsc *added = memory_keep(sizeof *added);
	if (added) {
		*added = (struct petsc){.older = newest, .module = module, .base = module->base};
		find_functions(added);
		__atomic_store_n(&newest, added, __ATOMIC_RELEASE);
	}
	critical_leave();
	return added ? added : &none;
}

static struct rule_value size_of(const struct rule_call *call, int64_t mat, unsigned dimension)
{
	const struct petsc *petsc = petsc_for(call, mat);
	int64_t sizes[2] = {0};
	if (!petsc->get_size || petsc->get_size(mat, &sizes[0], &sizes[1]) != 0)
		return UNKNOWN_VALUE;
	/* A size that is not yet decided is -1. */
	return (int32_t)sizes[dimension] == -1 ? UNKNOWN_VALUE : KNOWN_VALUE(sizes[dimension]);
}

struct rule_value petsc_rows(const struct rule_call *call, int64_t operand)
{
	return size_of(call, operand, 0);
}

struct rule_value petsc_columns(const struct rule_call *call, int64_t operand)
{
	return size_of(call, operand, 1);
}

/* MatGetInfo raises an error on a type that lacks it, and on a matrix that has no storage yet. */
struct rule_value petsc_nonzeros(const struct rule_call *call, int64_t operand)
{
	const struct petsc *petsc = petsc_for(call, operand);
	const char *type = NULL;
	int64_t is_assembled = 0;
	if (!petsc->get_type || !petsc->assembled || !petsc->get_info ||
	    petsc->get_type(operand, &type) != 0 || !type ||
	    !matches_any_glob("seqaij* seqbaij seqsbaij", type) ||
	    petsc->assembled(operand, &is_assembled) != 0 || !is_assembled)
		return UNKNOWN_VALUE;
	double info[MAT_INFO_ROOM];
	return petsc->get_info(operand, MAT_LOCAL, info) == 0 ? KNOWN_VALUE(info[NZ_USED])
							      : UNKNOWN_VALUE;
}

/* Asking for a matrix that has not been set would create one. The first question gives a bare KSP
 * its PC, as the traced call itself is about to do. */
static struct rule_value matrix_of(const struct operator_getters *getters, uintptr_t object)
{
	int64_t is_set = 0;
	uintptr_t mat = 0;
	if (!getters->are_set || !getters->get || getters->are_set(object, &is_set, NULL) != 0 ||
	    !is_set || getters->get(object, &mat, NULL) != 0)
		return UNKNOWN_VALUE;
	return KNOWN_VALUE(mat);
}

struct rule_value petsc_ksp_matrix(const struct rule_call *call, int64_t operand)
{
	return matrix_of(&petsc_for(call, operand)->ksp, operand);
}

struct rule_value petsc_pc_matrix(const struct rule_call *call, int64_t operand)
{
	return matrix_of(&petsc_for(call, operand)->pc, operand);
}

struct rule_value petsc_outcome(const struct rule_call *call, int64_t operand)
{
	const struct petsc *petsc = petsc_for(call, operand);
	const char *name = catalog_text(call->spec->function->name);
	int outcome = 0;
	for (size_t i = 0; i < COUNT(outcomes); i++)
		if (has_prefix(name, outcomes[i].prefix) && petsc->get_outcome[i] &&
		    petsc->get_outcome[i](operand, &outcome) == 0)
			return KNOWN_VALUE(outcome);
	return UNKNOWN_VALUE;
}
