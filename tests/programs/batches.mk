# Batched and low-precision products, on whichever library a test names.
$(call program,batches,batches,-ldl)
$(call standin,libblas-variants.so,variants_blas)
