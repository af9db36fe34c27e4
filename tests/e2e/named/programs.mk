$(call standin,libanything.so,anything,-lm)
$(call standin,libanything-symbolic.so,anything,-lm -Xlinker -Bsymbolic-functions)
$(call program,anything,anything,$(BESIDE) -ldl,$(PROGRAM_DIR)/libanything.so)
$(call program,anything-symbolic,anything,$(BESIDE) -ldl -Xlinker -z -Xlinker now, \
	$(PROGRAM_DIR)/libanything-symbolic.so)
$(call program,anything-blas,anything,$(BESIDE) -ldl -DWITH_BLAS $(REFERENCE_BLAS), \
	$(PROGRAM_DIR)/libanything.so)
$(call subject,libanything-mesh.so,$(AREA)/standins/mesh.cc,-fPIC -shared,$(CXX))
FULL_TIER_PROGRAMS += libanything-mesh.so
