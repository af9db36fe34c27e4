! Solves one system until the file "stop" exists, and counts the answers that differ from the first.
! Its loop never calls malloc.
program rounds
  use iso_c_binding
  implicit none
  interface
    integer(c_int) function lacks(path, mode) bind(c, name="access")
      import
      character(kind=c_char) :: path(*)
      integer(c_int), value :: mode
    end function
  end interface
  integer, parameter :: n = 60
  double precision :: first(n), x(n)
  integer :: wrong = 0

  call solve(first)
  print '(a)', "ready"
  flush(6)
  do while (lacks("stop" // c_null_char, 0) /= 0)
    call solve(x)
    if (any(.not. abs(x - first) <= 0)) wrong = wrong + 1
  end do
  print '(a, i0, 1x, z16)', "wrong ", wrong, sum(first)
contains
  subroutine solve(b)
    double precision :: a(n, n), b(n)
    integer :: i, j, pivots(n), info
    do j = 1, n
      b(j) = j
      do i = 1, n
        a(i, j) = sin(dble(i * i + j * j * i))
      end do
    end do
    call dgesv(n, 1, a, n, pivots, b, n, info)
  end subroutine
end program
