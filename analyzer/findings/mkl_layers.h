/* MKL has an interface layer for each integer width and each way of returning a complex number. */
#ifndef DIAGTRACE_FINDINGS_MKL_LAYERS_H
#define DIAGTRACE_FINDINGS_MKL_LAYERS_H

#include "findings/finding.h"

struct mkl_layer {
	bool is_gnu;
	bool is_wide;
};

/* False if the call did not go to one of those layers. */
bool mkl_layer_of(const struct call *call, struct mkl_layer *layer);

/* Makes the fix say how the call's process can choose another layer, followed by `more`. */
void advise_mkl_layer(struct finding *finding, const struct call *call, struct mkl_layer wanted,
		      const char *more);

#endif
