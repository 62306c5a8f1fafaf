%Point = type { i32, i32 }

@origin = internal global %Point { i32 3, i32 0 }

define i32 @main() {
  %y = load i32, ptr getelementptr (%Point, ptr @origin, i32 0, i32 1)
  ret i32 %y
}
