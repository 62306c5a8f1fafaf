; A port that escapes before any use has shown its type is still listed.
; RUN: exits 1 rm-struct %s --top=kernel --port=state=4x8 --strict --list 2>&1 | FileCheck %s
; CHECK: 'state' in 'kernel' is packed

%struct.Pair = type { i32, i8 }

declare void @visit(ptr)

define void @kernel(ptr %state) {
  %second = getelementptr %struct.Pair, ptr %state, i64 1
  call void @visit(ptr %second)
  ret void
}
