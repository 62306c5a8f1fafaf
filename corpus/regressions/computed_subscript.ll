; The pass chooses the field at run time, and computes the place in it. That must be a subscript
; within its row, or the aggregate is read in the wrong word.
target triple = "x86_64-pc-linux-gnu"

%struct.Row = type { [5 x i64], [5 x i32], i32 }

@rows = global [4 x %struct.Row] zeroinitializer

define i32 @kernel(ptr %table, i64 %row, i64 %column) {
  %start = getelementptr %struct.Row, ptr %table, i64 %row
  %member = getelementptr i8, ptr %start, i64 40
  %index = and i64 %column, 4294967295
  %element = getelementptr i32, ptr %member, i64 %index
  %value = load i32, ptr %element
  ret i32 %value
}

define i32 @main() {
  store i32 7, ptr getelementptr ([4 x %struct.Row], ptr @rows, i64 0, i64 3, i32 1, i64 2)
  %value = call i32 @kernel(ptr @rows, i64 3, i64 2)
  %status = sub i32 %value, 7
  ret i32 %status
}

!rmstruct.passes = !{!0}
!0 = !{!"rm-struct<top=kernel;port=table=4x64;hardware;aggregate=table>"}
