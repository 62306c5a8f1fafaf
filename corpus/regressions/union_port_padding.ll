; The ports are unions of a `Padded` and an `i64`, but the kernel names only the former. It copies
; all eight bytes, and its caller reads them as one number.
%struct.Padded = type { i8, i32 }

@from = global i64 -1
@to = global i64 0

define void @kernel(ptr %in, ptr %out) {
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %in, i64 8, i1 false)
  %source = getelementptr inbounds %struct.Padded, ptr %in, i64 0, i32 1
  %target = getelementptr inbounds %struct.Padded, ptr %out, i64 0, i32 1
  %value = load i32, ptr %source
  store i32 %value, ptr %target
  ret void
}

define i32 @main() {
  call void @kernel(ptr @from, ptr @to)
  %whole = load i64, ptr @to
  %wrong = icmp ne i64 %whole, -1
  %status = zext i1 %wrong to i32
  ret i32 %status
}

!rmstruct.passes = !{!0}
!0 = !{!"rm-struct<top=kernel>"}
