#include "view/table.h"

#include "common/base/allocate.h"

bool table_start_cell(struct table *table, const char *name, int width)
{
	table->key = name;
	table->width = width;
	if (table->format != FORMAT_JSON && table->cell_count++ > 0)
		fputc_unlocked(table->format == FORMAT_CSV ? ',' : ' ', table->out);
	if (!table->is_heading)
		return true;
	table_put(table, text_cell(name));
	table->text_indent += width + 1;
	return false;
}

/* It is set off by two spaces, where other columns have one. */
bool table_wants_last_text(struct table *table, const char *heading)
{
	if (table->format != FORMAT_TEXT)
		return false;
	fputs_unlocked("  ", table->out);
	if (!table->is_heading)
		return true;
	fputs(heading, table->out);
	table->text_indent++;
	return false;
}

void table_put(struct table *table, struct cell cell)
{
	if (table->format == FORMAT_TEXT) {
		cell_print_text(table->out, cell, table->width);
	} else if (table->format == FORMAT_CSV) {
		cell_print_csv(table->out, cell);
	} else {
		cJSON *item = cell_json(cell);
		if (item)
			cJSON_AddItemToObjectCS(table->object, table->key, item);
	}
}

void table_print_cells(struct table *table, const void *row)
{
	table->is_heading = !row;
	table->cell_count = 0;
	table->describe(table, row);
}

void table_print_headings(struct table *table)
{
	if (table->format == FORMAT_JSON)
		return;
	bool is_text = table->format == FORMAT_TEXT;
	table->text_indent = 0;
	fputs(is_text ? table->style.heading : "", table->out);
	table_print_cells(table, NULL);
	fprintf(table->out, "%s\n", is_text ? table->style.reset : "");
}

cJSON *row_json(row_describer *describe, const void *context, const void *row)
{
	struct table table = {
		.format = FORMAT_JSON, .context = context, .object = checked(cJSON_CreateObject())};
	describe(&table, row);
	return table.object;
}

void table_print_row(struct table *table, const void *row)
{
	if (table->format == FORMAT_JSON) {
		json_print_element(table->out, table->row_count,
				   row_json(table->describe, table->context, row));
	} else {
		table_print_cells(table, row);
		fputc_unlocked('\n', table->out);
	}
	table->row_count++;
}
