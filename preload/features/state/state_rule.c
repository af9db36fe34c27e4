#include "features/state/state_rule.h"

#include "features/state/objects.h"
#include "record/argument_layout.h"
#include "record/load_args.h"

#define MAX_OPERANDS 3

static builtin_function *const *builtins;

void state_rules_use(builtin_function *const table[BUILTIN_COUNT])
{
	builtins = table;
}

static const int32_t *after(const int32_t *node)
{
	return node + *node / STATE_LENGTH_UNIT;
}

static struct rule_value load_number(const struct step *step, const struct rule_call *call)
{
	uint64_t word;
	if (!load_word(step, call->saved, &word))
		return UNKNOWN_VALUE;
	bool is_signed = step->load == LOAD_I32 || step->load == LOAD_I64;
	return KNOWN_VALUE(is_signed ? signed_from_word(word) : (int64_t)word);
}

struct rule_value state_rule_argument(size_t index, const struct rule_call *call)
{
	const struct catalog_arg *arg = &catalog_args_of(call->spec->function)[index];
	const struct step *step = &call->spec->arguments[index];
	const char *place = (const char *)call->saved + step->offset;
	if (arg->type == CATALOG_STRUCT)
		return KNOWN_VALUE(argument_is_copied_struct(arg) ? READ_AS(uintptr_t, place)
								  : (uintptr_t)place);
	if (arg->passing == CATALOG_ARRAY || arg->type == CATALOG_STRING)
		return KNOWN_VALUE(READ_AS(uintptr_t, place));
	return load_number(step, call);
}

static struct rule_value load(uint64_t address, int64_t offset, int64_t size)
{
	if (address < LOWEST_ADDRESS)
		return UNKNOWN_VALUE;
	const char *source = (const char *)address + offset;
	if (size == sizeof(int8_t))
		return KNOWN_VALUE(READ_AS(int8_t, source));
	if (size == sizeof(int32_t))
		return KNOWN_VALUE(READ_AS(int32_t, source));
	return size == sizeof(int64_t) ? KNOWN_VALUE(READ_AS(int64_t, source)) : UNKNOWN_VALUE;
}

static struct rule_value sum(uint64_t address, int64_t count, int64_t size)
{
	uint64_t total = 0;
	for (int64_t i = 0; i < count; i++) {
		struct rule_value term = load(address, i * size, size);
		if (!term.known)
			return term;
		total += (uint64_t)term.number;
	}
	return KNOWN_VALUE(total);
}

static struct rule_value shared(uint64_t address, int64_t count, int64_t size)
{
	struct rule_value first = count > 0 ? load(address, 0, size) : UNKNOWN_VALUE;
	for (int64_t i = 1; i < count && first.known; i++)
		first.known = load(address, i * size, size).number == first.number;
	return first;
}

static struct rule_value apply(enum state_operation operation, const int64_t *operands)
{
	uint64_t first = (uint64_t)operands[0];
	uint64_t second = (uint64_t)operands[1];
	struct rule_value result = UNKNOWN_VALUE;
	switch (operation) {
	case STATE_EQUAL:
		return KNOWN_VALUE(first == second);
	case STATE_LESS:
		return KNOWN_VALUE(operands[0] < operands[1]);
	case STATE_ADD:
		return KNOWN_VALUE(first + second);
	case STATE_MULTIPLY:
		return KNOWN_VALUE(first * second);
	case STATE_LOAD:
		return load(first, operands[1], operands[2]);
	case STATE_SUM:
		return sum(first, operands[1], operands[2]);
	case STATE_SHARED:
		return shared(first, operands[1], operands[2]);
	case STATE_TEXT:
		return first < LOWEST_ADDRESS
			       ? result
			       : KNOWN_VALUE((uintptr_t)text_keep((const char *)first, SIZE_MAX));
	case STATE_CREATE:
		object_create(first);
		return result;
	case STATE_DESTROY:
		object_destroy(first);
		return result;
	case STATE_GET:
		result.known = object_get(first, second, &result.number);
		return result;
	default:
		return result;
	}
}

static struct rule_value run(const int32_t *node, const struct rule_call *call);

static struct rule_value run_on_operands(const int32_t *node, const struct rule_call *call)
{
	enum state_operation operation = *node % STATE_LENGTH_UNIT;
	int64_t operands[MAX_OPERANDS] = {0};
	size_t count = 0;
	for (const int32_t *operand = node + 1; operand < after(node) && count < MAX_OPERANDS;
	     operand = after(operand)) {
		struct rule_value value = run(operand, call);
		/* Setting an attribute to something unknown must still end what was known of it. */
		if (operation == STATE_SET && count == 2)
			object_set(operands[0], operands[1], value.known ? &value.number : NULL);
		if (!value.known)
			return UNKNOWN_VALUE;
		operands[count++] = value.number;
	}
	if (operation == STATE_INTEGER) {
		int64_t size = call->spec->integer_bits == 64 ? sizeof(int64_t) : sizeof(int32_t);
		return load(operands[0], operands[1] * size, size);
	}
	return apply(operation, operands);
}

static struct rule_value run(const int32_t *node, const struct rule_call *call)
{
	struct rule_value value = UNKNOWN_VALUE;
	switch (*node % STATE_LENGTH_UNIT) {
	case STATE_NUMBER:
		return KNOWN_VALUE(node[1]);
	case STATE_ARGUMENT:
		return state_rule_argument(node[1], call);
	case STATE_RESULT:
		return load_number(&call->spec->result, call);
	case STATE_CHOOSE:
		value = run(node + 1, call);
		return value.known
			       ? run(value.number ? after(node + 1) : after(after(node + 1)), call)
			       : value;
	case STATE_FIRST_KNOWN:
		value = run(node + 1, call);
		return value.known ? value : run(after(node + 1), call);
	case STATE_SEQUENCE:
		for (const int32_t *step = node + 1; step < after(node); step = after(step))
			value = run(step, call);
		return value;
	case STATE_BUILTIN:
		value = run(node + 2, call);
		return value.known ? builtins[node[1]](call, value.number) : value;
	default:
		return run_on_operands(node, call);
	}
}

struct rule_value state_rule_run(catalog_state_rule rule, const struct rule_call *call)
{
	return rule ? run(&catalog_state_code[rule], call) : UNKNOWN_VALUE;
}

static bool is_operation(const int32_t *node, enum state_operation operation)
{
	return *node % STATE_LENGTH_UNIT == (int32_t)operation;
}

/* A `count` of 0 stands for the argument's own value. */
static bool follows_from(const int32_t *node, int32_t index, int32_t count)
{
	const int32_t *first = node + 1;
	switch (*node % STATE_LENGTH_UNIT) {
	case STATE_UNKNOWN:
	case STATE_NUMBER:
		return true;
	case STATE_ARGUMENT:
		return count == 0 && node[1] == index;
	case STATE_INTEGER:
		return is_operation(first, STATE_ARGUMENT) && first[1] == index &&
		       is_operation(after(first), STATE_NUMBER) && after(first)[1] >= 0 &&
		       after(first)[1] < count;
	case STATE_CHOOSE:
	case STATE_EQUAL:
	case STATE_LESS:
	case STATE_ADD:
	case STATE_GET:
		for (const int32_t *operand = first; operand < after(node);
		     operand = after(operand))
			if (!follows_from(operand, index, count))
				return false;
		return true;
	default:
		return false;
	}
}

bool state_rule_follows_from(catalog_state_rule rule, size_t index, int32_t count)
{
	return rule && follows_from(&catalog_state_code[rule], (int32_t)index, count);
}
