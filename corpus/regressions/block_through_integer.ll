; The only use of the block as a struct is through an integer. The report must still list it.
%struct.Node = type { i32, float, i32, ptr }

declare ptr @calloc(i64, i64) allocsize(0,1)

define i32 @main() {
  %slot = alloca ptr
  %block = call ptr @calloc(i64 1, i64 24)
  store ptr %block, ptr %slot
  %number = load i64, ptr %slot
  %node = inttoptr i64 %number to ptr
  %key = getelementptr %struct.Node, ptr %node, i32 0, i32 2
  %value = load i32, ptr %key
  ret i32 %value
}
