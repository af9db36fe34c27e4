/* Shows the state that a call must leave alone, and calls from unusual stacks. */
#include <errno.h>
#include <fenv.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "support/programs/fortran_routines.h"
#include "support/programs/guard_page.h"
#include "support/programs/inside_dgemv.h"
#include "support/programs/steps.h"
#include "support/programs/tagged_dot.h"

#define STACK_SIZE 65536

static void show_and_set_errno(void)
{
	printf("inside: %d\n", errno);
	errno = ERANGE;
}

STEP(keep_errno)
{
	int changes = 0;

	for (int i = number(operand); i > 0; i--) {
		errno = EDOM;
		tagged_dot(1);
		changes += errno != EDOM;
	}
	errno = EDOM;
	inside_dgemv(show_and_set_errno);
	printf("after: %d, changes: %d\n", errno, changes);
}

/* With n = 0 the library never looks at alpha, but converting it to a double would trap. */
STEP(keep_floating_point)
{
	const float signalling = __builtin_nansf("");
	const double terms[] = {1, 0x1p-80};
	const int zero = 0;
	const int one = 1;
	const int two = 2;

	fesetround(FE_UPWARD);
	feclearexcept(FE_ALL_EXCEPT);
	/* Most aarch64 processors cannot trap. */
	int wanted = feenableexcept(FE_ALL_EXCEPT) < 0 ? 0 : FE_ALL_EXCEPT;
	sscal_(&zero, &signalling, NULL, &one);
	for (int i = number(operand); i > 0; i--)
		tagged_dot(1);

	int traps = fedisableexcept(FE_ALL_EXCEPT);
	int flags_before = fetestexcept(FE_ALL_EXCEPT);
	double sum = dasum_(&two, terms, &one);
	int flags_after = fetestexcept(FE_ALL_EXCEPT);

	printf("%a, traps %s, flags %d then %s\n", sum, traps == wanted ? "on" : "changed",
	       flags_before, flags_after == FE_INEXACT ? "inexact" : "wrong");
}

static void *call_once(void *result)
{
	*(double *)result = tagged_dot(1);
	return NULL;
}

STEP(small_stack)
{
	pthread_attr_t attributes;
	pthread_t thread;
	double result = 0;

	pthread_attr_init(&attributes);
	REQUIRE(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
	REQUIRE(pthread_create(&thread, &attributes, call_once, &result) == 0);
	pthread_join(thread, NULL);
	printf("%g\n", result);
}

STEP(print_signal_state)
{
	sigset_t blocked;
	int changed = 0;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR2);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	tagged_dot(1);
	sigprocmask(SIG_SETMASK, NULL, &blocked);
	for (int i = 1; i <= SIGSYS; i++) {
		struct sigaction action;

		sigaction(i, NULL, &action);
		changed +=
			action.sa_handler != SIG_DFL || sigismember(&blocked, i) != (i == SIGUSR2);
	}
	printf("%d signals changed\n", changed);
}

static volatile sig_atomic_t signals_wanted;

static void call_from_handler(int signal_number)
{
	const int one = 1;
	const double value = 2;

	(void)signal_number;
	if (signals_wanted > 0 && dasum_(&one, &value, &one) == value)
		signals_wanted--;
}

static void handle(int signal_number, int count)
{
	struct sigaction action = {.sa_handler = call_from_handler, .sa_flags = SA_ONSTACK};

	signals_wanted = count;
	REQUIRE(sigaction(signal_number, &action, NULL) == 0);
}

static void raise_then_call(void)
{
	raise(SIGUSR1);
	tagged_dot(1);
}

STEP(signal_inside_call)
{
	handle(SIGUSR1, 1);
	inside_dgemv(raise_then_call);
	printf("%d unhandled\n", signals_wanted);
}

/* The handler's stack lies above the interrupted call, as if that call had been abandoned. */
STEP(signal_on_higher_stack)
{
	char stack[STACK_SIZE];

	REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof(stack)}, NULL) == 0);
	signal_inside_call("");
	REQUIRE(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
}

/* How many calls fit between the signals differs from run to run, so that goes to a file. */
STEP(signal_storm)
{
	FILE *count_file = fopen("count", "we");
	long calls = 0;

	handle(SIGALRM, number(operand));
	setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
	do {
		REQUIRE(tagged_dot(1) == 1);
		calls++;
	} while (signals_wanted > 0);
	setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
	REQUIRE(count_file && fprintf(count_file, "%ld", calls) > 0 && fclose(count_file) == 0);
}

static ucontext_t main_context, coroutine;

/* The stack has an unreadable page just above it. */
static void prepare_coroutine(void)
{
	char *stack = room_before_guard_page(STACK_SIZE);

	REQUIRE(getcontext(&coroutine) == 0);
	coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
	coroutine.uc_link = &main_context;
}

static void resume_coroutine(void)
{
	REQUIRE(swapcontext(&main_context, &coroutine) == 0);
}

static void yield(void)
{
	REQUIRE(swapcontext(&coroutine, &main_context) == 0);
}

/* The BLAS function is the coroutine, so nothing but its own arguments lies above it. */
STEP(top_of_coroutine)
{
	const int one = 1;
	const double two = 2;
	double sum = 1;

	prepare_coroutine();
	makecontext(&coroutine, (void (*)(void))daxpy_, 6, &one, &two, &two, &one, &sum, &one);
	resume_coroutine();
	prepare_coroutine();
	makecontext(&coroutine, (void (*)(void))dger_, 9, &one, &one, &two, &two, &one, &two, &one,
		    &sum, &one);
	resume_coroutine();
	printf("%g\n", sum);
}

static void yield_inside_call(void)
{
	inside_dgemv(yield);
	puts("coroutine's call returned");
}

/* The call that began first also ends first. */
STEP(interleave_calls)
{
	prepare_coroutine();
	makecontext(&coroutine, yield_inside_call, 0);
	resume_coroutine();
	inside_dgemv(resume_coroutine);
	printf("%g\n", tagged_dot(1));
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"errno", keep_errno},
		{"floating-point", keep_floating_point},
		{"small-stack", small_stack},
		{"signal-state", print_signal_state},
		{"signal-inside", signal_inside_call},
		{"signal-on-higher-stack", signal_on_higher_stack},
		{"signal-storm", signal_storm},
		{"top-of-coroutine", top_of_coroutine},
		{"interleave", interleave_calls},
		{0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
