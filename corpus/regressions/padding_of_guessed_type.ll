; The port is a header of 8 bytes and then pairs, but optimised IR names only the pair. Laid over
; the port's start, a pair has its padding where the first pair has its `i64`.
%struct.Pair = type { i8, i64 }

@from = global [2 x i64] [i64 1, i64 -1]
@port = global [8 x i64] zeroinitializer

define i8 @kernel(ptr %out, ptr %in, i64 %k) {
  %first = getelementptr inbounds i8, ptr %out, i64 8
  call void @llvm.memcpy.p0.p0.i64(ptr %first, ptr %in, i64 16, i1 false)
  %index = and i64 %k, 1
  %step = getelementptr inbounds %struct.Pair, ptr %out, i64 %index
  %pair = getelementptr inbounds i8, ptr %step, i64 8
  %kind = load i8, ptr %pair
  ret i8 %kind
}

define i32 @main() {
  call i8 @kernel(ptr @port, ptr @from, i64 0)
  %got = load i64, ptr getelementptr (i8, ptr @port, i64 16)
  %wrong = icmp ne i64 %got, -1
  %status = zext i1 %wrong to i32
  ret i32 %status
}

!rmstruct.passes = !{!0}
!0 = !{!"rm-struct<top=kernel;port=out=1x56>"}
