GFORTRAN ?= gfortran
FFTW_LIBS = -lfftw3_threads -lfftw3 -lfftw3f -lm

$(call program,fft-plans,plans,$(FFTW_LIBS))
$(call program,fft-plans-static,plans,$(FFTW_LIBS:-lfftw%=-l:libfftw%.a))
$(call program,fft-descriptors,descriptors,-ldl)
$(call subject,fft-fortran,$(AREA)/programs/legacy.f90,-I/usr/include -w $(FFTW_LIBS),$(GFORTRAN))
$(call standin,fft-wrong/libfftw3.so.3,wrong_fftw)
FULL_TIER_PROGRAMS += fft-%
