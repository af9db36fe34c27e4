/* Usage: libgfortran-dispatch first|second|neighbour
 * Stands in for a stripped libgfortran, whose MATMUL chooses a loop by processor. The loops for AMD
 * lie far from the exported function, and the code just before it may be anything. It is built
 * without optimisation, which keeps the functions apart and in this order. */
#include "sampling/programs/spin.h"

#include <string.h>

#define SPIN(name) \
	static void name(void) \
	{ \
		spin(300); \
	}

void exported_before(void);
void matmul(const char *name) __asm__("_gfortran_matmul_r8");
static void second(void);

SPIN(first)

void exported_before(void)
{
}

SPIN(neighbour)

void matmul(const char *name)
{
	void (*volatile chosen)(void) = strcmp(name, "first") == 0 ? first : second;

	chosen();
}

SPIN(second)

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
