; The last four bytes are a member, though clang writes tail padding in the same way. The kernel
; copies them, and only its caller reads them.
%struct.Record = type <{ i32, i64, [4 x i8] }>

@from = global %struct.Record <{ i32 1, i64 2, [4 x i8] c"\03\04\05\06" }>
@to = global %struct.Record zeroinitializer

define void @kernel(ptr %in, ptr %out) {
  %source = getelementptr inbounds %struct.Record, ptr %in, i64 0, i32 0
  %target = getelementptr inbounds %struct.Record, ptr %out, i64 0, i32 0
  call void @llvm.memcpy.p0.p0.i64(ptr %target, ptr %source, i64 16, i1 false)
  ret void
}

define i32 @main() {
  call void @kernel(ptr @from, ptr @to)
  %last = load i8, ptr getelementptr (i8, ptr @to, i64 15)
  %wrong = icmp ne i8 %last, 6
  %status = zext i1 %wrong to i32
  ret i32 %status
}

!rmstruct.passes = !{!0}
!0 = !{!"rm-struct<top=kernel>"}
