/* Calls the BLAS amid the things that could let the tracer harm a program: its own use of SIGBUS,
 * blocked signals, a spoiled trace, a lack of descriptors, and a small stack. */
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "inside_dgemv.h"
#include "steps.h"
#include "tagged_dot.h"

#define TRACE "trace.bin"
#define OWN_DATA_SIZE (2 << 20)
#define MOST_DESCRIPTORS 64
#define STACK_SIZE (256 << 10)
#define PAINT 0x5a

static void make_calls(int count)
{
	for (int i = 0; i < count; i++)
		REQUIRE(tagged_dot(1 + i % 7) == 1 + i % 7);
}

STEP(dots)
{
	make_calls(number(operand));
}

/* Each call has a different stride, so that each is a new shape. */
STEP(shapes)
{
	static int stride;
	const int one = 1;
	const double x = 1;

	for (int i = number(operand); i > 0; i--) {
		stride++;
		ddot_(&one, &x, &stride, &x, &one);
	}
}

static void empty_trace(void)
{
	close(open(TRACE, O_WRONLY | O_CREAT | O_TRUNC, 0666));
}

STEP(truncate_trace)
{
	close(open(TRACE, O_WRONLY | O_CREAT, 0666));
	REQUIRE(truncate(TRACE, number(operand)) == 0);
}

static char own_data[OWN_DATA_SIZE];

/* The program takes the trace's name for a file of its own, and fills it with this byte. */
static void write_own_data(int byte, int flags)
{
	int file = open(TRACE, O_WRONLY | O_CREAT | flags, 0666);

	memset(own_data, byte, sizeof own_data);
	REQUIRE(write(file, own_data, sizeof own_data) == sizeof own_data && close(file) == 0);
}

STEP(rewrite)
{
	write_own_data(number(operand), O_TRUNC);
}

STEP(overwrite)
{
	write_own_data(number(operand), 0);
}

STEP(append)
{
	write_own_data(number(operand), O_APPEND);
}

static void take_next_step(void);

STEP(next_inside_call)
{
	inside_dgemv(take_next_step);
}

static sigjmp_buf after_fault;

static void report_signal(int number, siginfo_t *info, void *context)
{
	sigset_t mask;

	(void)context;
	sigprocmask(SIG_BLOCK, NULL, &mask);
	printf("signal %d code %d from us %d masks %d %d\n", number, info->si_code,
	       info->si_code <= 0 && info->si_pid == getpid(), sigismember(&mask, SIGBUS),
	       sigismember(&mask, SIGUSR2));
	make_calls(3);
	if (info->si_code > 0)
		siglongjmp(after_fault, 1);
}

static void report_plainly(int number)
{
	if (number != SIGBUS || write(STDOUT_FILENO, "plain\n", 6) != 6)
		_exit(127);
}

STEP(handle_bus)
{
	struct sigaction action = {.sa_sigaction = report_signal, .sa_flags = SA_SIGINFO};

	sigaddset(&action.sa_mask, SIGUSR2);
	action.sa_flags |= strcmp(operand, "once") == 0 ? (int)SA_RESETHAND : 0;
	if (strcmp(operand, "signal") == 0)
		signal(SIGBUS, report_plainly);
	else if (strcmp(operand, "sysv") == 0)
		sysv_signal(SIGBUS, report_plainly);
	else if (strcmp(operand, "ignore") == 0)
		signal(SIGBUS, SIG_IGN);
	else
		REQUIRE(sigaction(SIGBUS, &action, NULL) == 0);
}

STEP(show_action)
{
	const unsigned flags = SA_SIGINFO | SA_RESETHAND | SA_NODEFER | SA_RESTART | SA_ONSTACK;
	struct sigaction action;

	REQUIRE(sigaction(*operand ? SIGUSR1 : SIGBUS, NULL, &action) == 0);
	printf("%s flags %x masks %d %d\n",
	       action.sa_handler == SIG_DFL	      ? "default"
	       : action.sa_handler == SIG_IGN	      ? "ignored"
	       : action.sa_handler == report_plainly  ? "plain"
	       : action.sa_sigaction == report_signal ? "own"
						      : "other",
	       action.sa_flags & flags, sigismember(&action.sa_mask, SIGBUS),
	       sigismember(&action.sa_mask, SIGUSR2));
}

STEP(own_fault)
{
	int file = memfd_create("empty", 0);
	volatile char *page = mmap(NULL, 1, PROT_WRITE, MAP_SHARED, file, 0);

	if (!sigsetjmp(after_fault, 1))
		*page = 1;
}

STEP(send_bus)
{
	REQUIRE((*operand ? kill(getpid(), SIGBUS) : raise(SIGBUS)) == 0);
}

static void change_mask(int how)
{
	sigset_t all;

	sigfillset(&all);
	REQUIRE(pthread_sigmask(how, &all, NULL) == 0);
}

STEP(block)
{
	change_mask(SIG_BLOCK);
}

STEP(unblock)
{
	change_mask(SIG_UNBLOCK);
}

STEP(show_mask)
{
	sigset_t mask;
	sigset_t pending;

	REQUIRE(sigprocmask(SIG_BLOCK, NULL, &mask) == 0 && sigpending(&pending) == 0);
	printf("blocked %d pending %d\n", sigismember(&mask, SIGBUS),
	       sigismember(&pending, SIGBUS));
}

static void spoil_and_call(int number)
{
	(void)number;
	empty_trace();
	make_calls(3);
}

