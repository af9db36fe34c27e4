/* The plainest caller, to be compiled and linked in many ways. It never takes a function's
 * address, which would stop the linker from binding that function lazily. */
#include "support/programs/protections.h"
#include "support/programs/steps.h"
#include "support/programs/tagged_dot.h"

STEP(dot)
{
	printf("%g\n", tagged_dot(number(operand)));
}

int main(int argc, char **argv)
{
	(void)argc;
	return take_steps(
		(const struct step[]){{"dot", dot}, {"protections", print_protections}, {0}}, argv);
}
