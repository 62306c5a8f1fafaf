//===- Locals.cpp - Which values are variables, and which expressions -----===//

#include "emit/Locals.h"

#include "support/LLVMCompat.h"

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
  SourceLiveness(const Instruction &Def, const Locals &Vars) : Def(&Def) {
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
          Block != Def.getParent() && In.insert(Block).second)
        for (const BasicBlock *From : predecessors(Block))
          Out.insert(Needing.emplace_back(From));
  }

  /// Whether an assignment of \p Other to the same variable would destroy this value.
  bool isLostBy(const Instruction &Other) const {
    const BasicBlock *Block = Other.getParent();
    if (isa<PHINode>(Other))
      return In.contains(Block) || (isa<PHINode>(Def) && Def->getParent() == Block);
    if (Def->getParent() == Block && Other.comesBefore(Def))
      return false;
    const Instruction *Latest = Last.lookup(Block);
    return Out.contains(Block) || (Latest && Other.comesBefore(Latest));
  }

  const Instruction *Def;

private:
  SmallPtrSet<const BasicBlock *, 4> In, Out;
  SmallDenseMap<const BasicBlock *, const Instruction *, 2> Last;
};

/// Prefers a variable of the function itself to one of a helper that was inlined.
const DbgVariableRecord *sourceRecordOf(Value &V) {
  const DbgVariableRecord *Best = nullptr;
  auto Rank = [](const DbgVariableRecord *Record) {
    return std::pair(Record->getDebugLoc().getInlinedAt() != nullptr,
                     Record->getVariable()->getLine());
  };
  for (const DbgVariableRecord *Record : debugValuesOf(V))
    if (Record->getExpression()->getNumElements() == 0 && !Record->hasArgList() &&
        !Record->getVariable()->getName().empty() && (!Best || Rank(Record) < Rank(Best)))
      Best = Record;
  return Best;
}

std::optional<bool> isSignedInSource(const DIType *Type) {
  while (const auto *Alias = dyn_cast_or_null<DIDerivedType>(Type))
    Type = Alias->getBaseType();
  const auto *Basic = dyn_cast_or_null<DIBasicType>(Type);
  if (!Basic || !Basic->getSignedness())
    return std::nullopt;
  return Basic->getSignedness() == DIBasicType::Signedness::Signed;
}

/// Without what inlining and promotion add: "sum.x.0.i12" was "sum.x".
std::string withoutSuffixes(StringRef Name) {
  SmallVector<StringRef, 4> Parts;
  for (const StringRef Part : split(Name, '.'))
    if (const StringRef Word = Part.rtrim("0123456789");
        !Word.empty() && Word != "sroa" &&
        (Parts.empty() || !is_contained({"i", "addr", "ph", "lcssa", "local"}, Word)))
      Parts.push_back(Parts.empty() && Part == Name ? Word : Part);
  return join(Parts, ".");
}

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
      const Value *Operand = I.getOperand(0);
      const unsigned Depth = Depths.lookup(Operand) + 1;
      if ((Depth > 1 || isa<Argument, PHINode>(Operand) || !Operand->hasOneUse()) &&
          Depth <= MaxRepeatedDepth && none_of(I.users(), IsaPred<PHINode>) &&
          (!IsOffset || !sourceRecordOf(I))) {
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
      const DbgVariableRecord *Named = sourceRecordOf(I);
      if (isInline(&I))
        Moves = true;
      else if (Own.Depth > MaxExpressionDepth || (Named && !Named->getDebugLoc().getInlinedAt()))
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
      Numbers[&Param] = add({Param.getName().str(), T.Of, T.IsSigned});

  std::vector<std::vector<SourceLiveness>> Groups;
  DenseMap<const Value *, size_t> GroupOf;
  auto Group = [&](const Instruction &I) {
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
      for (const Value *Incoming : reverse(Phi.incoming_values()))
        if (const auto *I = dyn_cast<Instruction>(Incoming); I && !isInline(I)) {
          const size_t Own = Group(Phi);
          Join(Own, Group(*I));
        }

  DenseMap<size_t, unsigned> NumberOfGroup;
  std::vector<unsigned> Ranks(All.size());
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
    Ranks.resize(All.size());
    const DbgVariableRecord *Named = sourceRecordOf(I);
    const bool IsOwnName = Named && !Named->getDebugLoc().getInlinedAt();
    const bool IsPiece =
        isa<PHINode>(I) && withoutSuffixes(I.getName()).find('.') != StringRef::npos;
    const unsigned Rank = IsOwnName ? 5 : IsPiece ? 4 : Named ? 3 : isa<PHINode>(I) ? 2 : 1;
    if (Rank <= Ranks[Number])
      continue;
    Ranks[Number] = Rank;
    SourceLocal &Made = All[Number];
    Made.Hint = Named && Rank != 4 ? Named->getVariable()->getName() : withoutSuffixes(I.getName());
    if (Named)
      Made.IsSigned = isSignedInSource(Named->getVariable()->getType());
    if (Value *Root = isa<LoadInst>(I) || !fifoOperationOf(I).empty()
                          ? File.placeOf(I.getOperand(0), false).Root
                          : nullptr;
        Root && Rank == 1)
      Made.Hint = File.arrayOf(Root).Name + ".value";
    else if (Made.Hint.empty())
      Made.Hint = isa<PHINode, SelectInst>(I) ? "chosen" : "value";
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
