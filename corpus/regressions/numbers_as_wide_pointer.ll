; The uses give an initialiser of numbers a type with pointers, which here are wider than an index.
target datalayout = "E-p:64:64:64:32"

%struct.entry = type { ptr, <2 x ptr>, i64 }

@table = internal global <{ [11 x <2 x i16>], i32 }> <{ [11 x <2 x i16>] [<2 x i16> <i16 1, i16 2>, <2 x i16> <i16 undef, i16 4>, <2 x i16> zeroinitializer, <2 x i16> zeroinitializer, <2 x i16> <i16 5, i16 undef>, <2 x i16> <i16 7, i16 8>, <2 x i16> zeroinitializer, <2 x i16> <i16 9, i16 1>, <2 x i16> <i16 undef, i16 3>, <2 x i16> <i16 4, i16 5>, <2 x i16> zeroinitializer], i32 6 }>

define i64 @last() {
  %at = getelementptr inbounds %struct.entry, ptr @table, i64 0, i32 2
  %value = load i64, ptr %at
  ret i64 %value
}
