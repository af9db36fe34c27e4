/* The main function of cuda/steps, and the steps that concern the process. See cuda_steps.h. */
#include "cuda_steps.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_STEPS 192

CUstream stream;
struct operands *on_device;

static bool unblocks;

/* The tests ignore every call up to this step's cuStreamCreate. */
STEP(start)
{
	start_driver();

	struct operands *contents = device_contents(on_device);

	for (size_t i = 0; i < MATRIX_SIZE; i++) {
		contents->a[i] = 1;
		contents->b[i] = 2;
	}
	contents->alpha = 3;
	start_blas();
	start_lt();
	start_solver();
	SUCCEED(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
}

/* The child takes the steps up to `exit`, and then the parent takes the rest. */
STEP(fork_child)
{
	pid_t child = fork();
	int status;

	REQUIRE(child >= 0);
	if (child == 0)
		return;
	REQUIRE(waitpid(child, &status, 0) == child && status == 0);
	while (strcmp(*remaining_steps++, "exit") != 0)
		;
}

STEP(exit_now)
{
	exit(0);
}

STEP(exit_at_once)
{
	fflush(stdout);
	_exit(0);
}

STEP(execute)
{
	fflush(stdout);
	execl(operand, operand, (char *)NULL);
}

static void exit_in_handler(UNUSED int number)
{
	sigset_t none;

	sigemptyset(&none);
	if (unblocks)
		sigprocmask(SIG_SETMASK, &none, NULL);
	_exit(0);
}

/* Makes SIGUSR2 end the program. With the operand nodefer or unblock the signal is not blocked in
 * its handler, so the mask does not show that a handler is running. */
STEP(exit_on_signal)
{
	struct sigaction action = {.sa_handler = exit_in_handler};

	action.sa_flags = strcmp(operand, "nodefer") == 0 ? SA_NODEFER : 0;
	unblocks = strcmp(operand, "unblock") == 0;
	REQUIRE(sigaction(SIGUSR2, &action, NULL) == 0);
}

/* Given the path of a cuFFT. */
STEP(create_fft_plan)
{
	int (*create)(int *plan) = dlsym(dlopen(operand, RTLD_NOW), "cufftCreate");
	int plan;

	SUCCEED(create(&plan));
	REQUIRE(plan == 1);
}

STEP(reset)
{
	SUCCEED(cuDevicePrimaryCtxReset(0));
}

static void clean_up(void)
{
	SUCCEED(cuStreamSynchronize(stream));
	reset("");
}

/* As does the destructor of a static object. */
STEP(clean_up_at_exit)
{
	REQUIRE(atexit(clean_up) == 0);
}

STEP(die)
{
	raise(SIGKILL);
}

STEP(send_signal)
{
	raise(SIGUSR2);
}

STEP(touch_device)
{
	printf("%g\n", on_device->alpha);
}

STEP(start_span)
{
	REQUIRE(((int (*)(const char *))dlsym(RTLD_DEFAULT, "diagtrace_start"))(operand) == 0);
}

STEP(stop_span)
{
	REQUIRE(((int (*)(void))dlsym(RTLD_DEFAULT, "diagtrace_stop"))() == 0);
}

static const struct step process_steps[] = {
	{"start", start},
	{"start_span", start_span},
	{"stop_span", stop_span},
	{"fork", fork_child},
	{"exit", exit_now},
	{"_exit", exit_at_once},
	{"exec", execute},
	{"exit_on_signal", exit_on_signal},
	{"fft_plan", create_fft_plan},
	{"reset", reset},
	{"clean_up_at_exit", clean_up_at_exit},
	{"die", die},
	{"touch", touch_device},
	{"signal", send_signal},
	{0},
};

int main(UNUSED int argc, char **argv)
{
	const struct step *const tables[] = {process_steps, driver_steps, graph_steps, blas_steps,
					     lt_steps,	    solver_steps, cupti_steps, NULL};
	static struct step steps[MAX_STEPS];
	size_t count = 0;

	for (size_t i = 0; tables[i]; i++) {
		for (const struct step *step = tables[i]; step->name; step++) {
			REQUIRE(count + 1 < MAX_STEPS);
			steps[count++] = *step;
		}
	}
	return take_steps(steps, argv);
}
