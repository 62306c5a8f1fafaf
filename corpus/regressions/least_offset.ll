; The most negative offset must not overflow when it is cut into subscripts.
@rows = internal global [2 x [3 x i8]] zeroinitializer

define i8 @kernel() {
  %value = load i8, ptr getelementptr (i8, ptr @rows, i64 -9223372036854775808)
  ret i8 %value
}

!rmstruct.passes = !{!0}
!0 = !{!"rm-struct<top=kernel;hardware>"}
