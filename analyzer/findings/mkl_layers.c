#include "findings/mkl_layers.h"

#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/base/prefix.h"

#include <stdlib.h>
#include <string.h>

bool mkl_layer_of(const struct call *call, struct mkl_layer *layer)
{
	const char *soname = call->function->library->soname;
	*layer = (struct mkl_layer){has_prefix(soname, "libmkl_gf_"),
				    call->function->integer_bits == 64};
	return has_prefix(soname, "libmkl_") && strstr(soname, "lp64");
}

/* libmkl_rt loads the layer that a variable names. Without it, the layer was linked in. */
static bool uses_dispatcher(const struct process *process)
{
	for (size_t i = 0; i < process->function_count; i++)
		if (process->functions[i]->library &&
		    has_prefix(process->functions[i]->library->soname, "libmkl_rt"))
			return true;
	return false;
}

static const char *library_of(struct mkl_layer layer)
{
	static const char *const names[2][2] = {{"mkl_intel_lp64", "mkl_intel_ilp64"},
						{"mkl_gf_lp64", "mkl_gf_ilp64"}};
	return names[layer.is_gnu][layer.is_wide];
}

void advise_mkl_layer(struct finding *finding, const struct call *call, struct mkl_layer wanted,
		      const char *more)
{
	struct mkl_layer used;
	mkl_layer_of(call, &used);
	if (!uses_dispatcher(call->thread->process)) {
		finding->fix = format_text("Link with -l%s in place of -l%s.%s", library_of(wanted),
					   library_of(used), more);
		return;
	}
	char *setting = format_text("MKL_INTERFACE_LAYER=%s%s", wanted.is_gnu ? "GNU," : "",
				    wanted.is_wide ? "ILP64" : "LP64");
	finding->setting = intern_text(setting);
	finding->fix =
		format_text("Set %s, which selects %s.%s", setting, library_of(wanted), more);
	free(setting);
}
