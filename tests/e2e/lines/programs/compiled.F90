! Each call's length is the number of its line.
module model
  double precision, external :: ddot
contains
  subroutine fit(total)
    double precision :: total
    total = total + ddot(__LINE__, [1d0], 0, [1d0], 0)
  end subroutine
end module

program train
  use model
  double precision :: total
  total = ddot(__LINE__, [1d0], 0, [1d0], 0)
  call fit(total)
  if (total <= 0) error stop
end program
