#include "bench/emit/host/calls.h"

#include "bench/base/narrow.h"
#include "bench/emit/host/names.h"
#include "bench/emit/syntax.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

struct parameter {
	const char *declaration;
	const char *argument;
};

static const struct catalog_arg *arg_of(const struct invocation *invocation, unsigned index)
{
	return &catalog_args_of(function_of(invocation))[index];
}

static bool has_scalar(const struct invocation *invocation, unsigned index)
{
	const struct catalog_arg *arg = arg_of(invocation, index);
	return !invocation->operands[index] && arg->passing != CATALOG_DERIVED &&
	       arg->type != CATALOG_STRING &&
	       strcmp(c_type(invocation_type(invocation, arg->type)), "void *") != 0;
}

static struct parameter parameter_for(struct emitter *emitter, const struct replay *replay,
				      const struct invocation *invocation, unsigned index)
{
	const struct catalog_arg *arg = arg_of(invocation, index);
	const char *type = c_type(invocation_type(invocation, arg->type));
	const char *name = scalar_variable(replay, invocation, index);
	const char *pointer =
		emit_text("%s%s *%s", arg->direction == CATALOG_IN ? "const " : "", type, name);
	const struct operand *operand = invocation->operands[index];
	if (operand && operand->is_list)
		return (struct parameter){emit_text("%s **%s", type, catalog_text(arg->name)),
					  emit_text("list_%s", operand_variable(replay, operand))};
	if (operand) {
		const char *variable = operand_variable(replay, operand);
		bool same_type = strcmp(c_type(operand->type), type) == 0;
		return (struct parameter){emit_text("%s%s *%s",
						    arg->direction == CATALOG_IN ? "const " : "",
						    type, catalog_text(arg->name)),
					  emit_text("%s%s", same_type ? "" : "(void *)", variable)};
	}
	if (arg->type == CATALOG_STRING) {
		const char *text = invocation_input(invocation, index).text;
		return (struct parameter){pointer, text ? string_literal(text) : "NULL"};
	}
	if (arg->type == CATALOG_POINTER) {
		use_helper(emitter, HELPER_SELECT_NONE);
		return (struct parameter){emit_text("long (*%s)(void)", name), "select_none"};
	}
	if (!has_scalar(invocation, index))
		return (struct parameter){emit_text("void *%s", name), "NULL"};
	if (arg->passing == CATALOG_BY_VALUE)
		return (struct parameter){emit_text("%s %s", type, name), name};
	return (struct parameter){pointer, emit_text("&%s", name)};
}

static size_t list_parameters(struct emitter *emitter, const struct replay *replay,
			      const struct invocation *invocation,
			      struct parameter parameters[MAX_PASSED])
{
	const struct catalog_function *function = function_of(invocation);
	size_t count = 0;
	if (has_hidden_result(invocation))
		parameters[count++] = (struct parameter){
			emit_text("%s *result", c_type(invocation_result_type(invocation))),
			"&result"};
	for (unsigned i = 0; i < function->arg_count; i++)
		if (arg_of(invocation, i)->passing != CATALOG_DERIVED)
			parameters[count++] = parameter_for(emitter, replay, invocation, i);
	for (unsigned i = 0; i < function->arg_count && function->abi == CATALOG_ABI_FORTRAN; i++) {
		const struct catalog_arg *arg = arg_of(invocation, i);
		const char *text =
			arg->type == CATALOG_STRING ? invocation_input(invocation, i).text : NULL;
		if (arg->type == CATALOG_CHAR || arg->type == CATALOG_STRING)
			parameters[count++] = (struct parameter){
				emit_text("size_t %s_length", catalog_text(arg->name)),
				emit_text("%zu", text ? strlen(text) : 1)};
	}
	return count;
}

static void print_prototype(FILE *out, struct emitter *emitter, const struct replay *replay,
			    const struct invocation *invocation)
{
	struct parameter parameters[MAX_PASSED];
	size_t count = list_parameters(emitter, replay, invocation, parameters);
	struct wrapped_list list = {out, .depth = 1};
	list.column = fprintf(
		out, "%s %s(",
		has_hidden_result(invocation) ? "void" : c_type(invocation_result_type(invocation)),
		invocation->entry.symbol);
	for (size_t i = 0; i < count; i++)
		list_add(&list, parameters[i].declaration);
	fputs(count ? ");\n" : "void);\n", out);
}

void print_prototypes(FILE *out, struct emitter *emitter, const struct replay *replay)
{
	for (size_t i = 0; i <= replay->earlier_count; i++) {
		size_t first = 0;
		while (function_of(nth_call(replay, first)) != function_of(nth_call(replay, i)))
			first++;
		if (first == i)
			print_prototype(out, emitter, replay, nth_call(replay, i));
	}
	for (size_t i = 0; i < replay->operand_count; i++)
		if (replay->operands[i]->sized_by)
			print_prototype(out, emitter, replay, replay->operands[i]->sized_by);
}

