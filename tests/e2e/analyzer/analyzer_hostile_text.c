/* A trace may come from anyone, and its text goes to terminals, shells and spreadsheets. */
#include <string.h>

#include "support/analyzer.h"

#define PRINTABLE "=a'b\"c,$(touch owned)`touch owned`;\\"
#define CONTROLS "\n touch owned #\r\033[2J\xc2\x9b\xe2\x80\xae"
#define HOSTILE PRINTABLE CONTROLS "\xff"
#define HOSTILE_IN_JSON PRINTABLE CONTROLS "\xef\xbf\xbd"

static const char *const commands[] = {"report", "profile", "shapes", "calls", "bench", "sysinfo"};

static void save_with_text(const char *text)
{
	struct builder *trace = new_trace(1);
	size_t length = strlen(text);

	memcpy(trace->header.host, CONTROLS, sizeof(CONTROLS));
	define_fact(trace, "run", "argv", FACT_LIST, text, length + 1);
	define_fact(trace, "hardware", "cpu", FACT_TEXT, text, length);
	define_fact(trace, "threading", text, FACT_TEXT, text, length);
	define_fact(trace, text, text, FACT_FAILURE, text, length);
	define_module(trace, 2, text);
	define_text(trace, 1, text);
	define_function(trace, FIRST_FREE_FUNCTION, text, 2,
			FIELDS({text, FIELD_TEXT}, {"letter", FIELD_LETTER}));
	start_thread(trace, 1);
	leaf(trace, 1, 5, FIRST_FREE_FUNCTION, WORDS(1, '\''));
	/* Text 9 is not defined, which puts the argument's name in a comment. */
	enter(trace, 6, FIRST_FREE_FUNCTION, WORDS(9, '\033'));
	save_trace(trace, "trace.bin", 0);
}

/* The hostile text has no printable character beyond ASCII. */
static void assert_printable(const char *text)
{
	for (const char *c = text; *c; c++)
		if (*c != '\n' && (*c < ' ' || *c > '~'))
			cr_assert_fail("a raw byte at %td of:\n%s", c - text, text);
	assert_lacks(text, "\n touch");
}

Test(analyzer_hostile_text, no_output_has_a_control_character)
{
	save_with_text(HOSTILE);
	for (size_t i = 0; i < COUNT(commands); i++) {
		const char *text = output_of(commands[i], "trace.bin");

		assert_contains(text, "\\x1b[2J");
		assert_printable(text);
		assert_printable(output_of(commands[i], "--format", "csv", "trace.bin"));
		assert_printable(output_of(commands[i], "--format", "json", "trace.bin"));
	}
	write_text(HOSTILE, "");
	assert_refused(analyze(HOSTILE), "the file is empty");
	assert_printable(analyze(HOSTILE).err);
}

Test(analyzer_hostile_text, json_gives_the_text_back)
{
	save_with_text(HOSTILE);

	const cJSON *report = analyze_json("report");
	const cJSON *call = read_calls("trace.bin")->child;

	cr_assert_str_eq(json_string(report, "sysinfo.run.argv.0"), HOSTILE_IN_JSON);
	cr_assert_str_eq(json_string(report, "profile.0.name"), HOSTILE_IN_JSON);
	cr_assert_str_eq(json_string(call, "library"), HOSTILE_IN_JSON);
	cr_assert_str_eq(json_string(call, "args." HOSTILE_IN_JSON), HOSTILE_IN_JSON);
}

static void assert_table(const char *csv)
{
	size_t columns = 0;
	size_t cells = 0;

	for (const char *c = csv; *c; c++) {
		bool quoted = *c == '"';

		cr_assert(!strchr("=+-@", c[quoted]), "a formula at %td of:\n%s", c - csv, csv);
		while (*c == '"') {
			c = strchrnul(c + 1, '"');
			c += *c != '\0';
		}
		c += quoted ? 0 : strcspn(c, ",\n\"");
		cr_assert(*c == ',' || *c == '\n', "a bad cell at %td of:\n%s", c - csv, csv);
		cells++;
		if (*c == '\n') {
			columns = columns ? columns : cells;
			cr_assert_eq(cells, columns, "a ragged row at %td of:\n%s", c - csv, csv);
			cells = 0;
		}
	}
}

Test(analyzer_hostile_text, csv_keeps_its_columns_and_has_no_formula)
{
	save_with_text(HOSTILE);
	for (size_t i = 0; i < COUNT(commands); i++) {
		const char *csv = output_of(commands[i], "--format", "csv", "trace.bin");

		assert_contains(csv, "\"'=a'b\"\"c,");
		assert_table(csv);
	}
}

static const char *words_passed_by(const char *shell)
{
	struct outcome outcome = run_script(formatted(
		"printf '#!/bin/sh\\nprintf \"<%%%%s>\" \"$@\"; echo\\n' >diag-bench && "
		"chmod +x diag-bench && \"$0\" bench >lines.sh && PATH=\"$PWD:$PATH\" %s lines.sh",
		shell));

	cr_assert(outcome.status == 0 && !*outcome.err, "%s", outcome.err);
	cr_assert(!file_exists("owned"));
	return outcome.out;
}

Test(analyzer_hostile_text, a_shell_passes_the_text_on_and_runs_none_of_it)
{
	save_with_text(PRINTABLE);
	assert_contains(words_passed_by("sh"), "<" PRINTABLE "><--" PRINTABLE "><" PRINTABLE
					       "><--letter><'><--lib><" PRINTABLE ">\n");
	save_with_text(HOSTILE);
	assert_contains(words_passed_by("bash"), "<" HOSTILE "><--" HOSTILE "><" HOSTILE
						 "><--letter><'><--lib><" HOSTILE ">\n");
	cr_assert_eq(count_occurrences(words_passed_by("sh"), "><"), 6 + 4);
	assert_contains(read_file("lines.sh", NULL), " unknown=$'");
}
