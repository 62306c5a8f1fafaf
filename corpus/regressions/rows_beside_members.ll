; The port has two rows of two structs. The optimiser has left a member's name, but has turned the
; step from row to row into bytes, so the struct is not the element that the extent counts.
%struct.Pair = type { i32, i32 }

@rows = global [2 x [2 x %struct.Pair]] zeroinitializer

define void @kernel(ptr %out, i64 %k) {
  %row = and i64 %k, 1
  %bytes = shl nuw i64 %row, 4
  %start = getelementptr i8, ptr %out, i64 %bytes
  %second = getelementptr %struct.Pair, ptr %start, i64 0, i32 1
  store i32 1, ptr %second
  %first = getelementptr %struct.Pair, ptr %out, i64 %row, i32 0
  store i32 2, ptr %first
  ret void
}

define i32 @main() {
  call void @kernel(ptr @rows, i64 1)
  %got = load i32, ptr getelementptr (i8, ptr @rows, i64 20)
  %wrong = icmp ne i32 %got, 1
  %status = zext i1 %wrong to i32
  ret i32 %status
}

!rmstruct.passes = !{!0}
!0 = !{!"rm-struct<top=kernel;port=out=2x16>"}
