/* Printing rows as text, JSON or CSV, from one description of their columns. The description is a
 * function with a line for each column:
 *
 *	static void describe_shape(struct table *table, const void *row)
 *	{
 *		const struct shape *shape = row;
 *		DATA_COLUMN(table, "name", text_cell(shape->routine->name));
 *		COLUMN(table, "calls", "calls", 10, count_cell(shape->calls));
 *	}
 *
 * A cell's expression is evaluated only if a row is being printed in a format that has the column.
 * For the line of headings `row` is NULL, so the function must read it only in those expressions.
 *
 * Scripts rely on the order of CSV columns, so a new one goes last. An existing column that has
 * different places in JSON and CSV is listed once for each. */
#ifndef DIAGTRACE_VIEW_TABLE_H
#define DIAGTRACE_VIEW_TABLE_H

#include "view/cell.h"
#include "view/view.h"

struct table;

typedef void row_describer(struct table *table, const void *row);

struct table {
	FILE *out;
	enum format format;
	struct text_style style;
	row_describer *describe;
	const void *context; /* for `describe` */
	size_t row_count;    /* printed so far */
	int text_indent; /* where the last column of text starts, once the headings are printed */

	/* The state of the line that is being printed. */
	bool is_heading;
	size_t cell_count;
	cJSON *object;
	const char *key;
	int width;
};

static inline struct table table_of(const struct view *view, row_describer *describe,
				    const void *context)
{
	return (struct table){.out = view->out,
			      .format = view->format,
			      .style = view->style,
			      .describe = describe,
			      .context = context};
}

/* A column with its own name in each format. It is left out of a format whose name is NULL. The
 * JSON key is not copied, so it must be a constant. */
#define NAMED_COLUMN(table, json_key, csv_heading, text_heading, text_width, cell) \
	(table_wants(table, json_key, csv_heading, text_heading, text_width) \
		 ? table_put(table, cell) \
		 : (void)0)

/* A column of all three formats; of JSON and CSV; and of one format alone. */
#define COLUMN(table, name, heading, width, cell) \
	NAMED_COLUMN(table, name, name, heading, width, cell)
#define DATA_COLUMN(table, name, cell) NAMED_COLUMN(table, name, name, NULL, 0, cell)
#define JSON_COLUMN(table, name, cell) NAMED_COLUMN(table, name, NULL, NULL, 0, cell)
#define CSV_COLUMN(table, name, cell) NAMED_COLUMN(table, NULL, name, NULL, 0, cell)
#define TEXT_COLUMN(table, heading, width, cell) \
	NAMED_COLUMN(table, NULL, NULL, heading, width, cell)

/* The last column of text, which has no fixed width. `print` is a call that prints its contents. */
#define LAST_TEXT_COLUMN(table, heading, print) \
	(table_wants_last_text(table, heading) ? (print) : (void)0)

/* Prints nothing in JSON. */
void table_print_headings(struct table *table);

/* Prints a line of text or CSV, or the next element of a JSON array that the caller has opened. */
void table_print_row(struct table *table, const void *row);

/* For part of a line that other code prints: the cells of `row`, or for NULL the headings. */
void table_print_cells(struct table *table, const void *row);

/* The row as a JSON object, for the caller to print or to nest in another. */
cJSON *row_json(row_describer *describe, const void *context, const void *row);

/* The rest is for the macros. */
bool table_start_cell(struct table *table, const char *name, int width);
bool table_wants_last_text(struct table *table, const char *heading);
void table_put(struct table *table, struct cell cell);

static inline bool table_wants(struct table *table, const char *json_key, const char *csv_heading,
			       const char *text_heading, int text_width)
{
	const char *name = table->format == FORMAT_JSON	 ? json_key
			   : table->format == FORMAT_CSV ? csv_heading
							 : text_heading;
	return name && table_start_cell(table, name, text_width);
}

#endif
