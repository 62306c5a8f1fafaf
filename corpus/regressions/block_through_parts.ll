; The address of each block goes through memory in two halves: one is loaded so, the other stored so.
; Both are used as structs, so the report must list them.
%struct.Node = type { i32, i32 }

declare ptr @calloc(i64, i64) allocsize(0, 1)

define i32 @main() {
  %first.slot = alloca ptr
  %first = call ptr @calloc(i64 1, i64 8)
  store ptr %first, ptr %first.slot
  %first.upper = getelementptr i8, ptr %first.slot, i64 4
  %low = load i32, ptr %first.slot
  %high = load i32, ptr %first.upper
  %low.wide = zext i32 %low to i64
  %high.wide = zext i32 %high to i64
  %shifted = shl i64 %high.wide, 32
  %joined = or i64 %shifted, %low.wide
  %first.node = inttoptr i64 %joined to ptr
  %first.key = getelementptr %struct.Node, ptr %first.node, i32 0, i32 1
  %first.value = load i32, ptr %first.key

  %second.slot = alloca ptr
  %second = call ptr @calloc(i64 1, i64 8)
  %address = ptrtoint ptr %second to i64
  %bottom = trunc i64 %address to i32
  %down = lshr i64 %address, 32
  %top = trunc i64 %down to i32
  %second.upper = getelementptr i8, ptr %second.slot, i64 4
  store i32 %bottom, ptr %second.slot
  store i32 %top, ptr %second.upper
  %second.node = load ptr, ptr %second.slot
  %second.key = getelementptr %struct.Node, ptr %second.node, i32 0, i32 1
  %second.value = load i32, ptr %second.key

  %sum = or i32 %first.value, %second.value
  ret i32 %sum
}
