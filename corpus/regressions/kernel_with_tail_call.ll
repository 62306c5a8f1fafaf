; The top function hands a pair on through a guaranteed tail call, and gets a port for each half.
define internal { i64, i32 } @make(i32 %n) {
  %wide = sext i32 %n to i64
  %low = insertvalue { i64, i32 } poison, i64 %wide, 0
  %both = insertvalue { i64, i32 } %low, i32 %n, 1
  ret { i64, i32 } %both
}

define { i64, i32 } @kernel(i32 %n) {
  %less = sub i32 %n, 1
  %pair = musttail call { i64, i32 } @make(i32 %less)
  ret { i64, i32 } %pair
}

define i32 @main() {
  %pair = call { i64, i32 } @kernel(i32 1)
  %zero = extractvalue { i64, i32 } %pair, 1
  ret i32 %zero
}

!rmstruct.passes = !{!0}
!0 = !{!"rm-struct<top=kernel>"}
