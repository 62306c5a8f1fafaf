; The port has four rows of two structs. Strength reduction has replaced the subscript by a pointer
; that steps in bytes, so only the loop's count shows that there are more than four structs.
%struct.Pair = type { i32, i32 }

@rows = global [4 x [2 x %struct.Pair]] zeroinitializer

define void @kernel(ptr %out) {
entry:
  br label %loop

loop:
  %row = phi ptr [ %out, %entry ], [ %next, %loop ]
  %done = phi i32 [ 0, %entry ], [ %count, %loop ]
  %second = getelementptr %struct.Pair, ptr %row, i64 0, i32 1
  store i32 1, ptr %second
  %next = getelementptr i8, ptr %row, i64 16
  %count = add nuw nsw i32 %done, 1
  %again = icmp ne i32 %count, 4
  br i1 %again, label %loop, label %exit

exit:
  ret void
}

define i32 @main() {
  call void @kernel(ptr @rows)
  %got = load i32, ptr getelementptr (i8, ptr @rows, i64 52)
  %wrong = icmp ne i32 %got, 1
  %status = zext i1 %wrong to i32
  ret i32 %status
}

!rmstruct.passes = !{!0}
!0 = !{!"rm-struct<top=kernel;port=out=4x16>"}
