
%pair = type { i16, i16 }

@g = global %pair { i16 1, i16 0 }

define i32 @main() {
  %a = load i16, ptr @g, align 2
  %status = zext i16 %a to i32
  ret i32 %status
}
