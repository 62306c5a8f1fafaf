; The same for a tuple among the parameters, beside a parameter that the callee has a copy of.
; RUN: rm-struct %s --top=kernel --hardware -o - -S | FileCheck %s
; RUN: rm-struct-check %s --top=kernel --hardware
; CHECK: define internal i32 @sum(i32 %pair, i8 %pair1, i8 %pair2, ptr byval(i32) %copy)
define internal i32 @sum({ i32, [2 x i8] } %pair, ptr byval(i32) %copy) {
  %n = extractvalue { i32, [2 x i8] } %pair, 0
  %step = extractvalue { i32, [2 x i8] } %pair, 1, 1
  %wide = zext i8 %step to i32
  %old = load i32, ptr %copy
  %new = add i32 %old, %wide
  store i32 %new, ptr %copy
  %done = icmp eq i32 %n, 0
  br i1 %done, label %last, label %more
more:
  %less = sub i32 %n, 1
  %next = insertvalue { i32, [2 x i8] } %pair, i32 %less, 0
  %rest = call i32 @sum({ i32, [2 x i8] } %next, ptr byval(i32) %copy)
  %kept = load i32, ptr %copy
  %total = add i32 %rest, %kept
  ret i32 %total
last:
  ret i32 %new
}

define i32 @kernel(ptr %other, i32 %start) {
  %cell = alloca i32
  store i32 %start, ptr %cell
  %callee = select i1 true, ptr @sum, ptr %other
  %result = call i32 %callee({ i32, [2 x i8] } { i32 3, [2 x i8] [i8 1, i8 5] }, ptr byval(i32) %cell)
  ret i32 %result
}

define i32 @main() {
  %result = call i32 @kernel(ptr null, i32 2)
  ret i32 %result
}
