/* A BLAS for aarch64 whose code the loader guards: an indirect call must arrive at a landing pad.
 */
double ddot_(void)
{
	return 8;
}

__asm__(".text\n.globl without_landing_pad\n.type without_landing_pad, %function\n"
	"without_landing_pad: ret\n");