static const char *scalar_literal(const struct invocation *invocation, unsigned index)
{
	enum catalog_type type = invocation_type(invocation, arg_of(invocation, index)->type);
	struct value value = invocation_input(invocation, index);
	bool single = type == CATALOG_F32 || type == CATALOG_C32;
	if (value.kind == VALUE_UNKNOWN)
		return "0";
	if (catalog_type_is_complex(type))
		return emit_text("__builtin_complex(%s, %s)", real_literal(value.real, single),
				 real_literal(value.imaginary, single));
	if (type == CATALOG_F32 || type == CATALOG_F64)
		return real_literal(value.real, single);
	if (is_narrow(type))
		return emit_text("0x%04x /* %g */", narrow_bits(value.real, type), value.real);
	if (type == CATALOG_CHAR && isalnum((uint8_t)value.integer))
		return emit_text("'%c'", (char)value.integer);
	if (type == CATALOG_ENUM && value.text)
		return emit_text("%" PRId64 " /* %s */", value.integer, value.text);
	return value.integer == INT64_MIN ? "INT64_MIN" : emit_text("%" PRId64, value.integer);
}

void emit_scalars(struct emitter *emitter, const struct replay *replay,
		  const struct invocation *invocation)
{
	for (unsigned i = 0; i < function_of(invocation)->arg_count; i++)
		if (has_scalar(invocation, i))
			emit_line(emitter, "%s %s = %s;",
				  c_type(invocation_type(invocation, arg_of(invocation, i)->type)),
				  scalar_variable(replay, invocation, i),
				  scalar_literal(invocation, i));
	bool keeps_result = invocation == replay->call || has_hidden_result(invocation);
	if (keeps_result && function_of(invocation)->result_type != CATALOG_VOID)
		emit_line(emitter, "%s result = 0;", c_type(invocation_result_type(invocation)));
}

void emit_updated_scalars(struct emitter *emitter, const struct replay *replay)
{
	const struct invocation *call = replay->call;
	for (unsigned i = 0; i < function_of(call)->arg_count; i++)
		if (has_scalar(call, i) && arg_of(call, i)->direction == CATALOG_INOUT)
			emit_line(emitter, "%s = %s;", scalar_variable(replay, call, i),
				  scalar_literal(call, i));
}

static void emit_call_between(struct emitter *emitter, const struct replay *replay,
			      const struct invocation *invocation, const char *before,
			      const char *after)
{
	struct parameter parameters[MAX_PASSED];
	size_t count = list_parameters(emitter, replay, invocation, parameters);
	struct wrapped_list list = open_call(emitter, before, invocation->entry.symbol);
	for (size_t i = 0; i < count; i++)
		list_add(&list, parameters[i].argument);
	fprintf(list.out, ")%s;\n", after);
}

void emit_call(struct emitter *emitter, const struct replay *replay,
	       const struct invocation *invocation)
{
	bool assigns = invocation == replay->call && !has_hidden_result(invocation) &&
		       function_of(invocation)->result_type != CATALOG_VOID;
	emit_call_between(emitter, replay, invocation, assigns ? "result = " : "", "");
}

void emit_sized_allocation(struct emitter *emitter, const struct replay *replay,
			   const struct operand *operand)
{
	const char *name = operand_variable(replay, operand);
	emit_line(emitter, "%s *%s;", c_type(operand->type), name);
	open_block(emitter, "{");
	emit_scalars(emitter, replay, operand->sized_by);
	emit_call_between(emitter, replay, operand->sized_by, emit_text("%s = allocate(", name),
			  ", 0)");
	close_block(emitter);
}

static void emit_output(struct emitter *emitter, const char *name, const char *variable,
			enum catalog_type type)
{
	if (catalog_type_is_complex(type))
		emit_line(emitter, "printf(\"%s=%%.17g,%%.17g\\n\", __real__ %s, __imag__ %s);",
			  name, variable, variable);
	else if (type == CATALOG_F32 || type == CATALOG_F64)
		emit_line(emitter, "printf(\"%s=%%.17g\\n\", %s);", name, variable);
	else if (type == CATALOG_CHAR)
		emit_line(emitter, "printf(\"%s=%%c\\n\", %s);", name, variable);
	else if (strcmp(c_type(type), "int") == 0)
		emit_line(emitter, "printf(\"%s=%%d\\n\", %s);", name, variable);
	else
		emit_line(emitter, "printf(\"%s=%%lld\\n\", (long long)%s);", name, variable);
}

void emit_outputs(struct emitter *emitter, const struct replay *replay)
{
	const struct invocation *call = replay->call;
	for (unsigned i = 0; i < function_of(call)->arg_count; i++) {
		const struct catalog_arg *arg = arg_of(call, i);
		if (has_scalar(call, i) && (arg->direction & CATALOG_OUT))
			emit_output(emitter, catalog_text(arg->name),
				    scalar_variable(replay, call, i),
				    invocation_type(call, arg->type));
	}
	if (function_of(call)->result_type != CATALOG_VOID)
		emit_output(emitter, "result", "result", invocation_result_type(call));
}
