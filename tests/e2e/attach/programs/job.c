/* job STATE: says "ready", and stays in a state that attaching must not disturb until its input
 * ends. Then it prints "intact", or "disturbed". */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy);
void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
	    const double *, const int *, const double *, const int *, const double *, double *,
	    const int *);

static volatile sig_atomic_t is_over;
static volatile sig_atomic_t alarms;

static void on_signal(int number)
{
	if (number == SIGALRM)
		alarms++;
	else
		is_over = 1;
}

static void say_ready(void)
{
	(void)!write(STDOUT_FILENO, "ready\n", strlen("ready\n"));
}

/* For the states that do not read: the end of the input raises SIGIO. */
static void say_ready_and_listen(void)
{
	sigaction(SIGIO, &(struct sigaction){.sa_handler = on_signal}, NULL);
	fcntl(STDIN_FILENO, F_SETOWN, getpid());
	fcntl(STDIN_FILENO, F_SETFL, O_ASYNC);
	say_ready();
}

static bool dot_is_right(void)
{
	const double x[] = {1, 2, 3};
	return ddot_(&(int){3}, x, &(int){1}, x, &(int){1}) == 14;
}

static bool dots(void)
{
	bool is_right = true;
	for (say_ready_and_listen(); !is_over; usleep(200))
		is_right &= dot_is_right();
	return is_right;
}

static bool in_read(void)
{
	say_ready();
	return read(STDIN_FILENO, &(char){0}, 1) == 0;
}

/* With a time limit, the kernel resumes this through restart_syscall, as it does a sleep. */
static bool in_poll(void)
{
	say_ready();
	return poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 600000) == 1;
}

static bool in_epoll_for(int milliseconds)
{
	int set = epoll_create1(0);
	struct epoll_event event = {.events = EPOLLIN};
	epoll_ctl(set, EPOLL_CTL_ADD, STDIN_FILENO, &event);
	say_ready();
	return epoll_wait(set, &event, 1, milliseconds) == 1;
}

static bool in_epoll(void)
{
	return in_epoll_for(-1);
}

static bool in_timed_epoll(void)
{
	return in_epoll_for(600000);
}

static void *rest(void *unused)
{
	pause();
	return unused;
}

static bool in_timed_epoll_with_a_thread(void)
{
	pthread_t other;
	return pthread_create(&other, NULL, rest, NULL) == 0 && in_timed_epoll();
}

/* Only its own signal may end it, and the time that it says is left must be right. */
static bool in_sleep(void)
{
	struct timespec start;
	struct timespec end;
	struct timespec left = {600, 0};
	say_ready_and_listen();
	clock_gettime(CLOCK_MONOTONIC, &start);
	bool was_woken = nanosleep(&left, &left) != 0 && is_over;
	clock_gettime(CLOCK_MONOTONIC, &end);
	return was_woken && labs(end.tv_sec - start.tv_sec + left.tv_sec - 600) <= 2;
}

static int pipe_ends[2];
static char message[1 << 20];

static void *drain(void *unused)
{
	static char part[4096];

	while (read(STDIN_FILENO, part, 1) > 0 || read(pipe_ends[0], part, sizeof part) > 0)
		;
	return unused;
}

/* A stop would make this write return after its first 64 KiB. */
static bool in_write(void)
{
	pthread_t reader;
	if (pipe(pipe_ends) != 0 || pthread_create(&reader, NULL, drain, NULL) != 0)
		return false;
	say_ready();
	return write(pipe_ends[1], message, sizeof message) == sizeof message;
}

static void leave(int number)
{
	(void)number;
	_exit(write(STDOUT_FILENO, "intact\n", strlen("intact\n")) < 0);
}

/* One product that takes minutes. */
static bool in_dgemm(void)
{
	const int n = 6000;
	double *a = calloc((size_t)n * n, sizeof *a);
	double *c = calloc((size_t)n * n, sizeof *c);
	say_ready_and_listen();
	signal(SIGIO, leave);
	dgemm_("T", "N", &n, &n, &n, &(double){1}, a, &n, a, &n, &(double){0}, c, &n);
	free(a);
	free(c);
	return false;
}

/* Most of its time is spent with a lock of the C library, or in a handler on top of that. */
static void *churn(void *unused)
{
	void *blocks[64] = {0};
	for (unsigned i = 0; !is_over; i++) {
		free(blocks[i % 64]);
		blocks[i % 64] = malloc(2000 + i * 7919 % 50000);
		if (i % 2000 == 0)
			dlclose(dlopen("libz.so.1", RTLD_NOW));
		if (i % 16 == 0 && !dot_is_right())
			abort();
		for (volatile int step = 0; step < 100; step++)
			;
	}
	for (int i = 0; i < 64; i++)
		free(blocks[i]);
	return unused;
}

