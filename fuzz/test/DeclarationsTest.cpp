//===- DeclarationsTest.cpp - What a reduction must not falsify -----------===//

#include "fuzz/triage/Declarations.h"

#include "gtest/gtest.h"

using namespace rmstruct;

namespace {

Declarations ofPair(const std::string &Elements) {
  return Declarations(R"(
    define void @use(ptr %pair) !dbg !3 {
        #dbg_value(ptr %pair, !4, !DIExpression(), !DILocation(line: 1, scope: !3))
      ret void
    }
    !llvm.dbg.cu = !{!0}
    !llvm.module.flags = !{!2}
    !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
    !1 = !DIFile(filename: "pair.c", directory: ".")
    !2 = !{i32 2, !"Debug Info Version", i32 3}
    !3 = distinct !DISubprogram(name: "use", type: !DISubroutineType(types: !{}), unit: !0,
                                spFlags: DISPFlagDefinition)
    !4 = !DILocalVariable(name: "pair", arg: 1, scope: !3, type: !5)
    !5 = !DICompositeType(tag: DW_TAG_structure_type, name: "Pair", size: 16, elements: !{)" +
                      Elements + R"(})
    !6 = !DIDerivedType(tag: DW_TAG_member, name: "low", baseType: !9, size: 8)
    !7 = !DIDerivedType(tag: DW_TAG_member, name: "high", baseType: !9, size: 8, offset: 8)
    !8 = !DISubprogram(name: "method", scope: !5, spFlags: 0)
    !9 = !DIBasicType(name: "char", size: 8))");
}

TEST(Declarations, AFunctionOfALibraryKeepsItsParametersOrGoes) {
  const Declarations Before("declare void @fill(ptr, i64)\n define void @own(i8 %x) { ret void }");
  EXPECT_FALSE(Declarations("declare void @fill(ptr)").agreeWith(Before));
  EXPECT_TRUE(Declarations("declare void @fill(ptr, i64)").agreeWith(Before));
  EXPECT_TRUE(Declarations("declare void @own()").agreeWith(Before));
}

TEST(Declarations, ARecordKeepsItsDataMembersOrGoes) {
  const Declarations Before = ofPair("!6, !7, !8");
  EXPECT_FALSE(ofPair("!6, !8").agreeWith(Before));
  EXPECT_TRUE(ofPair("!6, !7").agreeWith(Before));
  EXPECT_TRUE(Declarations("").agreeWith(Before));
}

} // namespace
