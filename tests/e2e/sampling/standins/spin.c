#include "sampling/programs/spin.h"

void spin_in_library(long ms)
{
	spin(ms);
}
