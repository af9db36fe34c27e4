/* Prints bench lines for every routine of one family: small sizes that all differ, in each layout,
 * with each value of each option in turn. Whatever the table leaves out is left to the defaults.
 * The vendors' batches and low-precision and packed products count as a family, `variants`. */
#include "common/base/count.h"
#include "common/catalog/replay_rules.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* The first row that fits a routine and names an argument gives its values, from LAPACK's
 * documentation. Patterns are for Fortran names. A value of - leaves the argument out. */
static const struct {
	const char *pattern;
	const char *values;
} table[] = {
	{"?@(org|ung)@(lq|rq|l2|r2)|?@(tzrzf|tzrqf|latrz|gelqt3)", "m=5 n=9 l=4"},
	{"?laswlq", "m=3 n=11 mb=2 nb=5"},
	{"?lamswlq", "mb=2 nb=4"},
	{"?lamtsqr", "mb=5"},
	{"?@(latsqr|lamtsqr|orgtsqr*|ungtsqr*|getsqrhrt)", "m=13 n=7 mb=9 mb1=9 nb1=3 nb2=2"},
	{"?@(org|ung)br", "m=7 n=7 k=5,9 vect=Q,P"},
	{"?@(orm|unm)br", "k=3,11 vect=Q,P"},
	{"?@(orm|unm)22", "m=7 n=7 n1=3 n2=4"},
	{"?@(orm|unm)@(rz|r3)", "l=-"},
	{"?@(or|un)g*|?@(or|un)hr_col|?ge@(qrt[23]|jsv|svj)", "m=9 n=7"},
	{"?stein", "m=4"},
	{"?@(or|un)bdb2", "m=13 p=3 q=5"},
	{"?@(or|un)bdb3", "m=13 p=10 q=5"},
	{"?@(or|un)bdb4", "m=13 p=6 q=10"},
	{"?@(or|un)bdb[56]", "m1=6 m2=5 n=3"},
	{"?@(or|un)@(bdb|csd)*|?bbcsd", "m=13 p=6 q=4 trans=N,T"},
	{"?gglse", "m=9 n=7 p=4"},
	{"?ggglm", "m=4 n=7 p=6"},
	{"?@(ge|gg)bak", "job=B,N,P,S"},
	{"?@(ge|gg)bal", "job=B,N,P,S"},
	{"?gesdd", "jobz=S,A,O,N"},
	{"?gesvd", "jobu=S,A,O,N jobvt=S,A,O,N"},
	{"?gesvdx", "jobu=V,N jobvt=V,N"},
	{"?gesvdq", "m=9 jobu=S,A,N jobv=V,N"},
	{"?gejsv", "jobu=U,F jobv=V,N"},
	{"?gesvj", "jobu=U,N jobv=V,A,N"},
	{"?ggsv*", "jobu=U,N jobv=V,N jobq=Q,N"},
	{"*_2stage|*2st", "jobz=N vect=N"},
	{"?bdsdc", "compq=I,N"},
	{"?gbbrd", "vect=B,N,Q,P"},
	{"?@(hseqr|hgeqz)", "job=S,E compq=I,V,N"},
	{"?t[rg]sna", "job=B,E,V howmny=A,S"},
	{"?trsen", "job=N,E,V,B"},
	{"?tgsen", "ijob=0,1,2,3,4,5"},
	{"?tgsyl", "ijob=0,1,3"},
	{"?@(t[rg]evc*|hsein)", "side=R,L,B howmny=A,B,S"},
	{"?disna", "job=E,L,R"},
	{"?@(geevx|ggevx)", "jobvl=V jobvr=V sense=N,E,V,B balanc=B,N"},
	{"?@(geesx|ggesx)", "sort=S sense=N,E,V,B"},
	{"?lan[shg][tbsp]|?lan@(ge|sy|he|t?|?f)", "norm=1,I,F,M"},
	{"?larz[bt]", "direct=B storev=R"},
	{"?lasr", "pivot=V,T,B"},
	{"?lacn2", "kase=0,1,2"},
	{"?@(labrd|lahr2|lahrd|latrd)", "k=2"},
	{"?lascl", "kl=- ku=-"},
	{"?@(ge|gb|po|pp|pb)svx", "fact=N,E,F"},
	{"?larf[gb]*|?larf|?larz|?larfy|?la[cr][grt2][vt]|?lapll|?lassq|?*rscl|?laswp|?latzm|*1",
	 "incx=2"},
	{"*_compute", "transa=P,N,T transb=N,P,T"},
	{"*_pack", "identifier=A,B trans=N,T"},
	{"*_batch*", "group_count=1 group_size=3 batch_size=3"},
	{"?get*_batch*", "m=7"},
	{"@([hb]|s[bh])gem[mv]*|gemm_*|*_@(batch*|compute)", "alpha=1,-0.5 beta=0,2 offsetc=F,R,C"},
	{"[cz]syrk_batch*|bgemv", "trans=N,T"},
	{"[cz]@(syrk|syr2k)|[sd]*", "trans=N,T transr=N,T"},
	{"*", "m=9,5 n=7 k=3 l=2 p=6 kl=2 ku=3 kd=2 ka=3 kb=2 nrhs=4 nb=2 mb=3 ncvt=4 nru=6 ncc=3 "
	      "il=2 iu=4 k2=5 i=3 i1=2 i2=5 kase=0 est=0 itrans=0 iuplo=0 ident=I wantt=1 iloz=1 "
	      "ihiz=7 rowcnd=0.01 colcnd=0.01 scond=0.01 amax=1 c=0.6 s=0.8 "
	      "incx=2,-3 incy=3,-2 uplo=L,U side=L,R trans=N,C transa=N,T transb=N,T transr=N,C "
	      "diag=N,U fact=N,F jobz=V,N range=A,I,V vect=V,N compq=V,N compz=I,V,N jobvl=V,N "
	      "jobvr=V,N jobvs=V,N jobvsl=V,N jobvsr=V,N sort=N,S wantq=1,0 wantz=1,0 norm=1,I "
	      "direct=F,B storev=C,R itype=1,2 jobu1=Y,N jobu2=Y,N jobv1t=Y,N jobv2t=Y,N"},
};

