; globalopt has made a local of the constant that initialised one, and kept its name. The report
; lists it like any other local.
%struct.S = type { i32, i64 }

define i32 @main() {
  %__const.f.s = alloca %struct.S
  store i32 0, ptr %__const.f.s
  %first = load i32, ptr %__const.f.s
  ret i32 %first
}
