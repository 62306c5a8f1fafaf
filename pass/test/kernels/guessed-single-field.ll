; The only type that this optimised kernel names is that of a member with one field. Four such
; elements are less than it writes, so the form for hardware would size and copy the port wrongly.

; RUN: exits 2 rm-struct %s --top=kernel --port=out=4 --hardware -o /dev/null 2>&1 | FileCheck %s
; RUN: exits 2 rm-struct %s --top=kernel --port=out=4 --hardware --aggregate=out -o /dev/null 2>&1 \
; RUN:   | FileCheck %s
; CHECK: port 'out' has an extent of 4, but 'kernel' reaches its element 22
; RUN: exits 2 rm-struct %s --top=in_two_steps --port=out=4 --hardware -o /dev/null 2>&1 \
; RUN:   | FileCheck %s --check-prefix=STEPS
; STEPS: 'in_two_steps' reaches its element 22

; RUN: rm-struct-check %s --top=kernel --port=out=28 --hardware --aggregate=out
; Without that form the pointer is passed on as it is.
; RUN: rm-struct-check %s --top=kernel --port=out=4

%struct.Word = type { i64 }

@records = global [28 x i64] zeroinitializer

define void @kernel(ptr %out) {
  %second = getelementptr inbounds %struct.Word, ptr %out, i64 1
  store i64 1, ptr %second
  %last = getelementptr inbounds i8, ptr %out, i64 176
  store i64 2, ptr %last
  ret void
}

define void @in_two_steps(ptr %out) {
  %second = getelementptr inbounds %struct.Word, ptr %out, i64 1
  %last = getelementptr inbounds i8, ptr %second, i64 168
  store i64 2, ptr %last
  ret void
}

define i32 @main() {
  call void @kernel(ptr @records)
  %written = load i64, ptr getelementptr (i8, ptr @records, i64 176)
  %wrong = icmp ne i64 %written, 2
  %status = zext i1 %wrong to i32
  ret i32 %status
}
