; Invalid IR is seen after the pass that makes it, though a later pass repairs it. LLVM 22.1's
; loop-interchange puts a use before its definition here, as a value leaves the inner loop through
; two phis in a row.

; RUN: exits 1 rm-struct-check %s --any-pass --load-pass-plugin=%faults \
; RUN:   --passes='plant<use-before-definition>,function(dce)' | FileCheck %s
; CHECK: invalid-ir: Instruction does not dominate all uses!
; CHECK: after the pass {{.*(Plant|LoopInterchange)Pass}}

; A release of LLVM without that fault leaves nothing more to find.
; RUN: if opt -passes=loop-interchange -disable-output %s; then exit 0; fi
; RUN: exits 1 rm-struct-check %s --any-pass --passes='function(loop-interchange,instcombine)' | FileCheck %s
; RUN: exits 3 rm-struct-check %s --passes='rm-struct<whole-program>,function(loop-interchange,instcombine)' \
; RUN:   | grep "the fault is LLVM's own"

target triple = "x86_64-pc-linux-gnu"

@table = global [6 x [6 x i32]] zeroinitializer
@format = private constant [7 x i8] c"%d %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @bump(ptr %cells) {
start:
  br label %columns
columns:
  %column = phi i64 [ 0, %start ], [ %column.next, %advance ]
  br label %rows
rows:
  %row = phi i64 [ 0, %columns ], [ %row.next, %rows ]
  %cell = getelementptr inbounds [6 x i32], ptr %cells, i64 %row, i64 %column
  %old = load i32, ptr %cell
  %new = add i32 %old, 5
  store i32 %new, ptr %cell
  %row.next = add nuw nsw i64 %row, 1
  %more.rows = icmp ne i64 %row.next, 6
  br i1 %more.rows, label %rows, label %leave
leave:
  %left = phi i32 [ %new, %rows ]
  br label %advance
advance:
  %kept = phi i32 [ %left, %leave ]
  %twice = shl i32 %kept, 1
  %column.next = add nuw nsw i64 %column, 1
  %more.columns = icmp ne i64 %column.next, 6
  br i1 %more.columns, label %columns, label %finish
finish:
  ret i32 1
}

define i32 @main() {
  %ok = call i32 @bump(ptr @table)
  %byte = load i8, ptr @table
  %unused = zext i8 %byte to i32
  %first = load i32, ptr @table
  call i32 (ptr, ...) @printf(ptr @format, i32 %ok, i32 %first)
  ret i32 0
}
