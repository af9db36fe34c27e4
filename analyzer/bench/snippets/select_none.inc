// Picks no eigenvalue.
static long select_none(void)
{
	return 0;
}
