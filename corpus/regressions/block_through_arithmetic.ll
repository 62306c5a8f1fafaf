; The address of each block is disguised on one side of memory only: one is loaded so, the other
; stored so. Both are used as structs, so the report must list them.
%struct.Node = type { i32, i32 }

declare ptr @calloc(i64, i64) allocsize(0, 1)

define i32 @main() {
  %first.slot = alloca ptr
  %first = call ptr @calloc(i64 1, i64 8)
  store ptr %first, ptr %first.slot
  %halves = load <2 x i32>, ptr %first.slot
  %joined = bitcast <2 x i32> %halves to i64
  %frozen = freeze i64 %joined
  %first.node = inttoptr i64 %frozen to ptr
  %first.key = getelementptr %struct.Node, ptr %first.node, i32 0, i32 1
  %first.value = load i32, ptr %first.key

  %second.slot = alloca ptr
  %second = call ptr @calloc(i64 1, i64 8)
  %address = ptrtoint ptr %second to i64
  %swapped = call i64 @llvm.bswap.i64(i64 %address)
  %bytes = bitcast i64 %swapped to <8 x i8>
  %restored = shufflevector <8 x i8> %bytes, <8 x i8> poison, <8 x i32> <i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  store <8 x i8> %restored, ptr %second.slot
  %second.node = load ptr, ptr %second.slot
  %second.key = getelementptr %struct.Node, ptr %second.node, i32 0, i32 1
  %second.value = load i32, ptr %second.key

  %sum = or i32 %first.value, %second.value
  ret i32 %sum
}
