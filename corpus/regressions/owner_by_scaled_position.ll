; An element takes off its position, already scaled to bytes, and goes on by the size of its array
; to the field behind that.

%struct.slot = type { i32, i16 }
%struct.owner = type { [4 x %struct.slot], i32, i64 }

@owner = internal global %struct.owner { [4 x %struct.slot] zeroinitializer, i32 10, i64 0 }
@one = internal global i64 1

define internal i32 @tag_of(ptr %slot, i64 %position) {
  %back = sub i64 0, %position
  %bytes = mul nsw i64 %back, 8
  %start = getelementptr inbounds i8, ptr %slot, i64 %bytes
  %field = getelementptr inbounds i8, ptr %start, i64 32
  %tag = load i32, ptr %field
  ret i32 %tag
}

define i32 @main() {
  %position = load volatile i64, ptr @one
  %slot = getelementptr inbounds %struct.owner, ptr @owner, i64 0, i32 0, i64 %position
  %tag = call i32 @tag_of(ptr %slot, i64 %position)
  %status = sub i32 %tag, 10
  ret i32 %status
}
