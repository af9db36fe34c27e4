/* Taking strings and comments out of code. In these cases only SS is private. */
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
	{"f('SS', \"SS\", '')", "f('***', \"***\", '')"},
	{"f('SS\\'SS', 'SS\\\\', 'SS')", "f('***', '***', '***')"},
	{"f(r'SS\\'SS', b'SS', Rb\"SS'\")", "f(r'***', b'***', Rb\"***\")"},
	{"f('''SS'\n\"SS''\nSS''', x)", "f('''***\n***\n***''', x)"},
	{"f('SS\\\r\nSS', x)", "f('***\n***', x)"},
	{"f('SS#SS') # SS's", "f('***') "},
	{"f(f'SS{d['SS']}SS{{', 'SS')", "f(f'***', '***')"},
	{"f(f\"{x:'>{w}}SS\", 'SS')", "f(f\"***\", '***')"},
	{"f(f'{x[1:d['SS']]:#x}', 'SS')", "f(f'***', '***')"},
	{"f(rf'\\{{', rf'\\{d['SS']}', t'{'SS'}')", "f(rf'***', rf'***', t'***')"},
	{"f(f'{x # SS's\n}SS', 'SS')", "f(f'***\n***', '***')"},
	{"x if'{SS'else'SS'", "x if'***'else'***'"},
	{"f(a, 'n', ord=\"fro\", b=d['k'], c='fro SS')",
	 "f(a, 'n', ord=\"fro\", b=d['k'], c='***')"},
	{"einsum('...ij,jk->ik', a, 'SS,SS->SS')", "einsum('...ij,jk->ik', a, '***')"},
	{"einsum(f'{SS}->i', ['S', 'S'])", "einsum(f'***', ['***', '***'])"},
	{0},
};

static const struct example r[] = {
	{"f('SS', \"SS\\\"SS\") # SS's", "f('***', \"***\") "},
	{"f(\"SS\nSS\", a %*% b)", "f(\"***\n***\", a %*% b)"},
	{"f(r\"(SS\"SS\\)\", R'--[SS]'SS]--', 'SS')", "f(r\"***\", R'***', '***')"},
	{"f(`SS's`, 'SS')", "f(`***`, '***')"},
	{0},
};

static const struct example julia[] = {
	{"f(a' * b[1]', \"SS\", '\"', \"SS\")", "f(a' * b[1]', \"***\", '***', \"***\")"},
	{"f(\"SS$(g(\"SS\"))SS\", `SS`)", "f(\"***\", `***`)"},
	{"f(raw\"SS$(\", \"SS\")", "f(raw\"***\", \"***\")"},
	{"f(\"\"\"SS\"\nSS\"\"\", x)", "f(\"\"\"***\n***\"\"\", x)"},
	{"a #= SS #= \" =#\nSS =# + b # SS", "a \n + b "},
	{0},
};

static const struct example octave[] = {
	{"f(a' * b.' * (c)'', 'SS')", "f(a' * b.' * (c)'', '***')"},
	{"f('SS''SS\\', \"SS\\\"SS\"\"SS\") % SS's", "f('***', \"***\") "},
	{"x = a '; p = 'SS';", "x = a '***'"},
	{"x = [a 'SS'];", "x = [a '***'"},
	{"b = a * a; disp SS; c = b", "b = a * a; disp ***; c = b"},
	{"save -ascii SS 'SS;SS'\ncd /SS\nif a, b, else cd SS; end",
	 "save ***\ncd ***\nif a, b, else cd ***; end"},
	{"for k = 1:n, x = a - b; y += 1; end", "for k = 1:n, x = a - b; y += 1; end"},
	{"case'SS'", "case'***'"},
	{"a * ... SS's", "a * "},
	{"%{\nSS'\n%}\nb # SS", "\n\n\nb "},
	{0},
};

static const struct example c[] = {
	{"f(\"SS\\\"SS\", '\"', '\\'', L\"SS\"); // SS's", "f(\"***\", '***', '***', L\"***\"); "},
	{"a /* SS\"\nSS */ + b", "a \n + b"},
	{"f(1'000, 0xa'bb'cc, \"SS'\", u8'\"', \"SS\")",
	 "f(1'000, 0xa'bb'cc, \"***\", u8'***', \"***\")"},
	{"case'\"': f(\"SS\");", "case'***': f(\"***\");"},
	{"f(R\"x(SS)\"\nSS)x\", \"SS\")", "f(R\"***\n***\", \"***\")"},
	{"f(PRIxPTR\"(\", \"SS)\", \"SS\")", "f(PRIxPTR\"***\", \"***\", \"***\")"},
	{"f('N', \"T\"); char p[] = {'S', 'S'};", "f('N', \"T\"); char p[] = {'***', '***'};"},
	{0},
};

static const struct example free_fortran[] = {
	{"call f('SS''SS\\', \"SS!\") ! SS's", "call f('***', \"***\") "},
	{"call f('SS&\n! SS's\n  &SS', x, 'SS')", "call f('***\n***\n***', x, '***')"},
	{"call zgemm('n', 'C', m)", "call zgemm('n', 'C', m)"},
	{"#error don't", "#error don'***'"},
	{0},
};

static const struct example fixed_fortran[] = {
	{"C SS's\n* SS\n      call f('SS')", "\n\n      call f('***')"},
	{"      call f('SS\nc SS's\n     $SS', x, 'SS')",
	 "      call f('***\n***\n***', x, '***')"},
	{"      call f(x,\n     ' y, 'SS')", "      call f(x,\n     ' y, '***')"},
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
