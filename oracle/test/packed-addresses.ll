; Packing makes integers of the addresses in an initialiser. They are still those addresses.
; RUN: rm-struct-check %s --top=kernel --pack=nodes --prove | grep '^proved'

%struct.Node = type { ptr, i64 }

@nodes = internal constant [2 x %struct.Node] [
  %struct.Node { ptr getelementptr (i8, ptr @nodes, i64 16), i64 5 },
  %struct.Node { ptr null, i64 38 }]

define i64 @kernel() {
  %next = load ptr, ptr @nodes
  %last = icmp eq ptr %next, null
  br i1 %last, label %none, label %some

some:
  %field = getelementptr %struct.Node, ptr %next, i64 0, i32 1
  %value = load i64, ptr %field
  ret i64 %value

none:
  ret i64 0
}
