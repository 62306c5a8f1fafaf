; The caller names a character member. Each callee takes off the position and goes on to another
; field, with no struct type to show it. Each has a variable of its own, so that none helps another.

%struct.line = type { i32, [8 x i8], i32 }

@first = internal global %struct.line { i32 3, [8 x i8] zeroinitializer, i32 4 }
@second = internal global %struct.line { i32 5, [8 x i8] zeroinitializer, i32 6 }
@third = internal global %struct.line { i32 7, [8 x i8] zeroinitializer, i32 8 }
@one = internal global i64 1

define internal i32 @length(ptr %at, i64 %column) {
  %back = sub i64 0, %column
  %text = getelementptr inbounds i8, ptr %at, i64 %back
  %field = getelementptr inbounds i8, ptr %text, i64 -4
  %value = load i32, ptr %field
  ret i32 %value
}

define internal i32 @tag(ptr %at, i64 %column) {
  %back = sub i64 0, %column
  %text = getelementptr inbounds i8, ptr %at, i64 %back
  %field = getelementptr inbounds i8, ptr %text, i64 8
  %value = load i32, ptr %field
  ret i32 %value
}

define internal i32 @constant_first(ptr %at, i64 %column) {
  %before = getelementptr inbounds i8, ptr %at, i64 -4
  %back = sub i64 0, %column
  %field = getelementptr inbounds i8, ptr %before, i64 %back
  %value = load i32, ptr %field
  ret i32 %value
}

define i32 @main() {
  %column = load volatile i64, ptr @one
  %a = getelementptr inbounds %struct.line, ptr @first, i64 0, i32 1, i64 %column
  %b = getelementptr inbounds %struct.line, ptr @second, i64 0, i32 1, i64 %column
  %c = getelementptr inbounds %struct.line, ptr @third, i64 0, i32 1, i64 %column
  %three = call i32 @length(ptr %a, i64 %column)
  %six = call i32 @tag(ptr %b, i64 %column)
  %seven = call i32 @constant_first(ptr %c, i64 %column)
  %product = mul i32 %three, %six
  %all = mul i32 %product, %seven
  %status = sub i32 %all, 126
  ret i32 %status
}
