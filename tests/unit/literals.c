/* Taking strings and comments out of code. In these cases only S is private. */
#include "source/literals.h"
#include "common/base/count.h"
#include "seeded.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct example {
	const char *code;
	const char *shown;
};

/* Each is a whole statement, after which the next line is code again. */
static const struct example python[] = {
	{"f('S', \"S\", '')", "f('***', \"***\", '')"},
	{"f('S\\'S', 'S\\\\', 'S')", "f('***', '***', '***')"},
	{"f(r'S\\'S', b'S', Rb\"S'\")", "f(r'***', b'***', Rb\"***\")"},
	{"f('''S'\n\"S''\nS''', x)", "f('''***\n***\n***''', x)"},
	{"f('S\\\r\nS', x)", "f('***\n***', x)"},
	{"f('S#S') # S's", "f('***') "},
	{"f(f'S{d['S']}S{{', 'S')", "f(f'***', '***')"},
	{"f(f\"{x:'>{w}}S\", 'S')", "f(f\"***\", '***')"},
	{"f(f'{x[1:d['S']]:#x}', 'S')", "f(f'***', '***')"},
	{"f(rf'\\{{', rf'\\{d['S']}', t'{'S'}')", "f(rf'***', rf'***', t'***')"},
	{"f(f'{x # S's\n}S', 'S')", "f(f'***\n***', '***')"},
	{"x if'{S'else'S'", "x if'***'else'***'"},
	{0},
};

static const struct example r[] = {
	{"f('S', \"S\\\"S\") # S's", "f('***', \"***\") "},
	{"f(\"S\nS\", a %*% b)", "f(\"***\n***\", a %*% b)"},
	{"f(r\"(S\"S\\)\", R'--[S]'S]--', 'S')", "f(r\"***\", R'***', '***')"},
	{"f(`S's`, 'S')", "f(`***`, '***')"},
	{0},
};

static const struct example julia[] = {
	{"f(a' * b[1]', \"S\", '\"', \"S\")", "f(a' * b[1]', \"***\", '***', \"***\")"},
	{"f(\"S$(g(\"S\"))S\", `S`)", "f(\"***\", `***`)"},
	{"f(raw\"S$(\", \"S\")", "f(raw\"***\", \"***\")"},
	{"f(\"\"\"S\"\nS\"\"\", x)", "f(\"\"\"***\n***\"\"\", x)"},
	{"a #= S #= \" =#\nS =# + b # S", "a \n + b "},
	{0},
};

static const struct example octave[] = {
	{"f(a' * b.' * (c)'', 'S')", "f(a' * b.' * (c)'', '***')"},
	{"f('S''S\\', \"S\\\"S\"\"S\") % S's", "f('***', \"***\") "},
	{"x = a '; p = 'S';", "x = a '***'"},
	{"x = [a 'S'];", "x = [a '***'"},
	{"b = a * a; disp S; c = b", "b = a * a; disp ***; c = b"},
	{"save -ascii S 'S;S'\ncd /S\nif a, b, else cd S; end",
	 "save ***\ncd ***\nif a, b, else cd ***; end"},
	{"for k = 1:n, x = a - b; y += 1; end", "for k = 1:n, x = a - b; y += 1; end"},
	{"case'S'", "case'***'"},
	{"a * ... S's", "a * "},
	{"%{\nS'\n%}\nb # S", "\n\n\nb "},
	{0},
};

static const struct example c[] = {
	{"f(\"S\\\"S\", '\"', '\\'', L\"S\"); // S's", "f(\"***\", '***', '***', L\"***\"); "},
	{"a /* S\"\nS */ + b", "a \n + b"},
	{"f(1'000, 0xa'bb'cc, \"S'\", u8'\"', \"S\")",
	 "f(1'000, 0xa'bb'cc, \"***\", u8'***', \"***\")"},
	{"case'\"': f(\"S\");", "case'***': f(\"***\");"},
	{"f(R\"x(S)\"\nS)x\", \"S\")", "f(R\"***\n***\", \"***\")"},
	{"f(PRIxPTR\"(\", \"S)\", \"S\")", "f(PRIxPTR\"***\", \"***\", \"***\")"},
	{0},
};

static const struct example free_fortran[] = {
	{"call f('S''S\\', \"S!\") ! S's", "call f('***', \"***\") "},
	{"call f('S&\n! S's\n  &S', x, 'S')", "call f('***\n***\n***', x, '***')"},
	{"#error don't", "#error don'***'"},
	{0},
};

static const struct example fixed_fortran[] = {
	{"C S's\n* S\n      call f('S')", "\n\n      call f('***')"},
	{"      call f('S\nc S's\n     $S', x, 'S')", "      call f('***\n***\n***', x, '***')"},
	{"      call f(x,\n     ' y, 'S')", "      call f(x,\n     ' y, '***')"},
	{"   10 format(5Hdon't)", "   10 format(5Hdon'***'"},
	{0},
};

static const struct {
	enum source_language language;
	const char *path;
	const struct example *examples;
} languages[] = {
	{SOURCE_PYTHON, "fit", python},		 {SOURCE_R, "fit.R", r},
	{SOURCE_JULIA, "fit.jl", julia},	 {SOURCE_OCTAVE, "fit.m", octave},
	{SOURCE_NATIVE, "a.b/fit.cpp", c},	 {SOURCE_NATIVE, "fit.F90", free_fortran},
	{SOURCE_NATIVE, "fit.f", fixed_fortran},
};

Test(literals, are_starred_and_comments_dropped_in_each_language)
{
	for (size_t i = 0; i < COUNT(languages); i++) {
		for (const struct example *each = languages[i].examples; each->code; each++) {
			char *shown = without_literals(each->code, languages[i].language,
						       languages[i].path);

			cr_expect_str_eq(shown, each->shown);
			free(shown);
		}
	}
}

Test(literals, a_file_in_another_language_has_no_text)
{
	cr_expect_null(without_literals("x", SOURCE_NATIVE, "main.rs"));
	cr_expect_null(without_literals("x", SOURCE_R, "paper.Rmd"));
	cr_expect_null(without_literals("x", SOURCE_LANGUAGE_COUNT, "fit.py"));
}

static void append_line(char *text, size_t size, const char *line)
{
	snprintf(text + strlen(text), size - strlen(text), "%s\n", line);
}

/* An editor may also have saved the file cut short, at any byte. */
Test(literals, no_statement_changes_how_later_ones_are_read)
{
	uint64_t seed = 1;

	for (size_t round = 0; round < 3000; round++) {
		size_t i = round % COUNT(languages);
		size_t count = 1;
		char code[1000] = "";
		char expected[1000] = "";

		while (languages[i].examples[count].code)
			count++;
		for (int statement = 0; statement < 8; statement++) {
			const struct example *each =
				&languages[i].examples[random_below(&seed, count)];

			append_line(code, sizeof code, each->code);
			append_line(expected, sizeof expected, each->shown);
		}

		char *shown = without_literals(code, languages[i].language, languages[i].path);

		CHECK(strcmp(shown, expected) == 0, "%s\ngave\n%s", code, shown);
		free(shown);
		code[random_below(&seed, strlen(code))] = '\0';
		shown = without_literals(code, languages[i].language, languages[i].path);
		CHECK(!strchr(shown, 'S'), "%s\ngave\n%s", code, shown);
		free(shown);
	}
}
