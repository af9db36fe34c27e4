#include "trampoline/thunks.h"

struct hook hooks[THUNK_COUNT];
