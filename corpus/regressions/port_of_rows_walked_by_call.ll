; The port is five rows of two pairs, which no type shows. The step from row to row is in another
; function, so no loop shows how far it leads.
%struct.Pair = type { i16, i32 }

@rows = global [80 x i8] zeroinitializer, align 4

define internal ptr @next(ptr %row) {
  %below = getelementptr i8, ptr %row, i64 16
  ret ptr %below
}

define void @kernel(ptr %rows) {
entry:
  br label %loop

loop:
  %done = phi i32 [ 0, %entry ], [ %count, %loop ]
  %at = phi ptr [ %rows, %entry ], [ %below, %loop ]
  %second = getelementptr %struct.Pair, ptr %at, i32 0, i32 1
  store i32 7, ptr %second
  %below = call ptr @next(ptr %at)
  %count = add i32 %done, 1
  %more = icmp ult i32 %count, 5
  br i1 %more, label %loop, label %end

end:
  ret void
}

define i32 @main() {
  call void @kernel(ptr @rows)
  %last = load i32, ptr getelementptr (i8, ptr @rows, i64 68)
  %status = sub i32 %last, 7
  ret i32 %status
}

!rmstruct.passes = !{!0}
!0 = !{!"rm-struct<top=kernel;port=rows=5x16>"}
