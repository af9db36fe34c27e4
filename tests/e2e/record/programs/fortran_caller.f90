! Calls the reference libraries from Fortran. It is built with each width of default integer.
program fortran_caller
   implicit none
   complex(8), external :: zdotc
   integer, external :: idamax
   external :: dgemm, dscal, dtrtrs, zscal
   real(8) :: a(2, 2) = reshape([1, 0, 2, 0], [2, 2]), c(2, 2) = 0, b(2) = [1, -9]
   complex(8) :: x(2) = [(1, 2), (3, 4)], y(2) = [(5, 6), (7, 8)], dot
   integer :: info = -99, largest

   call dgemm('No transpose', 't', 2, 2, 1, 1.5d0, a, 2, a, 2, 0d0, c, 2)
   dot = zdotc(2, x, 1, y, 1)
   call zscal(2, (0.5d0, -1d0), x, 1)
   largest = idamax(2, b, 1)
   call dtrtrs('Upper', 'No transpose', 'Non-unit', 2, 1, a, 2, b, 2, info)
   call dscal(-2**(bit_size(info) - 12), 2d0, b, 1)
   print '(3f6.1, 2i2)', c(1, 1), dot, largest, info
end program
