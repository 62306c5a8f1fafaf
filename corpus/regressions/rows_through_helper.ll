; The port has six rows of two structs, but optimised IR names only the struct. The addresses that
; refute six structs are accessed in a helper, where so many meet that their range is lost.
%struct.Pair = type { i32, i32 }

@rows = global [6 x [2 x %struct.Pair]] zeroinitializer

define void @set(ptr %to) {
  %second = getelementptr i8, ptr %to, i64 4
  store i32 1, ptr %second
  ret void
}

define void @kernel(ptr %out) {
  call void @set(ptr %out)
  %next = getelementptr %struct.Pair, ptr %out, i64 1
  call void @set(ptr %next)
  %at24 = getelementptr i8, ptr %out, i64 24
  call void @set(ptr %at24)
  %at32 = getelementptr i8, ptr %out, i64 32
  call void @set(ptr %at32)
  %at40 = getelementptr i8, ptr %out, i64 40
  call void @set(ptr %at40)
  %at56 = getelementptr i8, ptr %out, i64 56
  call void @set(ptr %at56)
  ret void
}

define i32 @main() {
  call void @kernel(ptr @rows)
  %got = load i32, ptr getelementptr (i8, ptr @rows, i64 60)
  %wrong = icmp ne i32 %got, 1
  %status = zext i1 %wrong to i32
  ret i32 %status
}

!rmstruct.passes = !{!0}
!0 = !{!"rm-struct<top=kernel;port=out=6x16>"}
