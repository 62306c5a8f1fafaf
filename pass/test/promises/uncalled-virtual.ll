; A virtual function that nothing calls stands for no memory, though its table has escaped.
; RUN: rm-struct %s --strict -o %t.ll 2>&1 | FileCheck %s
; CHECK: 1 struct variable: 1 split, 0 merged, 0 packed

%struct.Counter = type { ptr, i32 }

@_ZTV7Counter = linkonce_odr constant { [3 x ptr] } { [3 x ptr] [ptr null, ptr null, ptr @used] }

define linkonce_odr i32 @used(ptr %this) {
  %at = getelementptr %struct.Counter, ptr %this, i32 0, i32 1
  %count = load i32, ptr %at
  ret i32 %count
}

declare void @inspect(ptr)

define i32 @main() {
  call void @inspect(ptr @_ZTV7Counter)
  %counter = alloca %struct.Counter
  store ptr getelementptr (i8, ptr @_ZTV7Counter, i64 16), ptr %counter
  %at = getelementptr %struct.Counter, ptr %counter, i32 0, i32 1
  store i32 0, ptr %at
  %count = load i32, ptr %at
  ret i32 %count
}
