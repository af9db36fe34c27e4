/* The step `solve=N` makes one dgesv, with N rounds of these calls inside:
 *
 *	dgetrs n=2
 *	  dscal n=1
 *	  dlange m=2 n=2
 *	  dlascl m=2 n=2
 *	  dorgqr m=2 n=2 k=2 lwork=-1
 *
 * After `late=STEP`, that step is taken in the last round but two, between dscal and dlange. */
#include <diagtrace.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/programs/steps.h"

#define LONG_VECTOR 200000

extern int (*inside_dgesv)(void);
extern int (*inside_dgetrs)(void);

void dgesv_(const int *n, const int *nrhs, double *a, const int *lda, int *pivots, double *b,
	    const int *ldb, int *info);
void dgetrs_(const char *trans, const int *n, const int *nrhs, const double *a, const int *lda,
	     const int *pivots, double *b, const int *ldb, int *info, size_t trans_length);
void dscal_(const int *n, const double *alpha, double *x, const int *incx);
double dasum_(const int *n, const double *x, const int *incx);
double dlange_(const char *norm, const int *m, const int *n, const double *a, const int *lda,
	       double *work, size_t norm_length);
void dlascl_(const char *type, const int *kl, const int *ku, const double *from, const double *to,
	     const int *m, const int *n, double *a, const int *lda, int *info, size_t type_length);
void dorgqr_(const int *m, const int *n, const int *k, double *a, const int *lda, double *tau,
	     double *work, const int *lwork, int *info);
void xerbla_(const char *name, const int *info, size_t length);

static const int one = 1;
static const int two = 2;
static const char *late_step;
static int rounds;
static double vector[LONG_VECTOR];
static jmp_buf next_round;
static __thread int rounds_left;
static __thread int length;
static __thread int status;
static __thread double element;

static void take(const char *word);

/* LAPACK's own would end the program. */
void xerbla_(const char *name, const int *info, size_t name_length)
{
	(void)name, (void)info, (void)name_length;
}

static int make_inner_calls(void)
{
	const double unit = 1;
	double work[2] = {1};
	int n = length;
	int info;

	length = 1;
	status = 0;
	element = 1;
	dscal_(&n, &(double){2}, n > 1 ? vector : work, &one);
	if (late_step && rounds_left == 2)
		take(late_step);

	double a[4] = {element, 1, 1, 1};
	double norm = dlange_("M", &two, &two, a, &two, work, 1);

	dlascl_("G", &one, &one, &norm, &unit, &two, &two, a, &two, &info, 1);
	dorgqr_(&two, &two, &two, a, &two, work, work, &(int){-1}, &info);
	return status;
}

static __attribute__((noinline)) void make_round(void)
{
	int info;

	dgetrs_("N", &two, &one, vector, &two, &one, vector, &two, &info, 1);
}

static int make_rounds(void)
{
	length = 1;
	for (rounds_left = rounds; rounds_left-- > 0;) {
		if (late_step && rounds_left == 2) {
			if (setjmp(next_round))
				continue;
		}
		make_round();
	}
	return 0;
}

static void *solve_once(void *unused)
{
	int pivot;
	int info;

	dgesv_(&two, &one, vector, &two, &pivot, vector, &two, &info);
	return unused;
}

STEP(solve)
{
	rounds = number(operand);
	solve_once(NULL);
}

STEP(threads)
{
	pthread_t each[3];

	rounds = number(operand);
	for (int i = 0; i < 3; i++)
		REQUIRE(pthread_create(&each[i], NULL, solve_once, NULL) == 0);
	for (int i = 0; i < 3; i++)
		pthread_join(each[i], NULL);
}

STEP(late)
{
	late_step = operand;
}

STEP(sums)
{
	for (int i = number(operand); i > 0; i--)
		dasum_(&one, vector, &one);
}

STEP(lengthen)
{
	length = LONG_VECTOR;
}

STEP(fail)
{
	status = number(operand);
}

STEP(poison)
{
	element = NAN;
}

STEP(send)
{
	raise(number(operand));
}

static void sum_once(int signal_number)
{
	(void)signal_number;
	sums("1");
}

STEP(interrupt)
{
	REQUIRE(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = sum_once}, NULL) == 0);
	raise(SIGUSR1);
}

STEP(jump)
{
	longjmp(next_round, 1);
}

STEP(end_thread)
{
	pthread_exit(NULL);
}

/* The child goes on with the last rounds. */
STEP(split)
{
	int ending;
	pid_t child = fork();

	REQUIRE(child == 0 || (waitpid(child, &ending, 0) == child && ending == 0));
}

STEP(region)
{
	diagtrace_region_begin(operand);
	sums("1");
	diagtrace_region_end();
}

STEP(begin)
{
	diagtrace_region_begin(operand);
}

STEP(stop)
{
	diagtrace_pause();
}

/* Puts so many letters in the trace's place. */
STEP(overwrite)
{
	FILE *file = fopen("trace.bin", "we");

	REQUIRE(file != NULL);
	for (int i = number(operand); i > 0; i--)
		fputc('x', file);
	REQUIRE(fclose(file) == 0);
}

static const struct step steps[] = {
	{"solve", solve},
	{"threads", threads},
	{"late", late},
	{"sums", sums},
	{"lengthen", lengthen},
	{"fail", fail},
	{"poison", poison},
	{"send", send},
	{"interrupt", interrupt},
	{"jump", jump},
	{"end-thread", end_thread},
	{"fork", split},
	{"region", region},
	{"begin", begin},
	{"pause", stop},
	{"overwrite", overwrite},
	{0},
};

static void take(const char *word)
{
	take_step(steps, word);
}

int main(int argc, char **argv)
{
	(void)argc;
	inside_dgesv = make_rounds;
	inside_dgetrs = make_inner_calls;
	return take_steps(steps, argv);
}
