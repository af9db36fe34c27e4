/* What the settings ask for one function's operands, worked out at its first call. */
#ifndef DIAGTRACE_FEATURES_OPERANDS_OPERAND_SPEC_H
#define DIAGTRACE_FEATURES_OPERANDS_OPERAND_SPEC_H

#include "common/catalog/scan_rules.h"
#include "features/operands/operand_choice.h"
#include "record/arg_spec.h"

struct operand_spec {
	struct operand_choice choice;
	const struct scan_rule *scan_rules; /* or NULL */
	struct step status;
	bool has_status;
	uint8_t input_count;
	uint8_t field_count;
	struct catalog_field fields[]; /* the inputs first */
};

/* This feature's index in each array of observer slots. */
extern unsigned operands_slot __attribute__((visibility("hidden")));

/* NULL if nothing is asked for. */
static inline const struct operand_spec *operands_of(const struct arg_spec *spec)
{
	return spec->slots[operands_slot].pointer;
}

/* Says whether anything is asked for. It needs the critical section. */
bool operand_spec_make(struct arg_spec *spec);

#endif