STEP(handle_with_full_mask)
{
	struct sigaction action = {.sa_handler = spoil_and_call};

	sigfillset(&action.sa_mask);
	REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
}

STEP(suspend_with_full_mask)
{
	sigset_t mask;

	sigemptyset(&mask);
	sigaddset(&mask, SIGUSR1);
	REQUIRE(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = spoil_and_call}, NULL) == 0);
	REQUIRE(sigprocmask(SIG_BLOCK, &mask, NULL) == 0 && raise(SIGUSR1) == 0);
	make_calls(100);
	sigfillset(&mask);
	sigdelset(&mask, SIGUSR1);
	sigsuspend(&mask);
}

/* siglongjmp and setcontext (chosen by any operand) both restore a signal mask that was saved while
 * every signal was blocked. */
STEP(jump_to_full_mask)
{
	static ucontext_t context;
	static volatile bool has_jumped;
	sigjmp_buf target;

	change_mask(SIG_BLOCK);
	if (*operand)
		getcontext(&context);
	else if (sigsetjmp(target, 1))
		return;
	if (has_jumped)
		return;
	has_jumped = true;
	change_mask(SIG_UNBLOCK);
	make_calls(100);
	if (*operand)
		setcontext(&context);
	siglongjmp(target, 1);
}

static bool is_over;

static void *call_until_over(void *unused)
{
	while (!__atomic_load_n(&is_over, __ATOMIC_RELAXED))
		make_calls(7);
	make_calls(7);
	return unused;
}

/* Starts two threads, which inherit the signal mask and make calls while this thread takes the next
 * step. */
STEP(next_amid_calls)
{
	pthread_t threads[2];

	for (int i = 0; i < 2; i++)
		REQUIRE(pthread_create(&threads[i], NULL, call_until_over, NULL) == 0);
	usleep(5000);
	take_next_step();
	__atomic_store_n(&is_over, true, __ATOMIC_RELAXED);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}

/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork): Python's
 * subprocess module does this. */
STEP(reset_in_vfork_child)
{
	pid_t child = vfork();

	if (child == 0)
		_exit(signal(SIGBUS, SIG_DFL) != report_plainly);

	int status = 1;

	REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */

STEP(exec_remaining_steps)
{
	*--remaining_steps = "hazards";
	execv("/proc/self/exe", remaining_steps);
	require(false, "exec");
}

STEP(use_descriptors)
{
	REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){MOST_DESCRIPTORS, MOST_DESCRIPTORS}) ==
		0);
	while (open("/dev/null", O_RDONLY) >= 0)
		continue;
	for (int i = number(operand); i > 0; i--)
		close(MOST_DESCRIPTORS - i);
}

STEP(free_descriptors)
{
	for (int descriptor = STDERR_FILENO + 1; descriptor < MOST_DESCRIPTORS; descriptor++)
		close(descriptor);
}

STEP(starve_and_call)
{
	use_descriptors("0");
	make_calls(number(operand));
}

STEP(data_on_descriptor_2)
{
	close(STDERR_FILENO);
	REQUIRE(open(operand, O_WRONLY | O_CREAT, 0666) == STDERR_FILENO);
}

STEP(redirect_errors)
{
	REQUIRE(freopen(operand, "w", stderr));
}

STEP(kill_self)
{
	raise(SIGKILL);
}

STEP(exit_at_once)
{
	_exit(number(operand));
}

static void take_step_in_handler(int number)
{
	(void)number;
	take_next_step();
}

/* Takes the remaining steps in a child, on a stack filled with PAINT, and prints how many bytes of
 * it were used. The stack is shared memory, so the parent can measure it even if a step ends the
 * child. */
STEP(next_on_painted_stack)
{
	char *stack =
		mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct sigaction action = {.sa_handler = take_step_in_handler, .sa_flags = SA_ONSTACK};
	size_t unused = 0;

	memset(stack, PAINT, STACK_SIZE);
	if (fork() == 0) {
		REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = STACK_SIZE}, NULL) == 0);
		REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0);
		while (*remaining_steps)
			raise(SIGUSR1);
		exit(0);
	}
	wait(NULL);
	while (stack[unused] == PAINT)
		unused++;
	printf("%zu\n", STACK_SIZE - unused);
	exit(0);
}

static const struct step steps[] = {
	{"dots", dots},
	{"shapes", shapes},
	{"truncate", truncate_trace},
	{"rewrite", rewrite},
	{"overwrite", overwrite},
	{"append", append},
	{"inside-call", next_inside_call},
	{"amid-calls", next_amid_calls},
	{"handle-bus", handle_bus},
	{"show-action", show_action},
	{"own-fault", own_fault},
	{"send-bus", send_bus},
	{"block", block},
	{"unblock", unblock},
	{"show-mask", show_mask},
	{"full-mask-handler", handle_with_full_mask},
	{"full-mask-suspend", suspend_with_full_mask},
	{"full-mask-jump", jump_to_full_mask},
	{"vfork-reset", reset_in_vfork_child},
	{"exec", exec_remaining_steps},
	{"use-descriptors", use_descriptors},
	{"free-descriptors", free_descriptors},
	{"starve-and-call", starve_and_call},
	{"data-on-2", data_on_descriptor_2},
	{"freopen", redirect_errors},
	{"kill", kill_self},
	{"_exit", exit_at_once},
	{"painted-stack", next_on_painted_stack},
	{0},
};

static void take_next_step(void)
{
	take_step(steps, *remaining_steps++);
}

int main(int argc, char **argv)
{
	(void)argc;
	return take_steps(steps, argv);
}
