#include "bench/emit/gpu/buffers.h"

#include "bench/emit/syntax.h"

static void emit_store(struct emitter *emitter, const struct buffer *buffer, const char *part,
		       const char *value)
{
	const struct element_type *type = buffer->layout.type;
	if (type->kind == PART_NARROW) {
		use_helper(emitter, HELPER_NARROW_TO_NEAREST);
		value = emit_text("narrow(%s, %d, %d)", value, type->exponent_bits,
				  type->fraction_bits);
	} else if (type->kind == PART_INTEGER) {
		value = emit_text("llrint(%s)", value);
	}
	emit_line(emitter, "%s_values[%s] = %s;", buffer->name, part, value);
}

static void emit_element(struct emitter *emitter, const struct buffer *buffer, const char *index,
			 const char *real, double imaginary)
{
	if (buffer->layout.type->parts == 1) {
		emit_store(emitter, buffer, index, real);
		return;
	}
	emit_store(emitter, buffer, emit_text("2 * %s", index), real);
	emit_store(emitter, buffer, emit_text("2 * %s + 1", index), real_literal(imaginary, false));
}

static void emit_sequence(struct emitter *emitter, const struct buffer *buffer)
{
	const struct fill *fill = &buffer->fill;
	const char *value = real_literal(fill->terms.start, false);
	size_t count = layout_count(&buffer->layout);
	if (count == 1) {
		emit_element(emitter, buffer, "0", value, fill->imaginary);
		return;
	}
	if (fill->terms.step != 0)
		value = emit_text("%s + (double)i * %s", value,
				  real_literal(fill->terms.step, false));
	open_block(emitter, emit_text("for (size_t i = 0; i < %zu; i++) {", count));
	emit_element(emitter, buffer, "i", value, fill->imaginary);
	close_block(emitter);
}

static void emit_diagonal(struct emitter *emitter, const struct buffer *buffer)
{
	const struct progression *terms = &buffer->fill.terms;
	const struct layout *layout = &buffer->layout;
	size_t count = places_within(terms, buffer->fill.diagonal_count, layout->extent);
	if (count == 0)
		return;
	open_block(
		emitter,
		emit_text("for (int64_t member = 0; member < %zu; member++) { // A large diagonal.",
			  layout->members));
	open_block(emitter, emit_text("for (int64_t i = 0; i < %zu; i++) {", count));
	emit_line(emitter, "int64_t at = member * %zu + %.0f + i * %.0f%s;", layout->stride,
		  terms->start, terms->step,
		  terms->growth != 0 ? emit_text(" + i * (i - 1) / 2 * %.0f", terms->growth) : "");
	emit_element(emitter, buffer, "at", "3.5 + next_random() / 2", 0);
	close_block(emitter);
	close_block(emitter);
}

static void emit_random(struct emitter *emitter, const struct buffer *buffer)
{
	double scale = buffer->fill.scale;
	use_helper(emitter, HELPER_NEXT_RANDOM);
	emit_line(emitter, "for (size_t i = 0; i < %zu; i++)",
		  layout_count(&buffer->layout) * buffer->layout.type->parts);
	emitter->depth++;
	emit_store(emitter, buffer, "i",
		   scale == 1 ? "next_random()"
			      : emit_text("%s * next_random()", real_literal(scale, false)));
	emitter->depth--;
	if (buffer->fill.kind == FILL_DOMINANT)
		emit_diagonal(emitter, buffer);
}

const char *allocator_for(struct emitter *emitter, const struct buffer *buffer)
{
	use_helper(emitter, buffer->is_on_host ? HELPER_ON_HOST : HELPER_ON_DEVICE);
	return buffer->is_on_host ? "on_host" : "on_device";
}

void emit_buffer(struct emitter *emitter, const struct buffer *buffer)
{
	const struct layout *layout = &buffer->layout;
	const char *name = buffer->name;
	size_t size = layout_bytes(layout);
	if (buffer->size) {
		const char *count = buffer->size->name;
		emit_line(emitter, "void *%s = %s((size_t)(%s > %zu ? %s : %zu) * %zu);", name,
			  allocator_for(emitter, buffer), count, layout->extent, count,
			  layout->extent, element_bytes(layout));
		return;
	}
	use_helper(emitter, HELPER_ON_HOST);
	emit_line(emitter, "%s *%s_values = on_host(%zu); // %s", layout->type->part_type, name,
		  size, layout->type->name);
	if (buffer->fill.kind == FILL_SEQUENCE)
		emit_sequence(emitter, buffer);
	else if (buffer->fill.kind != FILL_ZERO)
		emit_random(emitter, buffer);
	if (buffer->is_on_host) {
		emit_line(emitter, "void *%s = %s_values;", name, name);
	} else {
		use_helper(emitter, HELPER_TO_DEVICE);
		emit_line(emitter, "void *%s = to_device(%s_values, %zu);", name, name, size);
	}
	if (buffer->is_listed) {
		use_helper(emitter, HELPER_LIST_OF);
		emit_line(emitter, "void *%s_list = list_of(%s, %zu, %zu);", name, name,
			  layout->members, layout->stride * element_bytes(layout));
	}
	fputc('\n', emitter->out);
}