/* Lines on which LAPACKE 3.11 itself goes wrong. They may be right for another release, so
 * diag-bench does not refuse them. */
static const char *const lapacke_faults[] = {
	/* It allocates too little workspace, or none. */
	"?@(sy|he)tri2x *",
	"[sd]geesx *--sense [NE]*",
	"[sd]trsen *--job [NE]*",
	"[sd]tgsen *--ijob 0*",
	"[cz]@(tgsen|gesvdq) *",
	"?tgsna *--job E*",
	"?pteqr *--compz N*",
	"?gemqrt *--m 5*",
	"?gemqr *--side R*",
	"?gelq *--m 9*",
	"?tprfb *--@(side|storev) R*",
	/* It takes one dimension for another, to check a leading dimension or to look for NaN. */
	"?@(gemlq|unmlq|@(or|un)mr[qz])?(_work) *--side R*",
	"?tfsm *--m 5*",
	"?@(gesvdq|ggsvp|tprfb|tpmqrt|*_aa_2stage)?(_work) *ROW_MAJOR*",
	"?tp@(con|rfs|tri|trs) *ROW_MAJOR*--diag U*",
};

struct choice {
	const char *name;
	const char *values;
};

static const char *values_in(const char *row, const char *name)
{
	size_t length = strlen(name);
	for (const char *word = row; word; word = strchr(word, ' '), word += word != NULL)
		if (strncmp(word, name, length) == 0 && word[length] == '=')
			return word + length + 1;
	return NULL;
}

static size_t choices_for(const struct catalog_function *function, struct choice *choices)
{
	const char *symbol = catalog_text(function->symbol);
	char name[64];
	snprintf(name, sizeof name, "%s",
		 function->abi == CATALOG_ABI_C ? strchr(symbol, '_') + 1 : symbol);
	char *suffix = strstr(name, "_work");
	if (suffix)
		*suffix = '\0';
	size_t count = 0;
	for (unsigned i = 0; i < function->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(function)[i];
		const char *values = NULL;
		if (arg->passing == CATALOG_ARRAY || !(arg->direction & CATALOG_IN))
			continue;
		for (size_t row = 0; row < COUNT(table) && !values; row++) {
			char pattern[128];
			snprintf(pattern, sizeof pattern, "@(%s)", table[row].pattern);
			values = values_in(table[row].values, catalog_text(arg->name));
			if (values && fnmatch(pattern, name, FNM_EXTMATCH) != 0)
				values = NULL;
		}
		if (values && *values != '-')
			choices[count++] = (struct choice){catalog_text(arg->name), values};
	}
	return count;
}

static bool meets_lapacke_fault(const char *line)
{
	const char *prefix = "LAPACKE_";
	if (strncmp(line, prefix, strlen(prefix)) != 0)
		return false;
	for (size_t i = 0; i < COUNT(lapacke_faults); i++)
		if (fnmatch(lapacke_faults[i], line + strlen(prefix), FNM_EXTMATCH) == 0)
			return true;
	return false;
}

static void print_line(const char *start, const struct choice *choices, size_t count)
{
	char line[1024];
	snprintf(line, sizeof line, "%s", start);
	for (size_t i = 0; i < count; i++)
		snprintf(line + strlen(line), sizeof line - strlen(line), " --%s %.*s",
			 choices[i].name, (int)strcspn(choices[i].values, ", "), choices[i].values);
	printf("%sdiag-bench %s\n", meets_lapacke_fault(line) ? "# " : "", line);
}

static void print_lines(const struct catalog_function *function, const char *layout)
{
	struct choice choices[CATALOG_MAX_ARGS] = {0};
	size_t count = choices_for(function, choices);
	char start[128];
	snprintf(start, sizeof start, "%s%s", catalog_text(function->symbol), layout);
	print_line(start, choices, count);
	for (size_t i = 0; i < count; i++) {
		const char *first = choices[i].values;
		for (const char *end; *(end = strpbrk(choices[i].values, ", ") ?: "") == ',';) {
			choices[i].values = end + 1;
			print_line(start, choices, count);
		}
		choices[i].values = first;
	}
}

static const char *family_of(const struct catalog_function *function)
{
	if (catalog_find_rule(function, RULE_BATCH) || catalog_find_rule(function, RULE_VARIANT) ||
	    catalog_find_rule(function, RULE_SIZED))
		return "variants";
	return catalog_text(catalog_families[function->family].name);
}

int main(int count, char **arguments)
{
	for (uint32_t i = 0; i < catalog_function_count && count == 2; i++) {
		const struct catalog_function *function = &catalog_functions[i];
		if (strcmp(family_of(function), arguments[1]) != 0 ||
		    (function->flags & CATALOG_NO_BENCH))
			continue;
		const char *first = catalog_text(catalog_args_of(function)->name);
		print_lines(function, "");
		if (strcmp(first, "layout") == 0)
			print_lines(function, " --layout CblasRowMajor");
		if (strcmp(first, "matrix_layout") == 0)
			print_lines(function, " --matrix_layout LAPACK_ROW_MAJOR");
	}
	return count != 2;
}
