/* The longjmp family, which leaves traced calls without passing through the trampoline. */
#include "hook/libc/lists.h"
#include "record/recorder.h"
#include "record/thread.h"
#include "runtime/signal_mask.h"

enum {
	LONGJMP,
	LONGJMP_CHK,
	END
};

typedef void jump_function(struct __jmp_buf_tag *target, int value);

static void jump(int which, struct __jmp_buf_tag *target, int value)
{
	calls_jumped_over(machine_jump_stack_pointer(target));
	if (target->__mask_was_saved) {
		signal_mask_note_jump(&target->__saved_mask);
		thread_forget_signal_mask();
	}
	((jump_function *)jump_hooks[which].original)(target, value);
}

/* _longjmp and siglongjmp are aliases of this. */
static void replacement_longjmp(struct __jmp_buf_tag *target, int value)
{
	jump(LONGJMP, target, value);
}

static void replacement_longjmp_chk(struct __jmp_buf_tag *target, int value)
{
	jump(LONGJMP_CHK, target, value);
}

struct libc_hook jump_hooks[END + 1] = {
	[LONGJMP] = {.name = "longjmp", (void *)replacement_longjmp},
	[LONGJMP_CHK] = {.name = "__longjmp_chk", (void *)replacement_longjmp_chk},
};
