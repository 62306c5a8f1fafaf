; A helper that cannot be inlined still works on its own copy of a `byval` argument.
; RUN: rm-struct-check %s --top=kernel --port=out=1 --hardware
%Result = type { i32, i32 }
declare i32 @getpid() returns_twice

define internal void @bump(ptr byval([2 x i32]) %copy, ptr %to, i1 %never) {
  br i1 %never, label %jump, label %work
jump:
  %marked = call i32 @getpid() returns_twice
  br label %work
work:
  %old = load i32, ptr %copy
  %new = add i32 %old, 5
  store volatile i32 %new, ptr %copy
  store i32 %new, ptr %to
  ret void
}

define void @kernel(ptr %out, i32 %start, i1 %never) {
  %cell = alloca [2 x i32]
  store i32 %start, ptr %cell
  %second = getelementptr %Result, ptr %out, i64 0, i32 1
  call void @bump(ptr byval([2 x i32]) %cell, ptr %second, i1 %never)
  %kept = load volatile i32, ptr %cell
  store i32 %kept, ptr %out
  ret void
}

define i32 @main() {
  %out = alloca %Result
  call void @kernel(ptr %out, i32 2, i1 false)
  %kept = load i32, ptr %out
  ret i32 %kept
}
