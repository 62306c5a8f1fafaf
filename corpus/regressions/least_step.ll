; A choice between two pointers that are 2^63 bytes apart, a distance that has no signed magnitude.
define float @kernel(ptr %base, i1 %near) {
  %far = getelementptr i8, ptr %base, i64 -9223372036854775808
  %chosen = select i1 %near, ptr %base, ptr %far
  %value = load float, ptr %chosen
  ret float %value
}

!rmstruct.passes = !{!0}
!0 = !{!"rm-struct<top=kernel;hardware>"}
