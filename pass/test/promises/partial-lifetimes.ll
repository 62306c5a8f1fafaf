; A lifetime may start through a derived pointer, or for part of a variable. If the pieces got only
; the end, the second turn of the loop would use dead memory.
; REQUIRES: llvm-19

; RUN: rm-struct --strict %s -S -o - | FileCheck %s
; RUN: rm-struct-check %s --passes='rm-struct<whole-program>,default<O2>'

%pair = type { [2 x i32], [2 x i32] }

; CHECK-LABEL: define {{.*}}@chosen(
; CHECK-NOT: @llvm.lifetime
define internal i32 @chosen(i1 %which, i64 %index) {
entry:
  %left = alloca %pair
  %right = alloca %pair
  %either = select i1 %which, ptr %left, ptr %right
  br label %loop
loop:
  %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.lifetime.start.p0(i64 16, ptr %either)
  %cell = getelementptr inbounds %pair, ptr %either, i64 0, i32 1, i64 %index
  store volatile i32 %turn, ptr %cell
  %kept = load volatile i32, ptr %cell
  call void @llvm.lifetime.end.p0(i64 16, ptr %left)
  %next = add i32 %kept, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %loop, label %done
done:
  ret i32 %next
}

; CHECK-LABEL: define {{.*}}@part(
; CHECK-NOT: @llvm.lifetime
define internal i32 @part(i64 %index) {
  %local = alloca %pair
  call void @llvm.lifetime.start.p0(i64 8, ptr %local)
  %cell = getelementptr inbounds %pair, ptr %local, i64 0, i32 0, i64 %index
  store i32 4, ptr %cell
  %kept = load i32, ptr %cell
  call void @llvm.lifetime.end.p0(i64 8, ptr %local)
  ret i32 %kept
}

; A piece is smaller than the variable, and so must not keep its size.
; CHECK-LABEL: define {{.*}}@main(
; CHECK: call void @llvm.lifetime.start.p0(i64 -1, ptr %whole.1)
; CHECK: call void @llvm.lifetime.end.p0(i64 -1, ptr %whole.1)
define i32 @main(i32 %count) {
  %whole = alloca %pair
  %index = zext i32 %count to i64
  call void @llvm.lifetime.start.p0(i64 16, ptr %whole)
  %first = call i32 @chosen(i1 true, i64 %index)
  %cell = getelementptr inbounds %pair, ptr %whole, i64 0, i32 1, i64 %index
  store i32 %first, ptr %cell
  %second = call i32 @part(i64 %index)
  %kept = load i32, ptr %cell
  call void @llvm.lifetime.end.p0(i64 16, ptr %whole)
  %sum = add i32 %kept, %second
  ret i32 %sum
}
