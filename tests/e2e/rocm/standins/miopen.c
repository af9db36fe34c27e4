/* An MIOpen that computes nothing. Its objects are addresses that fault if they are read. */
#include "miopen_api.h"

static uintptr_t next_address = 0xdead00000000;
static object destroyed;

static int create(object *created)
{
	*created = destroyed ? destroyed : (object)(next_address += 64);
	destroyed = NULL;
	return 0;
}

int miopenDestroyTensorDescriptor(object tensor)
{
	destroyed = tensor;
	return 0;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

int miopenSet4dTensorDescriptor(object tensor, int type, int n, int c, int h, int w)
{
	return n > 0 && c > 0 && h > 0 && w > 0 ? 0 : BAD_PARAMETER;
}

/* clang-format off */
#define DEFINE_CREATOR(name) int name(object *created) { return create(created); }
#define DEFINE(name, ...) int name(__VA_ARGS__) { return 0; }
MIOPEN_CREATORS(DEFINE_CREATOR)
MIOPEN_IDLE_FUNCTIONS(DEFINE)
