; The report has an entry for a pool, and one for a struct of the C library, which is in no plan.
%struct.Node = type { i32, ptr }
%struct.tm = type { i32, i32, i32, i32, i32, i32 }

@epoch = constant i64 0

declare noalias ptr @malloc(i64) allocsize(0)
declare ptr @gmtime(ptr)

define i32 @main() {
entry:
  br label %push

push:
  %count = phi i32 [ 0, %entry ], [ %more, %push ]
  %head = phi ptr [ null, %entry ], [ %node, %push ]
  %node = call ptr @malloc(i64 16)
  %key = getelementptr %struct.Node, ptr %node, i32 0, i32 0
  store i32 %count, ptr %key
  %next = getelementptr %struct.Node, ptr %node, i32 0, i32 1
  store ptr %head, ptr %next
  %more = add i32 %count, 1
  %again = icmp ult i32 %more, 2
  br i1 %again, label %push, label %done

done:
  %oldest = load ptr, ptr %next
  %oldest.key = getelementptr %struct.Node, ptr %oldest, i32 0, i32 0
  %zero = load i32, ptr %oldest.key
  %date = call ptr @gmtime(ptr @epoch)
  %date.month = getelementptr %struct.tm, ptr %date, i32 0, i32 4
  %january = load i32, ptr %date.month
  %sum = or i32 %zero, %january
  ret i32 %sum
}

!rmstruct.passes = !{!0}
!0 = !{!"rm-struct<whole-program;pool=8>"}
