; A weak function keeps its parameters, but in a whole program not its tuple result.

%struct.pair = type { i16, i64 }

define weak %struct.pair @swap(%struct.pair %given) {
  ret %struct.pair %given
}

define i32 @main() {
  %got = call %struct.pair @swap(%struct.pair { i16 0, i64 7 })
  %first = extractvalue %struct.pair %got, 0
  %status = zext i16 %first to i32
  ret i32 %status
}