static bool in_locks(void)
{
	pthread_t other;
	signal(SIGALRM, on_signal);
	ualarm(1000, 1000);
	pthread_create(&other, NULL, churn, NULL);
	say_ready_and_listen();
	churn(NULL);
	return pthread_join(other, NULL) == 0;
}

static bool in_memmove(void)
{
	for (say_ready_and_listen(); !is_over;)
		memmove(message + 1, message, sizeof message - 1);
	return true;
}

static int compare_at_leisure(const void *a, const void *b)
{
	(void)a, (void)b;
	return in_read();
}

static bool in_callback(void)
{
	qsort((int[]){1, 2}, 2, sizeof(int), compare_at_leisure);
	return true;
}

static bool filtered(void)
{
	struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){1, &allow});
	return in_read();
}

#ifdef __x86_64__
/* Spins with a value in each kind of register, in the red zone and on the x87 stack. */
static bool keeps_registers(void)
{
	unsigned long changed;
	__asm__ volatile("sub $256, %%rsp\n"
			 ".set value, 100\n"
			 ".irp r, rax,rbx,rdx,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15\n"
			 ".set value, value + 1; mov $value, %%\\r\n"
			 ".endr\n"
			 "mov %%rax, -8(%%rsp); mov %%rax, -128(%%rsp); fildq -8(%%rsp)\n"
			 "vbroadcastsd -8(%%rsp), %%ymm0\n"
			 ".irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
			 "vmovapd %%ymm0, %%ymm\\n\n"
			 ".endr\n"
			 "std; stc\n"
			 "1: mov %1, %%ecx; jrcxz 1b\n"
			 "cld; setnc %%cl; movzbl %%cl, %%ecx\n"
			 ".set value, 100\n"
			 ".irp r, rax,rbx,rdx,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15\n"
			 ".set value, value + 1; sub $value, %%\\r; or %%\\r, %%rcx\n"
			 ".endr\n"
			 "fistpq -16(%%rsp)\n"
			 ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
			 "vmovupd %%ymm\\n, (%%rsp); mov 24(%%rsp), %%rax\n"
			 "sub $101, %%rax; or %%rax, %%rcx\n"
			 ".endr\n"
			 ".irp place, -8,-16,-128\n"
			 "mov \\place(%%rsp), %%rax; sub $101, %%rax; or %%rax, %%rcx\n"
			 ".endr\n"
			 "add $256, %%rsp; vzeroupper"
			 : "=&c"(changed)
			 : "m"(is_over)
			 : "rax", "rbx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12",
			   "r13", "r14", "r15", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5",
			   "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13",
			   "xmm14", "xmm15", "memory", "cc");
	return changed == 0;
}

static bool in_registers(void)
{
	sigset_t before;
	sigset_t after;
	sigset_t pending;
	sigemptyset(&before);
	sigemptyset(&after);
	sigaddset(&before, SIGUSR1);
	sigprocmask(SIG_SETMASK, &before, NULL);
	raise(SIGUSR1);
	fesetround(FE_UPWARD);
	say_ready_and_listen();
	*(volatile int *)&errno = EXDEV;
	bool is_kept = keeps_registers() && *(volatile int *)&errno == EXDEV;
	sigprocmask(SIG_BLOCK, NULL, &after);
	sigpending(&pending);
	volatile double tiny = 1e-300;
	return is_kept && memcmp(&before, &after, sizeof(long)) == 0 &&
	       sigismember(&pending, SIGUSR1) && 1 + tiny > 1;
}
#endif

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		bool (*stay)(void);
	} states[] = {
		{"dots", dots},
		{"read", in_read},
		{"poll", in_poll},
		{"epoll", in_epoll},
		{"timer", in_timed_epoll},
		{"timer-and-thread", in_timed_epoll_with_a_thread},
		{"sleep", in_sleep},
		{"write", in_write},
		{"dgemm", in_dgemm},
		{"locks", in_locks},
		{"memmove", in_memmove},
		{"callback", in_callback},
		{"filtered", filtered},
#ifdef __x86_64__
		{"registers", in_registers},
#endif
	};
	for (size_t i = 0; argc == 2 && i < sizeof states / sizeof *states; i++)
		if (strcmp(argv[1], states[i].name) == 0)
			return puts(states[i].stay() ? "intact" : "disturbed") < 0;
	return 2;
}
