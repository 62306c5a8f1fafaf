; The 8 bytes in front of the items have moved below the subscripts. The type then seems to start
; with the block, and the step of 8 to stay in the rows.
%struct.item = type { i64, [3 x [4 x i8]], i32, i64 }

declare ptr @calloc(i64, i64)

define i32 @main(i32 %one) {
  %block = call ptr @calloc(i64 2, i64 32)
  %last = getelementptr inbounds %struct.item, ptr %block, i64 0, i32 2
  store i32 7, ptr %last
  %low = and i32 %one, 1
  %index = zext i32 %low to i64
  %rows = getelementptr inbounds %struct.item, ptr %block, i64 0, i32 1
  %row = getelementptr inbounds [3 x [4 x i8]], ptr %rows, i64 0, i64 %index
  %early = getelementptr inbounds [4 x i8], ptr %row, i64 0, i64 0
  %place = getelementptr inbounds i8, ptr %early, i64 8
  %value = load i8, ptr %place
  %wrong = icmp ne i8 %value, 7
  %status = zext i1 %wrong to i32
  ret i32 %status
}
