#include "bench/emit/host/operands.h"

#include "bench/base/narrow.h"
#include "bench/emit/host/calls.h"
#include "bench/emit/host/given.h"
#include "bench/emit/host/names.h"
#include "bench/emit/syntax.h"

#include <inttypes.h>

static const char *term(double factor, const char *times)
{
	if (factor == 0)
		return "";
	return emit_text(" %c %.17g * %s", factor < 0 ? '-' : '+', factor < 0 ? -factor : factor,
			 times);
}

static void emit_loop(struct emitter *emitter, uint64_t count, const char *statement)
{
	emit_line(emitter, "for (int64_t i = 0; i < %" PRIu64 "; i++)", count);
	emit_line(emitter, "\t%s;", statement);
}

static const char *random_element(struct emitter *emitter, const struct operand *operand)
{
	if (is_small_integer(operand->type))
		return emit_text("%d + %d * next_random()", SMALL_INTEGER_MIDDLE,
				 SMALL_INTEGER_MIDDLE);
	if (is_narrow(operand->type)) {
		struct narrow_format format = narrow_format_of(operand->type);
		use_helper(emitter, HELPER_NARROW_TOWARDS_ZERO);
		return emit_text("narrow(next_random(), %d, %d)", format.exponent_bits,
				 format.fraction_bits);
	}
	size_t count = operand->fill.diagonal_count;
	return count > 0 ? emit_text("1.0 / %zu * next_random()", count) : "next_random()";
}

static void emit_diagonal(struct emitter *emitter, const struct operand *operand, const char *name)
{
	const struct progression *terms = &operand->fill.terms;
	bool is_divided = operand->members.count > 0;
	if (is_divided)
		emit_line(emitter, "for (size_t member = 0; member < %zu; member++)",
			  operand->members.count);
	emitter->depth += is_divided;
	emit_loop(emitter, operand_diagonal_length(operand),
		  emit_text("%s[%s(size_t)(%.17g%s%s)] = 3.5 + next_random() / 2", name,
			    is_divided ? emit_text("member * %zu + ", operand->members.stride) : "",
			    terms->start, term(terms->step, "i"),
			    term(terms->growth, "(i * (i - 1) / 2)")));
	emitter->depth -= is_divided;
}

static void emit_list(struct emitter *emitter, const struct operand *operand, const char *name)
{
	emit_line(emitter, "%s **list_%s = allocate(%zu * sizeof *list_%s, 0);",
		  c_type(operand->type), name, operand->members.count, name);
	emit_loop(emitter, operand->members.count,
		  emit_text("list_%s[i] = %s + i * %zu", name, name, operand->members.stride));
}

static void emit_random(struct emitter *emitter, const struct operand *operand, const char *name)
{
	const char *parts = name;
	if (catalog_type_is_complex(operand->type))
		parts = emit_text("((%s *)%s)", operand->type == CATALOG_C32 ? "float" : "double",
				  name);
	use_helper(emitter, HELPER_NEXT_RANDOM);
	emit_loop(emitter, operand->count * (catalog_type_is_complex(operand->type) ? 2 : 1),
		  emit_text("%s[i] = %s", parts, random_element(emitter, operand)));
	if (operand_diagonal_length(operand) > 0)
		emit_diagonal(emitter, operand, name);
}

static void emit_fill(struct emitter *emitter, const struct replay *replay,
		      const struct operand *operand, const char *name)
{
	const struct fill *fill = &operand->fill;
	switch (fill->kind) {
	case FILL_ZERO:
		if (operand->given.count > 0)
			emit_given(emitter, replay, operand, name);
		break;
	case FILL_SEQUENCE:
		emit_loop(emitter, operand->count,
			  emit_text("%s[i] = %.17g%s", name, fill->terms.start,
				    term(fill->terms.step, "i")));
		break;
	case FILL_RANDOM:
	case FILL_DOMINANT:
		emit_random(emitter, operand, name);
		break;
	}
}

void emit_operands(struct emitter *emitter, const struct replay *replay)
{
	for (size_t i = 0; i < replay->operand_count; i++) {
		const struct operand *operand = replay->operands[i];
		const char *name = operand_variable(replay, operand);
		use_helper(emitter, HELPER_ALLOCATE);
		if (operand->sized_by) {
			emit_sized_allocation(emitter, replay, operand);
			continue;
		}
		emit_line(emitter, "%s *%s = allocate(%zu * sizeof *%s, %zu);",
			  c_type(operand->type), name, operand->count, name, operand->misalignment);
		emit_fill(emitter, replay, operand, name);
		if (operand->is_list)
			emit_list(emitter, operand, name);
	}
}
