/* How rocBLAS and rocSOLVER write their enumerators, in logs and on the command line. */
#include "common/base/count.h"
#include "common/client/client_form.h"

/* Indexed by the enumerator's value, since these enumerations use separate ranges. The algorithm
 * and the operation of geam_ex count from 0, and are written as numbers. */
/* clang-format off */
static const char words[][sizeof "bf8_bf8_f32"] = {
	[0] = "0", "1",
	[111] = "N", "T", "C",	/* operation */
	[121] = "U", "L", "F",	/* fill */
	[131] = "N", "U",	/* diagonal */
	[141] = "L", "R", "B",	/* side */
	[150] = "f16_r", "f32_r", "f64_r", "f16_c", "f32_c", "f64_c",
	[160] = "i8_r", "u8_r", "i32_r", "u32_r", "i8_c", "u8_c", "i32_c", "u32_c",
	[168] = "bf16_r", "bf16_c", "f8_r",
	[171] = "F", "B",	/* direct */
	[181] = "C", "R",	/* storev */
	[191] = "A", "S", "O", "N", /* svect */
	[201] = "O", "I",	/* workmode */
	[211] = "V", "I", "N",	/* evect */
	[221] = "1", "2", "3",	/* eform */
	[231] = "A", "V", "I",	/* erange */
	[241] = "B", "E",	/* eorder */
	[251] = "N", "A",	/* esort */
	[261] = "A", "V", "I",	/* srange */
	[281] = "V", "T", "B",	/* pivot */
	[300] = "f32", "f8_f8_f32", "f8_bf8_f32", "bf8_f8_f32", "bf8_bf8_f32",
};
/* clang-format on */

#define FIRST_DATATYPE 150
/* Where two enumerations do overlap: the bf8 data type has the forward direction's value, and the
 * norms have those of the compute types. */
#define BF8_DATATYPE 171
#define FIRST_NORM 301

const char *roc_enumerator_word(const struct field *field, const struct enumerator *member)
{
	if (member->value == BF8_DATATYPE && field->enumeration->members[0].value == FIRST_DATATYPE)
		return "bf8_r";
	if (field->enumeration->members[0].value == FIRST_NORM)
		return (const char *[]){"1", "F", "I", "M"}[(member->value - FIRST_NORM) & 3];
	if ((uint64_t)member->value >= COUNT(words) || !*words[member->value])
		return NULL;
	return words[member->value];
}
