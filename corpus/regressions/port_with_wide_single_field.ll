; Optimised IR names only two members of the port. The larger is an array of structs of one field,
; and the report must still list the port for the other's sake.
%struct.Pair = type { i32, i32, i64 }
%struct.Word = type { i64 }

@state = global [17 x i64] zeroinitializer

define i32 @kernel(ptr %state, i64 %i) {
  %pairs = getelementptr i8, ptr %state, i64 8
  %pair = getelementptr %struct.Pair, ptr %pairs, i64 %i
  %rows = getelementptr i8, ptr %state, i64 56
  %row = getelementptr [5 x %struct.Word], ptr %rows, i64 %i
  store i64 7, ptr %row
  %first = load i32, ptr %pair
  ret i32 %first
}

define i32 @main() {
  %zero = call i32 @kernel(ptr @state, i64 1)
  ret i32 %zero
}

!rmstruct.passes = !{!0}
!0 = !{!"rm-struct<top=kernel>"}
