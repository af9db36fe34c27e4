# Files with a BLAS linked into them.

HIDDEN_BLAS = $(SYSTEM_LIBDIR)/blas/libblas.a -Xlinker --exclude-libs=ALL

$(call plugin,plugin-static.so,static_plugin,$(HIDDEN_BLAS))
$(call plugin,plugin-static-stripped.so,static_plugin,$(HIDDEN_BLAS) -s)
$(call program,dot-static-stripped,dot,-u dgemm_ $(SYSTEM_LIBDIR)/blas/libblas.a -lgfortran -s)
