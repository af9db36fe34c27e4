! Each of Fortran's three bindings reduces an array of its own length.
subroutine with_header()
  implicit none
  include 'mpif.h'
  integer :: ierr
  double precision :: x(3) = 1, y(3)
  call MPI_Allreduce(x, y, 3, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierr)
end subroutine

subroutine with_module()
  use mpi
  implicit none
  integer :: ierr, i
  integer :: x(5) = 1
  logical :: found
  call MPI_Allreduce(MPI_IN_PLACE, x, 5, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr)
  do i = 1, 500
    call MPI_Iprobe(0, 9, MPI_COMM_WORLD, found, MPI_STATUS_IGNORE, ierr)
  end do
end subroutine

subroutine with_f08()
  use mpi_f08
  implicit none
  double complex :: x(7) = 1, y(7)
  call MPI_Allreduce(x, y, 7, MPI_DOUBLE_COMPLEX, MPI_SUM, MPI_COMM_WORLD)
end subroutine

program bindings
  use mpi_f08
  implicit none
  call MPI_Init()
  call with_header()
  call with_module()
  call with_f08()
  call MPI_Finalize()
end program
