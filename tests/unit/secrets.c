/* What a command line keeps. In these cases | ends a word, and only the path "here" exists. */
#include "common/base/secrets.h"
#include "common/base/count.h"

#include <criterion/criterion.h>
#include <string.h>

static bool is_here(const char *value, const void *context)
{
	(void)context;
	return strcmp(value, "here") == 0;
}

static const char *filtered(const char *line, size_t capacity)
{
	static char safe[1024];
	char words[256] = "";
	size_t length = strlen(line);

	for (size_t at = 0; at < length; at++)
		words[at] = (char)(line[at] == '|' ? '\0' : line[at]);
	length = safe_arguments(&(struct argument_filter){is_here, NULL}, words, length, safe,
				capacity);
	for (size_t at = 0; at < length; at++)
		safe[at] = (char)(safe[at] ? safe[at] : '|');
	safe[length] = '\0';
	return safe;
}

static void expect(const char *line, const char *kept)
{
	cr_expect_str_eq(filtered(line, SAFE_ARGUMENTS_ROOM(strlen(line))), kept);
}

Test(secrets, what_is_plainly_harmless_is_kept)
{
	static const char *const lines[] = {
		"./app|-v|--size|100|--tol=1e-8|-0.5|+3|1d-3|here|--in=here|n=4|in=here||--|-|",
		"app|--max-tokens=9|--num_keys|3|--keyframes|2|--tokenizer|here|--no-auth|--n|4|",
		"/usr/bin/python3.11|-u|-m|pkg.fit|--n|1|",
		"python|-um|pkg|",
		"python|-mpkg.fit|",
		"python|-O|gone/fit.py|",
		"Rscript|--vanilla|gone.R|",
	};
	for (size_t i = 0; i < COUNT(lines); i++)
		expect(lines[i], lines[i]);
}

Test(secrets, any_other_text_is_hidden_whatever_its_length)
{
	expect("app|x|a long text|pg://me:pw@host|--db=x|--db|x|",
	       "app|***|***|***|--db=***|--db|***|");
	expect("app|-px|-p1234|-phere|-Dk=1|-$x|", "app|-p***|-p***|-p***|-D***|***|");
	expect("app|K=x|c2VjcmV0=|c2Vj==|a=1;b=x|", "app|***|***|***|***|");
	expect("app|--p@ss|--a b|-----BEGIN|--=1|", "app|***|***|***|***|");
	expect("app|0x1f|1e|1e1234|12-34|1234567890123456789012345|", "app|***|***|***|***|***|");
	expect("app --token x|", "app ***|");
}

Test(secrets, code_is_not_a_script)
{
	expect("python|-c|f('x')|x.py|", "python|-c|***|***|");
	expect("python|-ucf('x')|", "python|-uc***|");
	expect("python|-W|ignore|fit.py|other.py|-m|x|", "python|-W|***|fit.py|***|-m|***|");
	expect("python|-m|a;b|", "python|-m|***|");
	expect("sh|-c|K=x ./run.sh|", "sh|-c|***|");
	expect("app|-m|x|x.py|", "app|-m|***|***|");
}

Test(secrets, an_option_named_like_one_keeps_no_value)
{
	expect("app|--password|1234|5|--pin=1234|", "app|--password|***|5|--pin=***|");
	expect("app|--db.pw|here|--privateKey=here|", "app|--db.pw|***|--privateKey=***|");
	expect("app|--secrets|-x|--APIKEY2|1|--passwordfile|here|",
	       "app|--secrets|***|--APIKEY2|***|--passwordfile|***|");
	expect("app|--use-auth|--token|1234|", "app|--use-auth|***|***|");
	expect("app|-password|1234|-psecret|--n|", "app|-p***|***|-p***|--n|");
	expect("app|PIN=1234|db_pass=here|", "app|***|***|");
}

Test(secrets, a_word_that_does_not_fit_is_left_out)
{
	cr_assert_str_eq(filtered("app|x|y|", 11), "app|***|");
}
