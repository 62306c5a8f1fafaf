; The address of each block crosses a call as numbers: one is loaded so in the callee, the other
; stored so. Both are used as structs, so the report must list them.
%struct.Node = type { i32, i32 }

declare ptr @calloc(i64, i64) allocsize(0, 1)

define internal <2 x i32> @read(ptr %slot) {
  %halves = load <2 x i32>, ptr %slot
  ret <2 x i32> %halves
}

define internal <2 x i32> @cut(i64 %address) {
  %halves = bitcast i64 %address to <2 x i32>
  ret <2 x i32> %halves
}

define internal void @write(ptr %slot, <2 x i32> %halves) {
  store <2 x i32> %halves, ptr %slot
  ret void
}

define i32 @main() {
  %first.slot = alloca ptr
  %first = call ptr @calloc(i64 1, i64 8)
  store ptr %first, ptr %first.slot
  %loaded = call <2 x i32> @read(ptr %first.slot)
  %joined = bitcast <2 x i32> %loaded to i64
  %first.node = inttoptr i64 %joined to ptr
  %first.key = getelementptr %struct.Node, ptr %first.node, i32 0, i32 1
  %first.value = load i32, ptr %first.key

  %second.slot = alloca ptr
  %second = call ptr @calloc(i64 1, i64 8)
  %address = ptrtoint ptr %second to i64
  %halves = call <2 x i32> @cut(i64 %address)
  call void @write(ptr %second.slot, <2 x i32> %halves)
  %second.node = load ptr, ptr %second.slot
  %second.key = getelementptr %struct.Node, ptr %second.node, i32 0, i32 1
  %second.value = load i32, ptr %second.key

  %sum = or i32 %first.value, %second.value
  ret i32 %sum
}
