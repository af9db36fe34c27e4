$(call program,suitesparse,suitesparse,-lcholmod -lumfpack)
$(call program,suitesparse64,suitesparse,-DWIDE -lcholmod -lumfpack)
$(call program,singular,singular,-lcholmod -lumfpack)
$(call program,superlu,superlu,-lsuperlu)
$(call program,arpack,arpack,-larpack)
$(call program,metis,metis,-lmetis)

# MUMPS's development package needs MPI's, so its libraries are named by their files.
MUMPS_LIBRARIES = $(firstword $(wildcard $(SYSTEM_LIBDIR)/lib$(1)mumps-5.*.so)) \
	-l:libmpi_mpifh.so.40
$(call program,dmumps,mumps,$(call MUMPS_LIBRARIES,d))
$(call program,smumps,mumps,-DSINGLE $(call MUMPS_LIBRARIES,s))

FULL_TIER_PROGRAMS += suitesparse suitesparse64 singular superlu arpack metis dmumps smumps
