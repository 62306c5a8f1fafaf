//===- Storage.cpp - Heap blocks and variable-length arrays ---------------===//

#include "Storage.h"
#include "Statements.h"
#include "Values.h"

namespace rmstruct::structs {

static constexpr unsigned MaxLength = 6;

Variable nameBlock(Program &P, const Type &Element) {
  return {
      .Kind = Variable::Span, .Name = P.freshName("h"), .Ty = &Element, .Length = P.freshName("n")};
}

static std::string anyLength(Program &P) {
  if (P.Choose.percent(25))
    return std::to_string(P.Choose.between(1, MaxLength));
  return fill("1 + $0 % $1", {anyOperand(P, Reads::Memory), MaxLength});
}

/// The block is not in scope yet, so these values cannot read it.
static void initialise(Program &P, const Variable &Block, const std::string &First = "0") {
  std::string Index = P.freshName("j");
  P.open(fill("for (u32 $0 = $1; $0 < $2; $0++)", {Index, First, Block.Length}), MaxLength);
  P.Counters.push_back({Index});
  P.line("$0[$1] = $2;", {Block.Name, Index, anyValue(P, *Block.Ty)});
  P.close();
}

void allocate(Program &P, const Variable &Block) {
  bool Cleared = P.Choose.percent(30);
  std::string Length = anyLength(P);
  P.line("$0 = $1;", {Block.Length, Length});
  // A constant length is spelled out, so that the size is a constant at -O0 too.
  std::string Count = Length.size() == 1 ? Length : Block.Length;
  std::string Call = Cleared ? "calloc($0, sizeof($1))"
                             : P.Choose.pick({"malloc($0 * sizeof($1))", "malloc(sizeof($1) * $0)",
                                              "realloc(0, $0 * sizeof($1))"});
  if (P.Choose.percent(20)) {
    std::string Maker = P.freshName("make");
    P.Helpers += fill("static NOINLINE $0 *$1(u32 n) { return $2; }\n",
                      {Block.Ty->Name, Maker, fill(Call, {"n", Block.Ty->Name})});
    Call = Maker + "($0)";
  }
  P.line("$0 = $1;", {Block.Name, fill(Call, {Count, Block.Ty->Name})});
  P.line("if (!$0) abort();", {Block.Name});
  if (!Cleared)
    initialise(P, Block);
}

/// The block has the lifetime of a scope of its own, so no pointer into it is left afterwards.
static void useBlock(Program &P, Variable Block) {
  P.open("");
  Block.Lifetime = P.lifetime();
  P.Variables.push_back(Block);
  writeBody(P);
  noteVariable(P, Block);
  P.close();
}

static bool useHeap(Program &P) {
  if (!mayNest(P))
    return false;
  Variable Block = nameBlock(P, *P.Types.anyRecord());
  P.line("$0 *$1;", {Block.Ty->Name, Block.Name});
  P.line("u32 $0;", {Block.Length});
  allocate(P, Block);
  ++P.UnfreedBlocks;
  useBlock(P, Block);
  if (P.Choose.percent(45)) {
    std::string OldLength = P.freshName("n");
    P.line("u32 $0 = $1;", {OldLength, Block.Length});
    P.line("$0 = $1;", {Block.Length, anyLength(P)});
    P.line("$0 = realloc($0, $1 * sizeof *$0);", {Block.Name, Block.Length});
    P.line("if (!$0) abort();", {Block.Name});
    initialise(P, Block, OldLength);
    useBlock(P, Block);
  }
  --P.UnfreedBlocks;
  P.line("free($0);", {Block.Name});
  return true;
}

static bool useVariableLengthArray(Program &P) {
  if (!mayNest(P))
    return false;
  Variable Block = nameBlock(P, *P.Types.anyRecord());
  P.line("u32 $0 = $1;", {Block.Length, anyLength(P)});
  P.line("$0 $1[$2];", {Block.Ty->Name, Block.Name, Block.Length});
  if (isCopyable(*Block.Ty) && P.Choose.percent(25))
    P.line("memset($0, 0, sizeof $0);", {Block.Name});
  else
    initialise(P, Block);
  useBlock(P, Block);
  return true;
}

std::span<const StatementKind> storageStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::Heap, 3, useHeap},
      {Feature::VariableLengthArrays, 3, useVariableLengthArray},
  };
  return Kinds;
}

} // namespace rmstruct::structs
