#include "features/matrices/operand.h"

#include "common/base/hash.h"
#include "common/call/operand_file.h"
#include "common/catalog/scan_rules.h"
#include "record/load_args.h"
#include "runtime/safe_read.h"

#include <math.h>
#include <sys/param.h>

/* No real array is this long in one direction, and products of smaller sizes cannot overflow. */
#define LARGEST_SIZE (1 << 28)

#define MOST_PIECES 256
#define DIAGONAL_SAMPLES 8
#define SAMPLES 16
#define LANES 8

static struct iovec pieces[MOST_PIECES];
static uint8_t copy[1 << 16];

/* The catalog's rules ask only whether a real scalar is 0 or 1. Each is taken to be neither. */
static void load_numbers(const struct frame *frame, double *numbers, struct operands *operands)
{
	const struct catalog_function *function = frame->spec->function;
	for (unsigned i = 0; i < function->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(function)[i];
		const struct step *step = &frame->spec->arguments[i];
		uint64_t word = 0;
		numbers[i] = NAN;
		if (arg->passing == CATALOG_ARRAY || arg->direction != CATALOG_IN)
			continue;
		if (step->load == LOAD_F32 || step->load == LOAD_F64)
			numbers[i] = 2;
		else if (step->load == LOAD_LETTER && load_word(step, frame->saved, &word))
			numbers[i] = (double)word;
		else if (step->load <= LOAD_I64 && load_word(step, frame->saved, &word))
			numbers[i] = (double)signed_from_word(word);
		if (strcmp(catalog_text(arg->name), "m") == 0)
			operands->m = signed_from_word(word);
		if (strcmp(catalog_text(arg->name), "n") == 0)
			operands->n = signed_from_word(word);
	}
}

static bool evaluate(catalog_expression expression, const double *numbers, int64_t *value)
{
	double number = expression ? catalog_evaluate(expression, numbers) : LARGEST_SIZE;
	if (!(number >= 0 && number <= LARGEST_SIZE))
		return false;
	*value = (int64_t)number;
	return true;
}

static bool locate(const struct frame *frame, const struct scan_rule *rule, const double *numbers,
		   struct operand *operand)
{
	const struct catalog_function *function = frame->spec->function;
	const char *argument =
		(const char *)frame->saved + frame->spec->arguments[rule->arg].offset;
	operand->address = READ_AS(uintptr_t, argument);
	operand->type = catalog_args_of(function)[rule->arg].type;
	operand->element_size = npy_type_of(operand->type).size;
	bool is_transposed = rule->storage == SCAN_VECTOR || is_row_major(function, numbers);
	return evaluate(is_transposed ? rule->columns : rule->rows, numbers, &operand->rows) &&
	       evaluate(is_transposed ? rule->rows : rule->columns, numbers, &operand->columns) &&
	       evaluate(is_transposed ? rule->above : rule->below, numbers, &operand->below) &&
	       evaluate(is_transposed ? rule->below : rule->above, numbers, &operand->above) &&
	       evaluate(rule->step, numbers, &operand->step) && operand->rows > 0 &&
	       operand->columns > 0;
}

bool operands_find(const struct frame *frame, struct operands *operands)
{
	static double numbers[CATALOG_MAX_ARGS];

	const struct catalog_function *function = frame->spec->function;
	const struct scan_rule *rule = catalog_scan_rules_of(function);
	*operands = (struct operands){0};
	load_numbers(frame, numbers, operands);
	if (catalog_evaluate(rule->when, numbers) != 1 ||
	    (function->query && catalog_evaluate(function->query, numbers) != 0))
		return false;
	for (rule++; rule->storage != SCAN_END && operands->count < MOST_OPERANDS; rule++) {
		if (!(rule->direction & CATALOG_IN) ||
		    (rule->storage != SCAN_FULL && rule->storage != SCAN_VECTOR))
			continue;
		if (!locate(frame, rule, numbers, &operands->arrays[operands->count++]))
			return false;
	}
	return operands->count > 0;
}

static uintptr_t element_at(const struct operand *matrix, int64_t row, int64_t column)
{
	return matrix->address + (uint64_t)(row + column * matrix->step) * matrix->element_size;
}

/* The part of a column that the call reads. */
static struct iovec column_of(const struct operand *matrix, int64_t column)
{
	int64_t first = MAX(0, column - matrix->above);
	int64_t end = MIN(matrix->rows, column + matrix->below + 1);
	return (struct iovec){(void *)element_at(matrix, first, column),
			      (size_t)MAX(0, end - first) * matrix->element_size};
}

/* Reads a byte of each page through the kernel, which is twice as quick as copying them. The pages
 * then stay readable, or else the call itself would fault on them. */
