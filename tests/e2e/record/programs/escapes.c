/* Leaves BLAS calls by every way but returning. */
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

#include "deeper_dot.h"
#include "support/programs/inside_dgemv.h"
#include "support/programs/steps.h"

static jmp_buf target;
static sigjmp_buf signal_target;
static sem_t waiting;

static void jump(void)
{
	longjmp(target, 1);
}

static void jump_from_second_call(void)
{
	inside_dgemv(jump);
}

static void jump_out_of_two_calls(void)
{
	if (!setjmp(target))
		inside_dgemv(jump_from_second_call);
	deeper_dot(1);
}

STEP(long_jump)
{
	jump_out_of_two_calls();
}

STEP(long_jump_within_call)
{
	inside_dgemv(jump_out_of_two_calls);
	deeper_dot(2);
}

static void jump_from_handler(int signal_number)
{
	siglongjmp(signal_target, signal_number);
}

STEP(survive_crash)
{
	static const int one = 1;

	signal(SIGSEGV, jump_from_handler); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
	if (!sigsetjmp(signal_target, 1))
		ddot_(&one, NULL, &one, NULL, &one);
	deeper_dot(1);
}

/* Most of the loop's time is the tracer's, so most of the jumps start from inside it. */
STEP(jump_storm)
{
	static volatile int jumps;

	signal(SIGALRM, jump_from_handler); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
	if (sigsetjmp(signal_target, 1))
		jumps++;
	if (jumps < number(operand)) {
		tagged_dot(1);
		ualarm(50, 0);
		for (;;)
			tagged_dot(1);
	}
	deeper_dot(2);
}

static void clean_up(void *unused)
{
	(void)unused;
	deeper_dot(1);
}

static void exit_thread(void)
{
	pthread_exit("exited");
}

static void await_cancellation(void)
{
	sem_post(&waiting);
	for (;;)
		pause();
}

static void *leave_inside_call(void *how)
{
	pthread_cleanup_push(clean_up, NULL);
	inside_dgemv((void (*)(void))how);
	pthread_cleanup_pop(0);
	return "returned";
}

static void report_on(pthread_t thread)
{
	void *result;

	REQUIRE(pthread_join(thread, &result) == 0);
	puts(result == PTHREAD_CANCELED ? "cancelled" : result);
	deeper_dot(2);
}

STEP(thread_exit)
{
	pthread_t thread;

	REQUIRE(pthread_create(&thread, NULL, leave_inside_call, (void *)exit_thread) == 0);
	report_on(thread);
}

STEP(cancel)
{
	pthread_t thread;

	REQUIRE(sem_init(&waiting, 0, 0) == 0);
	REQUIRE(pthread_create(&thread, NULL, leave_inside_call, (void *)await_cancellation) == 0);
	sem_wait(&waiting);
	pthread_cancel(thread);
	report_on(thread);
}

/* ddot is no cancellation point, though the open and write that start a trace would be. */
static void *call_with_cancellation_pending(void *unused)
{
	(void)unused;
	pthread_cancel(pthread_self());
	tagged_dot(1);
	return "returned";
}

STEP(pending_cancel)
{
	pthread_t thread;

	REQUIRE(pthread_create(&thread, NULL, call_with_cancellation_pending, NULL) == 0);
	report_on(thread);
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		{"longjmp", long_jump},
		{"longjmp-within", long_jump_within_call},
		{"survive-crash", survive_crash},
		{"pthread_exit", thread_exit},
		{"cancel", cancel},
		{"pending-cancel", pending_cancel},
		{"jump-storm", jump_storm},
		{0},
	};

	(void)argc;
	return take_steps(steps, argv);
}
