; The only type named for the start of the block is a union's. The structs further in are reported.
%struct.item = type { float, i32 }
%union.word = type { i64 }

declare ptr @malloc(i64) allocsize(0)

define i32 @main() {
  %block = call ptr @malloc(i64 60)
  %word = getelementptr %union.word, ptr %block, i64 1
  store i64 0, ptr %word
  %items = getelementptr i8, ptr %block, i64 20
  %item = getelementptr %struct.item, ptr %items, i64 1
  store float 0.0, ptr %item
  ret i32 0
}
