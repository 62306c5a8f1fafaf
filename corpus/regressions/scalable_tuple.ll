; A tuple of scalable vectors is a register class and stays; the struct beside it goes.
@pair = internal global { i32, i8 } zeroinitializer

define i32 @second(ptr %out) {
  %slot = alloca { <vscale x 4 x i32>, <vscale x 4 x i32> }
  %tuple = load { <vscale x 4 x i32>, <vscale x 4 x i32> }, ptr %slot
  %second = extractvalue { <vscale x 4 x i32>, <vscale x 4 x i32> } %tuple, 1
  store <vscale x 4 x i32> %second, ptr %out
  %first = load i32, ptr @pair
  ret i32 %first
}
