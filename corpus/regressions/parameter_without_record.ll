; Optimisation has lost the record of `from`. That it goes to a call or a store together with `to`
; does not make it `to`: two ports of that name would make the report false.
target triple = "x86_64-pc-linux-gnu"

define i32 @kernel(ptr %from, ptr %to) !dbg !4 {
    #dbg_value(ptr %to, !10, !DIExpression(), !11)
  call void @copy(ptr %to, ptr %from), !dbg !11
  ret i32 0
}

define internal void @copy(ptr %to, ptr %from) {
  %second = getelementptr { i32, i32 }, ptr %from, i64 0, i32 1
  %value = load i32, ptr %second
  %target = getelementptr { i32, i32 }, ptr %to, i64 0, i32 1
  store i32 %value, ptr %target
  ret void
}

@given = global { i32, i32 } { i32 1, i32 2 }
@taken = global { i32, i32 } zeroinitializer

define i32 @main() {
  %status = call i32 @kernel(ptr @given, ptr @taken)
  ret i32 %status
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!rmstruct.passes = !{!3}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "pair.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{!"rm-struct<top=kernel;port=from=1;port=to=1>"}
!4 = distinct !DISubprogram(name: "kernel", file: !1, type: !DISubroutineType(types: !{!9, !5, !5}), spFlags: DISPFlagDefinition, unit: !0)
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !6, size: 64)
!6 = !DICompositeType(tag: DW_TAG_structure_type, name: "Pair", size: 64, elements: !{!7, !8})
!7 = !DIDerivedType(tag: DW_TAG_member, name: "first", baseType: !9, size: 32)
!8 = !DIDerivedType(tag: DW_TAG_member, name: "second", baseType: !9, size: 32, offset: 32)
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = !DILocalVariable(name: "to", arg: 2, scope: !4, type: !5)
!11 = !DILocation(line: 1, scope: !4)
