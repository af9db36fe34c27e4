/* Counts the calls that the tracer records wholly in assembly. FAST_PATH_RETURNS lists, in hex, the
 * offsets in the tracer of the `ret` instructions that end such calls. Each becomes a breakpoint,
 * whose handler counts the call and then returns as the instruction would have. The count is shared
 * by every process, in the file `fast-calls`. */
#ifdef __x86_64__

#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "support/programs/steps.h"

#define RET 0xc3
#define INT3 0xcc

static uint64_t *count;
static uint8_t *tracer;
static uint8_t *tracer_code_end;

/* The tracer makes some calls of its own, to measure its overhead. Those are not counted. */
static void count_and_return(int number, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	uint8_t *caller = *(uint8_t **)registers[REG_RSP];

	(void)number;
	(void)info;
	if (caller < tracer || caller >= tracer_code_end)
		__atomic_add_fetch(count, 1, __ATOMIC_RELAXED);
	registers[REG_RIP] = (greg_t)caller;
	registers[REG_RSP] += sizeof caller;
}

/* The Fortran runtime would take SIGTRAP for its backtraces. */
sighandler_t signal(int sig, sighandler_t handler)
{
	return sig == SIGTRAP ? SIG_DFL : ssignal(sig, handler);
}

static void set_breakpoint(uint8_t *place)
{
	uint8_t *page = place - (uintptr_t)place % getpagesize();

	REQUIRE(*place == RET && mprotect(page, 1, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
	*place = INT3;
	REQUIRE(mprotect(page, 1, PROT_READ | PROT_EXEC) == 0);
}

static int find_tracer(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	if (!strstr(object->dlpi_name, "libdiagtrace.so"))
		return 0;
	tracer = (uint8_t *)object->dlpi_addr;
	for (const ElfW(Phdr) *part = object->dlpi_phdr;
	     part < object->dlpi_phdr + object->dlpi_phnum; part++)
		if (part->p_type == PT_LOAD && part->p_flags & PF_X)
			tracer_code_end = tracer + part->p_vaddr + part->p_memsz;
	return 1;
}

static __attribute__((constructor)) void start_counting(void)
{
	struct sigaction action = {.sa_sigaction = count_and_return, .sa_flags = SA_SIGINFO};
	int file = open("fast-calls", O_RDWR);
	char *offsets = getenv("FAST_PATH_RETURNS");

	count = mmap(NULL, sizeof *count, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	REQUIRE(offsets && count != MAP_FAILED && close(file) == 0);
	REQUIRE(dl_iterate_phdr(find_tracer, NULL) == 1);
	sigfillset(&action.sa_mask);
	REQUIRE(sigaction(SIGTRAP, &action, NULL) == 0);
	while (*offsets)
		set_breakpoint(tracer + strtoul(offsets, &offsets, 16));
}

#endif
