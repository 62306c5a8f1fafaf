; Each phase, by itself, on one module.
;
; DEFINE: %{print} = opt -load-pass-plugin=%plugin -disable-output %s -passes
; RUN: %{print}='print-rm-struct<objects>' 2>&1 | FileCheck %s --check-prefix=OBJECTS
; RUN: %{print}='print-rm-struct<graph>' 2>&1 | FileCheck %s --check-prefix=GRAPH
; RUN: %{print}='print-rm-struct<pointsto>' 2>&1 | FileCheck %s --check-prefix=TARGETS
; RUN: %{print}='print-rm-struct<pointsto;assume=none>' 2>&1 | FileCheck %s --check-prefix=UNASSUMED
; RUN: %{print}='print-rm-struct<representation>' 2>&1 | FileCheck %s --check-prefix=VIEWS
; RUN: %{print}='print-rm-struct<liveness;pack=flags>' 2>&1 | FileCheck %s --check-prefix=USES
; RUN: %{print}='print-rm-struct<plan>' 2>&1 | FileCheck %s --check-prefix=PLAN
; RUN: not %{print}='print-rm-struct<parser>' 2>&1 | FileCheck %s --check-prefix=BAD
; BAD: invalid phase 'parser'; expected one of objects, graph,

target datalayout = "e-i64:64"
%S = type { i32, [4 x i32], i64 }
%Flags = type { i16, i16, i32 }

; OBJECTS: all: .0@0 [3 x i32]; .1@4 [3 x [4 x i32]]; .pad20@20 [3 x [4 x i8]]; .2@24 [3 x i64];
; OBJECTS: flags: .0@0 i16; .1@2 i16; .2@4 i32;
; OBJECTS: given: .0@0 i32;
; PLAN: all: .0@0 [3 x i32]; .1@4
; PLAN: flags: .0_to_1@0 i32; .2@4 i32;
; PLAN: given: packed, foreign-call
@all = internal global [3 x %S] zeroinitializer
@flags = internal global %Flags zeroinitializer
@given = internal global %S zeroinitializer

declare void @foreign(ptr)

; GRAPH: flow update:record + 4 [../4] to clear:element
; GRAPH: flow all + 32 to update:record
; GRAPH: store 4 at clear:element
; GRAPH: load 8 at update:record + 24
; GRAPH: escape given, foreign-call
; TARGETS: clear:element: all + 36..52/4 fenced;
; UNASSUMED: clear:element: all + ../32; all + ../4;
; VIEWS: clear:element: plain
define internal void @clear(ptr %element) {
  store i32 0, ptr %element
  ret void
}

; TARGETS: update:record: all + 32;
; VIEWS: update:record: tuple of .0 .1 .pad20 .2{{$}}
; VIEWS: conflict, atomic-access
; USES: update:record: w.1 r.2{{$}}
define internal i64 @update(ptr %record, i64 %i) noinline optnone {
  %array = getelementptr inbounds %S, ptr %record, i32 0, i32 1
  %element = getelementptr inbounds [4 x i32], ptr %array, i64 0, i64 %i
  call void @clear(ptr %element)
  %last = getelementptr inbounds %S, ptr %record, i32 0, i32 2
  %value = load i64, ptr %last
  ret i64 %value
}


define i64 @entry(i64 %i) {
  call void @foreign(ptr @given)
  %both = load atomic i32, ptr @flags monotonic, align 4
  %value = call i64 @update(ptr getelementptr (i8, ptr @all, i64 32), i64 %i)
  ret i64 %value
}
