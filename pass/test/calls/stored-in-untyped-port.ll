; One port's address is stored in another, of which no type is known. It cannot be that of a copy.
; RUN: rm-struct-check %s --top=link --port=at=1x8 --port=node=1x8 --hardware

@head = global ptr null
@first = global i64 0

define void @link(ptr %at, ptr %node) {
  store i64 7, ptr %node
  store ptr %node, ptr %at
  ret void
}

define i32 @main() {
  call void @link(ptr @head, ptr @first)
  %linked = load ptr, ptr @head
  %wrong = icmp ne ptr %linked, @first
  %status = zext i1 %wrong to i32
  ret i32 %status
}
