; A pointer walks a member array of one element, and its successor is compared with the byte offset
; of the next member. Only the end of the array leaves that successor a single place.
%struct.Outer = type { i8, [1 x %struct.Inner], float, i32 }
%struct.Inner = type { i8, i8, i64, float }

@all = internal global [3 x %struct.Outer] zeroinitializer

define i32 @main() {
entry:
  %second = getelementptr [3 x %struct.Outer], ptr @all, i64 0, i64 1
  %member = getelementptr %struct.Outer, ptr %second, i32 0, i32 1
  %begin = getelementptr [1 x %struct.Inner], ptr %member, i64 0, i64 0
  br label %walk

walk:
  %at = phi ptr [ %begin, %entry ], [ %next, %walk ]
  %next = getelementptr %struct.Inner, ptr %at, i64 1
  %is.last = icmp eq ptr %next, getelementptr inbounds (i8, ptr @all, i64 72)
  br i1 false, label %walk, label %done

done:
  %status = select i1 %is.last, i32 0, i32 1
  ret i32 %status
}
