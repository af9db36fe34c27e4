/* A BLAS with two versions of one symbol, each answering with its number. */
double old_ddot(void)
{
	return 1;
}

double new_ddot(void)
{
	return 2;
}

__asm__(".symver old_ddot, ddot_@BLAS_1");
__asm__(".symver new_ddot, ddot_@@BLAS_2");
