/* Notices exceptions, pthread_exit and cancellation as they pass through the trampoline. It calls
 * nothing in the unwinder, which the preload must not link. */
#include "record/recorder.h"

#include <unwind.h>

_Unwind_Reason_Code trampoline_personality(int version, _Unwind_Action actions,
					   _Unwind_Exception_Class exception_class,
					   struct _Unwind_Exception *exception,
					   struct _Unwind_Context *context)
{
	(void)version;
	(void)exception_class;
	(void)exception;
	(void)context;
	if (actions & _UA_CLEANUP_PHASE)
		call_unwound();
	return _URC_CONTINUE_UNWIND;
}
