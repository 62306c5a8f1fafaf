; No planted fault touches this program until it has been mutated: it has no memset, and no store of
; 16 bits.
source_filename = "counter"

@counter.value = internal global i32 0

define i32 @main() {
  store i32 84215045, ptr @counter.value
  %value = load i32, ptr @counter.value
  %wrong = icmp ne i32 %value, 84215045
  %status = zext i1 %wrong to i32
  ret i32 %status
}
