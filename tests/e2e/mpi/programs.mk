mpi_subject = $(foreach mpi,openmpi mpich,$(call subject,$(1)-$(mpi),$(AREA)/$(2),$(3),$(4).$(mpi)))

$(call mpi_subject,mpi-steps,programs/mpi_steps.c,$(REFERENCE_BLAS),mpicc)
$(call mpi_subject,mpi-slow-poll,programs/slow_poll.c,,mpicc)
$(call mpi_subject,mpi-late,programs/late_ranks.c,-pthread $(REFERENCE_BLAS),mpicc)
$(call mpi_subject,mpi-collectives,programs/collectives.c,,mpicc)
$(call mpi_subject,mpi-tool,standins/pmpi_tool.c,-shared -fPIC,mpicc)
$(call mpi_subject,mpi-fortran,programs/bindings.f90,-O0 -w,mpif90)
FULL_TIER_PROGRAMS += mpi-%
