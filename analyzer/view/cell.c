#include "view/cell.h"

#include "common/base/allocate.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* Large enough for any double in %f notation. */
struct digits {
	char text[DBL_MAX_10_EXP + 32];
};

static void release(struct cell cell)
{
	if (cell.type == CELL_OWNED_TEXT)
		free(cell.owned_text);
}

static cJSON *json_of(struct cell cell)
{
	switch (cell.type) {
	case CELL_COUNT:
	case CELL_DURATION:
		return json_count(cell.integer);
	case CELL_ADDRESS:
		return json_address(cell.integer);
	case CELL_FLAG:
	case CELL_BOOLEAN:
		return cJSON_CreateBool(cell.integer != 0);
	case CELL_MEASURE:
		return json_measure(cell.real);
	case CELL_NUMBER:
		return cJSON_CreateNumber(cell.real);
	case CELL_TEXT:
	case CELL_OWNED_TEXT:
		return json_text(cell.text);
	case CELL_JSON:
		return cell.json;
	default:
		return cJSON_CreateNull();
	}
}

cJSON *cell_json(struct cell cell)
{
	if (cell.type == CELL_ABSENT || (cell.type == CELL_FLAG && !cell.integer))
		return NULL;
	cJSON *item = checked(json_of(cell));
	release(cell);
	return item;
}

/* `calls` prints several for each of millions of rows, and printf would take most of its time. */
static const char *integer_text(uint64_t integer, unsigned base, struct digits *digits)
{
	char *start = digits->text + sizeof digits->text;
	*--start = '\0';
	do {
		*--start = "0123456789abcdef"[integer % base];
		integer /= base;
	} while (integer);
	if (base == 16) {
		*--start = 'x';
		*--start = '0';
	}
	return start;
}

/* As CSV spells a cell that holds a number; NULL for any other cell. */
static const char *number_text(struct cell cell, struct digits *digits)
{
	switch (cell.type) {
	case CELL_COUNT:
	case CELL_DURATION:
	case CELL_FLAG:
	case CELL_BOOLEAN:
		return integer_text(cell.integer, 10, digits);
	case CELL_ADDRESS:
		return integer_text(cell.integer, 16, digits);
	case CELL_MEASURE:
		snprintf(digits->text, sizeof digits->text, "%s",
			 real_text((float)cell.real, true).text);
		return digits->text;
	case CELL_NUMBER:
		snprintf(digits->text, sizeof digits->text, cell.format, cell.real);
		return digits->text;
	default:
		return NULL;
	}
}

static bool holds_text(struct cell cell)
{
	return cell.type == CELL_TEXT || cell.type == CELL_OWNED_TEXT;
}

/* A number does not go through print_csv_cell, which would take a minus sign for a formula. */
void cell_print_csv(FILE *out, struct cell cell)
{
	struct digits digits;
	const char *number = number_text(cell, &digits);
	if (number)
		fputs_unlocked(number, out);
	else if (holds_text(cell))
		print_csv_cell(out, cell.text);
	release(cell);
}

static void print_padding(FILE *out, const char *text, int width)
{
	for (size_t length = strlen(text); length < (size_t)width; length++)
		fputc_unlocked(' ', out);
}

static void print_aligned(FILE *out, const char *text, int width)
{
	print_padding(out, text, width);
	fputs_unlocked(text, out);
}

void cell_print_text(FILE *out, struct cell cell, int width)
{
	if (holds_text(cell)) {
		print_padding(out, cell.text, width);
		print_plain(out, cell.text);
	} else if (cell.type == CELL_DURATION) {
		print_aligned(out, duration_text(cell.integer).text, width);
	} else if (cell.type == CELL_MEASURE) {
		fprintf(out, "%*.2f", width, cell.real);
	} else {
		struct digits digits;
		const char *number = number_text(cell, &digits);
		print_aligned(out, number ? number : "-", width);
	}
	release(cell);
}
