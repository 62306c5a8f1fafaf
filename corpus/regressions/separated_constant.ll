; The constants of rows[r + 2].cells[c - 3] have moved into one byte offset, so c is past the array.
%struct.row = type { [4 x i32], [2 x i64] }

@rows = global [3 x %struct.row] [%struct.row zeroinitializer, %struct.row zeroinitializer,
                                  %struct.row { [4 x i32] [i32 1, i32 2, i32 3, i32 4], [2 x i64] [i64 5, i64 6] }]

define i32 @cell(i64 %r, i64 %c) {
  %row = getelementptr [3 x %struct.row], ptr @rows, i64 0, i64 %r
  %past = getelementptr [4 x i32], ptr %row, i64 0, i64 %c
  %cell = getelementptr i8, ptr %past, i64 52
  %value = load i32, ptr %cell
  ret i32 %value
}

define i32 @main() {
  %value = call i32 @cell(i64 0, i64 5)
  %wrong = sub i32 %value, 3
  ret i32 %wrong
}
