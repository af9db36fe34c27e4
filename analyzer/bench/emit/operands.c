/* Allocating and filling the operands in C, to the same bits as operand_fill. */
#include "bench/emit/parts.h"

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

static void emit_random(struct emitter *emitter, const struct operand *operand, const char *name)
{
	const struct fill *fill = &operand->fill;
	const char *parts = name;
	if (catalog_type_is_complex(operand->type))
		parts = emit_text("((%s *)%s)", operand->type == CATALOG_C32 ? "float" : "double",
				  name);
	const char *scale =
		fill->diagonal_count > 0 ? emit_text("1.0 / %zu * ", fill->diagonal_count) : "";
	use_helper(emitter, HELPER_RANDOM);
	emit_loop(emitter, operand->count * (catalog_type_is_complex(operand->type) ? 2 : 1),
		  emit_text("%s[i] = %snext_random()", parts, scale));
	size_t length = operand_diagonal_length(operand);
	if (length > 0)
		emit_loop(emitter, length,
			  emit_text("%s[(size_t)(%.17g%s%s)] = 3.5 + next_random() / 2", name,
				    fill->terms.start, term(fill->terms.step, "i"),
				    term(fill->terms.growth, "(i * (i - 1) / 2)")));
}

static void emit_fill(struct emitter *emitter, const struct operand *operand, const char *name)
{
	const struct fill *fill = &operand->fill;
	switch (fill->kind) {
	case FILL_ZERO:
		if (operand->given.count > 0)
			emit_given(emitter, operand, name);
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

void emit_operands(struct emitter *emitter)
{
	const struct replay *replay = emitter->replay;
	for (size_t i = 0; i < replay->operand_count; i++) {
		const struct operand *operand = replay->operands[i];
		const char *name = operand_variable(emitter, operand);
		use_helper(emitter, HELPER_ALLOCATE);
		emit_line(emitter, "%s *%s = allocate(%zu * sizeof *%s, %zu);",
			  c_type(operand->type), name, operand->count, name, operand->misalignment);
		emit_fill(emitter, operand, name);
	}
}
