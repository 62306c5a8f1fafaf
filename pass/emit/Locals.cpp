//===- Locals.cpp - Which values are variables, and which expressions -----===//

#include "emit/Locals.h"

#include "emit/LocalNames.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Beyond these, an expression is harder to read than two.
constexpr unsigned MaxExpressionDepth = 8;
constexpr unsigned MaxRepeatedDepth = 3;

constexpr char MentionStart = '\1', MentionEnd = '\2';

/// Where the source reads a variable: an inline user reads it wherever that is written out.
class SourceLiveness {
public:
  SourceLiveness(Value &Def, const Locals &Vars)
      : Def(&Def), Home(isa<Argument>(Def) ? &cast<Argument>(Def).getParent()->getEntryBlock()
                                           : cast<Instruction>(Def).getParent()) {
    SmallVector<const Use *, 8> Uses(make_pointer_range(Def.uses()));
    SmallVector<const BasicBlock *, 8> Needing;
    while (!Uses.empty()) {
      const Use *U = Uses.pop_back_val();
      const auto *Reader = cast<Instruction>(U->getUser());
      if (Vars.isInline(Reader)) {
        append_range(Uses, make_pointer_range(Reader->uses()));
      } else if (const auto *Phi = dyn_cast<PHINode>(Reader)) {
        Out.insert(Needing.emplace_back(Phi->getIncomingBlock(*U)));
      } else if (const Instruction *&Latest = Last[Needing.emplace_back(Reader->getParent())];
                 !Latest || Latest->comesBefore(Reader)) {
        Latest = Reader;
      }
    }
    while (!Needing.empty())
      if (const BasicBlock *Block = Needing.pop_back_val();
          Block != Home && In.insert(Block).second)
        for (const BasicBlock *From : predecessors(Block))
          Out.insert(Needing.emplace_back(From));
  }

  /// Whether an assignment of \p Other to the same variable would destroy this value.
  bool isLostBy(const Value &Assigned) const {
    if (isa<Argument>(Assigned))
      return isa<Argument>(Def);
    const auto &Other = cast<Instruction>(Assigned);
    const BasicBlock *Block = Other.getParent();
    if (isa<PHINode>(Other))
      return In.contains(Block) || (isa<PHINode>(Def) && Home == Block);
    if (Home == Block && isa<Instruction>(Def) && Other.comesBefore(cast<Instruction>(Def)))
      return false;
    const Instruction *Latest = Last.lookup(Block);
    return Out.contains(Block) || (Latest && Other.comesBefore(Latest));
  }

  const Value *Def;

private:
  const BasicBlock *Home;
  SmallPtrSet<const BasicBlock *, 4> In, Out;
  SmallDenseMap<const BasicBlock *, const Instruction *, 2> Last;
};

} // namespace

Locals::Locals(Function &F, Unit &File) : File(File) {
  chooseRepeated(F);
  for (BasicBlock &Block : F)
    chooseInline(Block);
  assignVariables(F);
}

/// Addresses are always written out. So are `i + 1` and the casts of variables, at each use.
void Locals::chooseRepeated(Function &F) {
  DenseMap<const Value *, unsigned> Depths;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block) {
      if (isa<GetElementPtrInst, AllocaInst>(I))
        Inline.insert(&I);
      const bool IsOffset = is_contained({Instruction::Add, Instruction::Sub}, I.getOpcode()) &&
                            isa<Constant>(I.getOperand(1));
      if (!isa<SExtInst, ZExtInst, TruncInst>(I) && !IsOffset)
        continue;
      Value *Operand = I.getOperand(0);
      const unsigned Depth = Depths.lookup(Operand) + 1;
      if ((Depth > 1 || isa<Argument, PHINode>(Operand) || !Operand->hasOneUse() ||
           ownVariableOf(*Operand)) &&
          Depth <= MaxRepeatedDepth && none_of(I.users(), IsaPred<PHINode>) &&
          (!IsOffset || !ownVariableOf(I) || ownVariableOf(I) == ownVariableOf(*Operand))) {
        Depths[&I] = Depth;
        Inline.insert(&I);
      }
    }
}

