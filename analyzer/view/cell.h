/* One value in a table. Its type decides how text, JSON and CSV each spell it. */
#ifndef DIAGTRACE_VIEW_CELL_H
#define DIAGTRACE_VIEW_CELL_H

#include "base/json.h"

#include <math.h>

/* A cell that is absent or unknown is empty in CSV, and a dash in text. */
enum cell_type {
	CELL_ABSENT,  /* JSON leaves the key out */
	CELL_UNKNOWN, /* JSON has null */
	CELL_COUNT,
	CELL_DURATION, /* nanoseconds; text shows it as 1.25ms */
	CELL_ADDRESS,
	CELL_FLAG,    /* 1 or 0 in CSV; JSON has true, or leaves the key out */
	CELL_BOOLEAN, /* 1 or 0 in CSV; JSON has true or false */
	CELL_MEASURE, /* a real number, to the precision of a float; text has two decimals */
	CELL_NUMBER,  /* a real number, in full in JSON; text and CSV use `format` */
	CELL_TEXT,
	CELL_OWNED_TEXT, /* freed once it is printed */
	CELL_JSON,	 /* a list or an object, for a JSON_COLUMN, which takes ownership of it */
};

struct cell {
	enum cell_type type;
	union {
		uint64_t integer;
		double real;
		const char *text;
		char *owned_text;
		cJSON *json;
	};
	const char *format; /* of a CELL_NUMBER, for printf */
};

#define ABSENT_CELL ((struct cell){.type = CELL_ABSENT})
#define UNKNOWN_CELL ((struct cell){.type = CELL_UNKNOWN})

static inline struct cell count_cell(uint64_t count)
{
	return (struct cell){CELL_COUNT, .integer = count};
}

/* For a value, such as a pid, in which 0 means unknown. */
static inline struct cell nonzero_cell(uint64_t count)
{
	return count ? count_cell(count) : UNKNOWN_CELL;
}

/* A time of 0 is unknown unless it was measured: a log that has no times gives 0. */
static inline struct cell time_cell(uint64_t ns, bool is_measured)
{
	return ns || is_measured ? (struct cell){CELL_DURATION, .integer = ns} : UNKNOWN_CELL;
}

static inline struct cell device_time_cell(uint64_t ns)
{
	return ns ? time_cell(ns, true) : ABSENT_CELL;
}

static inline struct cell address_cell(uint64_t address)
{
	return (struct cell){CELL_ADDRESS, .integer = address};
}

static inline struct cell flag_cell(bool is_set)
{
	return (struct cell){CELL_FLAG, .integer = is_set};
}

static inline struct cell boolean_cell(bool is_true)
{
	return (struct cell){CELL_BOOLEAN, .integer = is_true};
}

/* Each of the rest gives an unknown cell for NaN or NULL. */
static inline struct cell measure_cell(double real)
{
	return isnan(real) ? UNKNOWN_CELL : (struct cell){CELL_MEASURE, .real = real};
}

static inline struct cell number_cell(double real, const char *format)
{
	return isnan(real) ? UNKNOWN_CELL : (struct cell){CELL_NUMBER, .real = real, format};
}

static inline struct cell text_cell(const char *text)
{
	return text ? (struct cell){CELL_TEXT, .text = text} : UNKNOWN_CELL;
}

static inline struct cell owned_text_cell(char *text)
{
	return text ? (struct cell){CELL_OWNED_TEXT, .owned_text = text} : UNKNOWN_CELL;
}

static inline struct cell json_cell(cJSON *json)
{
	return json ? (struct cell){CELL_JSON, .json = json} : UNKNOWN_CELL;
}

/* Makes JSON leave the key out, where it would have had null. */
static inline struct cell optional(struct cell cell)
{
	return cell.type == CELL_UNKNOWN ? ABSENT_CELL : cell;
}

/* Each of these frees or takes what the cell owns. The first gives NULL if there is to be no key.
 */
cJSON *cell_json(struct cell cell);
void cell_print_csv(FILE *out, struct cell cell);
void cell_print_text(FILE *out, struct cell cell, int width); /* aligned to the right */

#endif
