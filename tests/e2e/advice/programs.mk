$(call program,libgfortran-dispatch,dispatch,-O0 -fPIE -pie -rdynamic -s)
