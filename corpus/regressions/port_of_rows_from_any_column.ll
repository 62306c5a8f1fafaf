; Both ports are five rows of two pairs, which no type shows. Each loop steps by rows, from a column
; that is known only at run time: one within a range, one with none. Five pairs must not be taken
; for the whole of either port.
%struct.Pair = type { i16, i32 }

@left = global [80 x i8] zeroinitializer, align 4
@right = global [80 x i8] zeroinitializer, align 4

define internal void @set(ptr %pair) noinline {
  %second = getelementptr %struct.Pair, ptr %pair, i32 0, i32 1
  store i32 7, ptr %second
  ret void
}

define void @kernel(ptr %left, ptr %right, i64 %column) {
entry:
  %offset = shl i64 %column, 3
  %masked = and i64 %offset, 8
  %left.first = getelementptr i8, ptr %left, i64 %masked
  %right.first = getelementptr i8, ptr %right, i64 %offset
  br label %loop

loop:
  %row = phi i32 [ 0, %entry ], [ %next, %loop ]
  %left.at = phi ptr [ %left.first, %entry ], [ %left.next, %loop ]
  %right.at = phi ptr [ %right.first, %entry ], [ %right.next, %loop ]
  call void @set(ptr %left.at)
  call void @set(ptr %right.at)
  %left.next = getelementptr i8, ptr %left.at, i64 16
  %right.next = getelementptr i8, ptr %right.at, i64 16
  %next = add i32 %row, 1
  %more = icmp ult i32 %next, 5
  br i1 %more, label %loop, label %done

done:
  ret void
}

define i32 @main() {
  call void @kernel(ptr @left, ptr @right, i64 1)
  %left.last = load i32, ptr getelementptr (i8, ptr @left, i64 76)
  %right.last = load i32, ptr getelementptr (i8, ptr @right, i64 76)
  %sum = add i32 %left.last, %right.last
  %status = sub i32 %sum, 14
  ret i32 %status
}

!rmstruct.passes = !{!0}
!0 = !{!"rm-struct<top=kernel;port=left=5x16;port=right=5x16>"}
