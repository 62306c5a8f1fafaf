; A slot of bytes that has no name is used as structs, and is in the report like any temporary.
%struct.item = type { i64, i32 }

define i32 @main() {
  %1 = alloca [48 x i8], align 8
  %second = getelementptr %struct.item, ptr %1, i64 1, i32 1
  store i32 0, ptr %second
  %status = load i32, ptr %second
  ret i32 %status
}
