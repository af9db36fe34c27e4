! FFTW's legacy Fortran interface, and then its Fortran 2003 one.
program legacy
  use, intrinsic :: iso_c_binding
  implicit none
  include 'fftw3.f03'
  complex(8), save :: x(512), y(512)
  complex(4), save :: z(512)
  real(8), save :: a(512), b(512)
  real(4), save :: s(512)
  integer(8) :: plan
  type(c_ptr) :: modern
  integer :: i

  x = [(mod(i, 7), i = 1, 512)]
  call dfftw_plan_dft_3d(plan, 4, 6, 8, x, y, FFTW_FORWARD, FFTW_ESTIMATE)
  do i = 1, 50
    call dfftw_execute_dft(plan, x, y)
  end do
  call dfftw_destroy_plan(plan)
  print '(2f12.4)', y(2)

  call sfftw_plan_many_dft_r2c(plan, 2, [8, 3], 2, s, [10, 3], 1, 30, z, [5, 3], 1, 15, FFTW_ESTIMATE)
  call sfftw_execute(plan)
  call sfftw_destroy_plan(plan)

  call dfftw_plan_guru_dft(plan, 1, [8], [3], [1], 1, [3], [1], [8], x, y, FFTW_BACKWARD, FFTW_ESTIMATE)
  call dfftw_execute(plan)
  call dfftw_destroy_plan(plan)

  modern = fftw_plan_dft_2d(6, 4, x, y, FFTW_FORWARD, FFTW_ESTIMATE)
  call fftw_execute_dft(modern, x, y)
  call fftw_destroy_plan(modern)

  if (command_argument_count() == 0) then
    call dfftw_plan_r2r_2d(plan, 5, 7, a, b, FFTW_REDFT10, FFTW_RODFT00, FFTW_ESTIMATE)
    call dfftw_execute_r2r(plan, a, b)
  end if
end program
