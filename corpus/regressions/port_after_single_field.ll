; The port begins with structs of one field, and goes on with pairs that the report must not miss.
%struct.Pair = type { i32, i32, i64 }
%struct.Word = type { i64 }

@state = global [11 x i64] zeroinitializer

define i32 @kernel(ptr %state, i64 %i) {
  %word = getelementptr %struct.Word, ptr %state, i64 %i
  %pairs = getelementptr i8, ptr %state, i64 56
  %pair = getelementptr %struct.Pair, ptr %pairs, i64 %i
  store i64 7, ptr %word
  %first = load i32, ptr %pair
  ret i32 %first
}

define i32 @main() {
  %zero = call i32 @kernel(ptr @state, i64 1)
  ret i32 %zero
}

!rmstruct.passes = !{!0}
!0 = !{!"rm-struct<top=kernel>"}
