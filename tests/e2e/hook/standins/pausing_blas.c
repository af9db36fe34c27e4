/* A BLAS that lets the program act while it is being loaded. */
void pause_loading(void);

__attribute__((constructor)) static void at_load(void)
{
	pause_loading();
}

double ddot_(void)
{
	return 1;
}
