; The address of a block is stored as a lane of integers and loaded as a pointer. The report lists
; the block, which is then used as a struct.
%struct.node = type { i32, double }

declare ptr @malloc(i64) allocsize(0)

define i32 @main() {
  %table = alloca [2 x ptr], align 16
  %block = call ptr @malloc(i64 16)
  %number = ptrtoint ptr %block to i64
  %first = insertelement <2 x i64> zeroinitializer, i64 %number, i32 0
  %both = insertelement <2 x i64> %first, i64 0, i32 1
  store <2 x i64> %both, ptr %table
  %node = load ptr, ptr %table
  %weight = getelementptr %struct.node, ptr %node, i32 0, i32 1
  store double 0.0, ptr %weight
  ret i32 0
}
