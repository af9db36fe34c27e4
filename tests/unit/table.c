/* One description of columns, printed in each format. */
#include "view/table.h"

#include <criterion/criterion.h>
#include <stdlib.h>

struct sample {
	const char *name;
	uint64_t calls;
	uint64_t ns;
	uint64_t device_ns;
	double change;
	bool is_query;
};

static const struct sample samples[] = {
	{"dgemm", UINT64_MAX, 1500000, 255, -2, true},
	{"=a,\"b\"\033", 0, 0, 0, NAN, false},
};

static void describe_sample(struct table *table, const void *row)
{
	const struct sample *sample = row;

	DATA_COLUMN(table, "name", text_cell(sample->name));
	COLUMN(table, "calls", "calls", 6, count_cell(sample->calls));
	COLUMN(table, "total_ns", "total", 8, time_cell(sample->ns, false));
	JSON_COLUMN(table, "device_ns", device_time_cell(sample->device_ns));
	DATA_COLUMN(table, "change", number_cell(sample->change, "%.1f"));
	DATA_COLUMN(table, "query", flag_cell(sample->is_query));
	CSV_COLUMN(table, "address", address_cell(sample->device_ns));
	LAST_TEXT_COLUMN(table, "kind",
			 (void)fputs(sample->is_query ? "query" : "call", table->out));
}

static void expect_printed(enum format format, const char *expected)
{
	struct memstream text;
	struct view view = {.out = memstream_open(&text), .format = format, .style = PLAIN_STYLE};
	struct table table = table_of(&view, describe_sample, NULL);

	table_print_headings(&table);
	table_print_row(&table, &samples[0]);
	table_print_row(&table, &samples[1]);
	char *printed = memstream_close(&text);

	cr_expect_str_eq(printed, expected);
	free(printed);
}

Test(table, text_is_aligned_and_a_wide_value_is_not_cut)
{
	expect_printed(FORMAT_TEXT, " calls    total  kind\n"
				    "18446744073709551615   1.50ms  query\n"
				    "     0        -  call\n");
}

Test(table, csv_guards_text_but_not_a_negative_number)
{
	expect_printed(FORMAT_CSV, "name,calls,total_ns,change,query,address\n"
				   "dgemm,18446744073709551615,1500000,-2.0,1,0xff\n"
				   "\"'=a,\"\"b\"\"\\x1b\",0,,,0,0x0\n");
}

Test(table, json_has_null_for_the_unknown_and_no_key_for_the_absent)
{
	expect_printed(FORMAT_JSON,
		       "\n{\"name\":\"dgemm\",\"calls\":18446744073709551615,\"total_ns\":1500000,"
		       "\"device_ns\":255,\"change\":-2,\"query\":true},"
		       "\n{\"name\":\"=a,\\\"b\\\"\\u001b\",\"calls\":0,\"total_ns\":null,"
		       "\"change\":null}");
}
