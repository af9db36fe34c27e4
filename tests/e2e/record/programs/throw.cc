/* Throws out of the BLAS's error handler, as Octave does. */
#include <cstdio>
#include <stdexcept>

extern "C" {
#include "deeper_dot.h"
#include "support/programs/inside_dgemv.h"
}

static void fail()
{
	throw std::runtime_error("illegal argument");
}

static void fail_in_second_call()
{
	inside_dgemv(fail);
}

static void catch_from_two_calls()
{
	try {
		inside_dgemv(fail_in_second_call);
	} catch (const std::runtime_error &error) {
		std::puts(error.what());
	}
	deeper_dot(1);
}

int main()
{
	catch_from_two_calls();
	inside_dgemv(catch_from_two_calls);
	deeper_dot(2);
}
