; The caller does not mask the bit-field, since the range says that the bits above it are zero.
; The wrapper of the form for hardware must give zeros there too.
target triple = "x86_64-pc-linux-gnu"

define range(i64 78, 64424509519) i64 @kernel(i32 %k) !dbg !4 {
  %kind = and i32 %k, 15
  %wide = zext i32 %kind to i64
  %high = shl i64 %wide, 32
  %result = or i64 %high, 78
  ret i64 %result
}

define i32 @main(i32 %argc, ptr %argv) {
  %result = call i64 @kernel(i32 %argc)
  %kind = lshr i64 %result, 32
  %wrong = icmp ne i64 %kind, 1
  %status = zext i1 %wrong to i32
  ret i32 %status
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!rmstruct.passes = !{!3}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "small.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{!"rm-struct<top=kernel;hardware>"}
!4 = distinct !DISubprogram(name: "kernel", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{!6, !9})
!6 = !DICompositeType(tag: DW_TAG_structure_type, name: "Small", size: 64, elements: !{!7, !8})
!7 = !DIDerivedType(tag: DW_TAG_member, name: "count", baseType: !9, size: 32)
!8 = !DIDerivedType(tag: DW_TAG_member, name: "kind", baseType: !9, size: 4, offset: 32, flags: DIFlagBitField, extraData: i64 32)
!9 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