static bool is_readable(const struct operand *matrix, int64_t stride)
{
	size_t count = 0;
	uintptr_t unchecked = 0;
	for (int64_t column = 0; column < matrix->columns; column += stride) {
		struct iovec part = column_of(matrix, column);
		uintptr_t start = (uintptr_t)part.iov_base;
		if (start < matrix->address || start + part.iov_len < start)
			return false;
		for (uintptr_t next = MAX(start, unchecked); next < start + part.iov_len;
		     next = unchecked) {
			pieces[count++] = (struct iovec){(void *)next, 1};
			unchecked = (next | (SMALLEST_PAGE - 1)) + 1;
			if (unchecked == 0 ||
			    (count == MOST_PIECES && !gather_safely(copy, pieces, count)))
				return false;
			count %= MOST_PIECES;
		}
	}
	return gather_safely(copy, pieces, count);
}

/* Several words are hashed side by side, so that the multiplications overlap. */
static uint64_t hash_quickly(uint64_t hash, const uint8_t *bytes, size_t length)
{
	uint64_t lanes[LANES] = {0};
	for (; length >= sizeof lanes; bytes += sizeof lanes, length -= sizeof lanes) {
#pragma GCC unroll 8
		for (size_t i = 0; i < LANES; i++)
			lanes[i] =
				hash_word(lanes[i], READ_AS(uint64_t, bytes + i * sizeof *lanes));
	}
#pragma GCC unroll 8
	for (size_t i = 0; i < LANES; i++)
		hash = hash_word(hash, lanes[i]);
	return hash_bytes(hash, bytes, length);
}

uint64_t hash_whole_matrix(const struct operand *matrix)
{
	if (!is_readable(matrix, 1))
		return 0;
	uint64_t hash = 1;
	for (int64_t column = 0; column < matrix->columns; column++) {
		struct iovec part = column_of(matrix, column);
		hash = hash_quickly(hash, part.iov_base, part.iov_len);
	}
	return hash;
}

static void choose_diagonal(const struct operand *matrix)
{
	int64_t last = MIN(matrix->rows, matrix->columns) - 1;
	for (int64_t i = 0; i < DIAGONAL_SAMPLES; i++) {
		int64_t place = last * i / (DIAGONAL_SAMPLES - 1);
		pieces[i] = (struct iovec){(void *)element_at(matrix, place, place),
					   matrix->element_size};
	}
}

static uint64_t hash_pieces(size_t count, size_t size)
{
	return gather_safely(copy, pieces, count) ? hash_quickly(1, copy, count * size) : 0;
}

uint64_t hash_some_elements(const struct operand *matrix)
{
	choose_diagonal(matrix);
	for (uint64_t i = DIAGONAL_SAMPLES; i < SAMPLES; i++) {
		uint64_t random = hash_word(0, i);
		struct iovec part =
			column_of(matrix, (int64_t)(random % (uint64_t)matrix->columns));
		size_t count = part.iov_len / matrix->element_size;
		if (count == 0)
			return 0;
		size_t offset = hash_word(0, random) % count * matrix->element_size;
		pieces[i] = (struct iovec){(char *)part.iov_base + offset, matrix->element_size};
	}
	return hash_pieces(SAMPLES, matrix->element_size);
}

uint64_t hash_some_of_diagonal(const struct operand *matrix)
{
	size_t size = matrix->element_size;
	choose_diagonal(matrix);
	uint64_t hash = hash_pieces(DIAGONAL_SAMPLES, size);
	return memcmp(copy, copy + size, (DIAGONAL_SAMPLES - 1) * size) == 0 ? 0 : hash;
}

uint64_t hash_vector_at(const struct operand *vector, uintptr_t address)
{
	struct operand moved = *vector;
	moved.address = address;
	if (vector->step == 1 && operand_bytes(vector) <= sizeof copy) {
		pieces[0] = (struct iovec){(void *)address, operand_bytes(vector)};
		return hash_pieces(1, operand_bytes(vector));
	}
	for (int64_t i = 0; i < SAMPLES; i++)
		pieces[i] = (struct iovec){
			(void *)element_at(&moved, 0, (vector->columns - 1) * i / (SAMPLES - 1)),
			vector->element_size};
	return hash_pieces(SAMPLES, vector->element_size);
}

static bool is_zeroed(const uint8_t *bytes, size_t length)
{
	return length == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, length - 1) == 0);
}

bool has_columns_of_identity(const struct operand *matrix, int64_t stride)
{
	static const float single_one[2] = {1, 0};
	static const double double_one[2] = {1, 0};

	bool is_single = matrix->type == CATALOG_F32 || matrix->type == CATALOG_C32;
	const void *one = is_single ? (const void *)single_one : double_one;
	size_t size = matrix->element_size;
	if (matrix->address < LOWEST_ADDRESS || matrix->rows != matrix->columns ||
	    !is_readable(matrix, stride))
		return false;
	for (int64_t j = 0; j < matrix->columns; j += stride) {
		const uint8_t *column = (const uint8_t *)element_at(matrix, 0, j);
		const uint8_t *diagonal = column + j * size;
		if (memcmp(diagonal, one, size) != 0 || !is_zeroed(column, j * size) ||
		    !is_zeroed(diagonal + size, (matrix->rows - j - 1) * size))
			return false;
	}
	return true;
}
