; The address of one function goes where the pass cannot follow, and no array can hold the result of
; the other. A second run must not take their tuples for work, and cut the vector of pointers.
@handler = global i64 ptrtoint (ptr @takes to i64)
@pair = internal global { i32, i8 } zeroinitializer

define i32 @takes({ i32, i8 } %given) {
  %first = extractvalue { i32, i8 } %given, 0
  ret i32 %first
}

define weak { i64, <2 x ptr> } @returns(ptr %from) {
  %pointers = load <2 x ptr>, ptr %from
  %result = insertvalue { i64, <2 x ptr> } zeroinitializer, <2 x ptr> %pointers, 1
  ret { i64, <2 x ptr> } %result
}

define i32 @main() {
  %slot = alloca { [1 x <2 x ptr>], i16 }
  store { [1 x <2 x ptr>], i16 } zeroinitializer, ptr %slot
  %result = call { i64, <2 x ptr> } @returns(ptr %slot)
  %first = load i32, ptr @pair
  ret i32 %first
}
