/* Usage: libgfortran-dispatch first|second|neighbour
 * Stands in for a stripped libgfortran, whose MATMUL chooses a loop by processor. The loops for AMD
 * lie far from the exported function, and the code just before it may be anything. */
#include <string.h>
#include <time.h>

#define SPIN(name, seconds) \
	__attribute__((noinline)) static void name(void) \
	{ \
		while ((double)clock() < (seconds)*CLOCKS_PER_SEC) \
			for (volatile int i = 0; i < 1000000; i++) { \
			} \
	}

void exported_before(void);
void matmul(const char *name) __asm__("_gfortran_matmul_r8");
static void second(void);

/* The times differ, so that the compiler cannot merge the functions. */
SPIN(first, 0.31)

void exported_before(void)
{
}

SPIN(neighbour, 0.32)

__attribute__((noinline)) void matmul(const char *name)
{
	void (*volatile chosen)(void) = strcmp(name, "first") == 0 ? first : second;

	chosen();
}

SPIN(second, 0.33)

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	if (strcmp(argv[1], "neighbour") == 0)
		neighbour();
	else
		matmul(argv[1]);
	return 0;
}
