; Strength reduction steps from an array member of one element to the same member of the next.
%struct.row = type { [4 x i32], i64, i8 }

@rows = global [2 x %struct.row] [%struct.row { [4 x i32] [i32 1, i32 2, i32 3, i32 4], i64 5, i8 6 },
                                  %struct.row { [4 x i32] [i32 0, i32 8, i32 9, i32 10], i64 11, i8 12 }]

define i32 @cell(ptr %first, i64 %row) {
  %cells = getelementptr inbounds %struct.row, ptr %first, i32 0, i32 0
  %bytes = mul nuw nsw i64 %row, 32
  %other = getelementptr inbounds i8, ptr %cells, i64 %bytes
  %value = load i32, ptr %other
  ret i32 %value
}

define i32 @main() {
  %value = call i32 @cell(ptr @rows, i64 1)
  ret i32 %value
}
