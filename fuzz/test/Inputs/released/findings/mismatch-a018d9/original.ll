source_filename = "a.ll"

%pair = type { i16, i16 }

@g = global %pair { i16 1, i16 0 }
@bytes = global [4 x i8] zeroinitializer

define i32 @main() {
  call void @llvm.memset.p0.i64(ptr @bytes, i8 1, i64 4, i1 false)
  %a = load i16, ptr @g, align 2
  %b = load i16, ptr getelementptr (%pair, ptr @g, i32 0, i32 1), align 2
  %sum = add i16 %a, %b
  %status = zext i16 %sum to i32
  ret i32 %status
}

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #0

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: write) }
