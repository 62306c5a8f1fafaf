; Debug info has lost the first parameter, whose value is later assigned to the second. The second
; keeps its name to itself.
; RUN: rm-struct %s --top=kernel --port=to=1 --port=first=1x2 --list | FileCheck %s
; RUN: rm-struct-check %s --top=kernel --port=to=1 --port=first=1x2
; CHECK: function kernel.flat(unused i8 first.low[1], out i8 first.high[1], unused i8 to.low[1],
%struct.Pair = type { i8, i8 }

define void @kernel(ptr %first, ptr %second) !dbg !4 {
    #dbg_value(ptr %second, !6, !DIExpression(), !13)
  %high = getelementptr %struct.Pair, ptr %first, i64 0, i32 1
  store i8 7, ptr %high
    #dbg_value(ptr %first, !6, !DIExpression(), !13)
  ret void
}

define i32 @main() {
  %one = alloca %struct.Pair
  %other = alloca %struct.Pair
  call void @kernel(ptr %one, ptr %other)
  %high = getelementptr %struct.Pair, ptr %one, i64 0, i32 1
  %value = load i8, ptr %high
  %status = zext i8 %value to i32
  ret i32 %status
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "kernel.c", directory: ".")
!2 = !{}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "kernel", file: !1, line: 2, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !2)
!6 = !DILocalVariable(name: "to", arg: 2, scope: !4, file: !1, line: 2, type: !7)
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !8, size: 64)
!8 = !DICompositeType(tag: DW_TAG_structure_type, name: "Pair", size: 16, elements: !9)
!9 = !{!10, !11}
!10 = !DIDerivedType(tag: DW_TAG_member, name: "low", baseType: !12, size: 8)
!11 = !DIDerivedType(tag: DW_TAG_member, name: "high", baseType: !12, size: 8, offset: 8)
!12 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!13 = !DILocation(line: 2, scope: !4)
