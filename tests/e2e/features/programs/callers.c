/* Calls ddot, and prints the source line of each call. Given a file, it then closes its descriptors
 * as a daemon would, opens that file in their place, and shows that a backtrace neither reads nor
 * writes them. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "support/programs/fortran_routines.h"

static const double x[] = {1, 2, 3};
static const int one = 1;
static volatile double sum;

#define AT_THIS_LINE(statement) (printf("%d\n", __LINE__), statement)

static inline __attribute__((always_inline)) void inlined_norm(void)
{
	AT_THIS_LINE(sum += ddot_(&(int){2}, x, &one, x, &one));
}

static __attribute__((noinline)) void residual(void)
{
	AT_THIS_LINE(sum += ddot_(&(int){3}, x, &one, x, &one));
}

static __attribute__((noinline)) void solve(void)
{
	AT_THIS_LINE(residual());
	inlined_norm();
}

/* A frame with no unwind table makes libunwind test the addresses that it guesses. */
void call_without_tables(void (*function)(void));
#ifdef __aarch64__
__asm__(".text\ncall_without_tables:\nstp x29, x30, [sp, -16]!\nmov x29, sp\n"
	"sub sp, sp, 8192\nblr x0\nmov sp, x29\nldp x29, x30, [sp], 16\nret\n");
#else
__asm__(".text\ncall_without_tables:\n"
	"push %rbp\nmov %rsp, %rbp\nsub $8192, %rsp\ncall *%rdi\nleave\nret\n");
#endif

static void reuse_descriptors(const char *path)
{
	enum {
		DESCRIPTORS = 8
	};
	for (int i = 0; i < DESCRIPTORS; i++)
		close(STDERR_FILENO + 1 + i);
	for (int i = 0; i < DESCRIPTORS; i++)
		open(path, O_RDWR);
	call_without_tables(residual);
	long moved = 0;
	for (int i = 0; i < DESCRIPTORS; i++)
		moved += lseek(STDERR_FILENO + 1 + i, 0, SEEK_CUR);
	printf("moved %ld\n", moved);
}

int main(int argc, char **argv)
{
	AT_THIS_LINE(solve());
	if (argc > 1)
		reuse_descriptors(argv[1]);
	return 0;
}
