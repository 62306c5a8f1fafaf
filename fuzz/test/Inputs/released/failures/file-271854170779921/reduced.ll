
define i32 @main() {
  call void @llvm.memset.p0.i64(ptr null, i8 0, i64 0, i1 false)
  ret i32 0
}

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg)