/// Goes backwards, so that it is known in which statement the user of an instruction ends up.
void Locals::chooseInline(BasicBlock &Block) {
  struct Position {
    const Instruction *Statement;
    unsigned Depth;
    /// It is evaluated exactly once whenever the statement is.
    bool IsCertain;
  };
  DenseMap<const Value *, Position> Positions;
  // The nearest later instructions that write one memory, any memory, or have any effect.
  DenseMap<const Value *, const Instruction *> NextStore;
  const Instruction *NextCall = nullptr, *NextEffect = nullptr;
  // Parameters without `noalias` may be any memory.
  auto MemoryOf = [&](Instruction &Access) -> const Value * {
    const Value *Root = File.placeOf(getLoadStorePointerOperand(&Access), false).Root;
    const auto *Param = dyn_cast_or_null<Argument>(Root);
    return Param && !Param->hasNoAliasAttr() ? nullptr : Root;
  };
  for (Instruction &I : reverse(Block)) {
    const auto *User = I.hasOneUse() ? cast<Instruction>(I.user_back()) : nullptr;
    const auto Outer = isa_and_nonnull<PHINode>(User) ? Positions.end() : Positions.find(User);
    Position Own = {&I, 0, !I.isTerminator()};
    bool Moves = Outer != Positions.end() && !isa<PHINode>(I);
    if (Moves) {
      Own = Outer->second;
      Own.Depth += !isa<CastInst, GetElementPtrInst>(I) && User->getOpcode() != I.getOpcode();
      Own.IsCertain &= !isa<SelectInst>(User) && !User->getType()->isIntegerTy(1);
      auto Passes = [&](const Instruction *Other) {
        return Other && Other->comesBefore(Own.Statement);
      };
      if (isInline(&I))
        Moves = true;
      else if (Own.Depth > MaxExpressionDepth || ownVariableOf(I))
        Moves = false;
      else if (fifoOperationOf(I) == "read")
        Moves = Own.IsCertain && !Passes(NextEffect);
      else if (isa<LoadInst>(I) && !I.mayHaveSideEffects())
        Moves =
            !Passes(NextCall) && !Passes(MemoryOf(I) ? NextStore.lookup(MemoryOf(I)) : NextEffect);
      else
        Moves = !I.mayHaveSideEffects() && !I.mayReadFromMemory();
    }
    if (Moves)
      Inline.insert(&I);
    // What is written out in several places takes its operands from variables.
    if (Moves || !isInline(&I))
      Positions[&I] = Moves ? Own : Position{&I, 0, !I.isTerminator()};
    if (!I.mayHaveSideEffects() && fifoOperationOf(I).empty())
      continue;
    NextEffect = &I;
    if (isa<StoreInst>(I) && MemoryOf(I))
      NextStore[MemoryOf(I)] = &I;
    else if (fifoOperationOf(I).empty())
      NextCall = &I;
  }
}

void Locals::assignVariables(Function &F) {
  for (Argument &Param : F.args())
    if (const CType T = File.Functions[&F].Parameters[Param.getArgNo()]; T.Of)
      Numbers[&Param] = add({withoutSuffixes(Param.getName()), T.Of, T.IsSigned});

  std::vector<std::vector<SourceLiveness>> Groups;
  DenseMap<const Value *, size_t> GroupOf;
  auto Group = [&](Value &I) {
    const auto [Entry, IsNew] = GroupOf.try_emplace(&I, Groups.size());
    if (IsNew)
      Groups.emplace_back().emplace_back(I, *this);
    return Entry->second;
  };
  auto Join = [&](size_t Into, size_t From) {
    if (Groups[Into].size() < Groups[From].size())
      std::swap(Into, From);
    for (const SourceLiveness &A : Groups[Into])
      for (const SourceLiveness &B : Groups[From])
        if (Into == From || A.isLostBy(*B.Def) || B.isLostBy(*A.Def))
          return;
    for (SourceLiveness &Moved : std::exchange(Groups[From], {}))
      GroupOf[Groups[Into].emplace_back(std::move(Moved)).Def] = Into;
  };
  // Later blocks first: a copy at the end of a loop is dearer than one before it.
  for (BasicBlock *Block : post_order(&F))
    for (PHINode &Phi : Block->phis())
      for (Value *Incoming : reverse(Phi.incoming_values()))
        if ((isa<Instruction>(Incoming) && !isInline(Incoming)) ||
            (isa<Argument>(Incoming) &&
             withoutSuffixes(Incoming->getName()) == withoutSuffixes(Phi.getName()))) {
          const size_t Own = Group(Phi);
          Join(Own, Group(*Incoming));
        }

  DenseMap<size_t, unsigned> NumberOfGroup;
  for (Argument &Param : F.args())
    if (const auto Own = GroupOf.find(&Param); Own != GroupOf.end())
      NumberOfGroup[Own->second] = Numbers[&Param];
  std::vector<NameOrigin> Origins(All.size(), NameOrigin::OwnVariable);
  for (Instruction &I : instructions(F)) {
    if (isInline(&I) || I.getType()->isVoidTy())
      continue;
    const auto Own = GroupOf.find(&I);
    const unsigned Number = Own == GroupOf.end()
                                ? All.size()
                                : NumberOfGroup.try_emplace(Own->second, All.size()).first->second;
    if (Number == All.size())
      add({"", I.getType()});
    Numbers[&I] = Number;
    Origins.resize(All.size(), NameOrigin::None);
    if (LocalName Named = nameOf(I, File); Named.Origin > Origins[Number]) {
      Origins[Number] = Named.Origin;
      All[Number] = {std::move(Named.Hint), I.getType(), Named.IsSigned};
    }
  }
}

unsigned Locals::add(SourceLocal Made) {
  All.push_back(std::move(Made));
  return All.size() - 1;
}

std::string Locals::mention(unsigned Number) { return MentionStart + utostr(Number) + MentionEnd; }

std::string Locals::replaceMentions(StringRef Text, function_ref<std::string(unsigned)> Replace) {
  std::string Made;
  while (!Text.empty()) {
    auto [Before, Rest] = Text.split(MentionStart);
    Made += Before;
    if (unsigned Number = 0; !Rest.consumeInteger(10, Number))
      Made += Replace(Number);
    Text = Rest.substr(1);
  }
  return Made;
}

} // namespace rmstruct
