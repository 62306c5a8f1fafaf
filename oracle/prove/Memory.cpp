//===- Memory.cpp - Values and bytes that may be poison or undefined ------===//

#include "oracle/prove/Memory.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rmstruct::prove {

Scalar select(Term Condition, const Scalar &Then, const Scalar &Else) {
  // The bits of a side that has no value do not matter.
  auto HasValue = [](const Scalar &Side) { return !Side.Undef.isOnes() && !Side.Poison.isOnes(); };
  const Term Picks = !HasValue(Else) ? truth(true) : !HasValue(Then) ? truth(false) : Condition;
  return {ite(Picks, Then.Bits, Else.Bits), ite(Condition, Then.Undef, Else.Undef),
          ite(Condition, Then.Poison, Else.Poison), choose(Picks, Then.Object, Else.Object)};
}

Scalar joinScalars(ArrayRef<Scalar> LowestFirst) {
  if (LowestFirst.size() == 1)
    return LowestFirst.front();
  SmallVector<Term, 8> Bits;
  SmallVector<Term, 8> Undef;
  Term Poison = truth(false);
  for (Term Last; const Scalar &Part : LowestFirst) {
    Bits.push_back(Part.Bits);
    Undef.push_back(Part.Undef);
    if (std::exchange(Last, Part.Poison) != Part.Poison)
      Poison |= Part.Poison;
  }
  return {concat(Bits), concat(Undef), Poison, LowestFirst.front().Object};
}

Byte select(Term Condition, const Byte &Then, const Byte &Else) {
  if (Then == Else || Condition.value())
    return Condition.isZero() ? Else : Then;
  if (Else.Of.Undef.isOnes() && Else.Of.Poison.isZero())
    return {select(Condition, Then.Of, Scalar::undef(Then.Of.width())), Then.Index};
  if (Then.Of.Undef.isOnes() && Then.Of.Poison.isZero())
    return {select(Condition, Scalar::undef(Else.Of.width()), Else.Of), Else.Index};
  if (Then.Index == Else.Index && Then.Of.width() == Else.Of.width())
    return {select(Condition, Then.Of, Else.Of), Then.Index};
  return {select(Condition, Then.value(), Else.value())};
}

Byte Memory::at(unsigned Block, uint64_t Offset) const {
  const auto Found = Pages.find({Block, Offset / PageSize});
  return Found == Pages.end() ? Byte() : (*Found->second)[Offset % PageSize];
}

void Memory::set(unsigned Block, uint64_t Offset, const Byte &Value) {
  std::shared_ptr<Page> &Own = Pages[{Block, Offset / PageSize}];
  if (Own.use_count() != 1)
    Own = Own ? std::make_shared<Page>(*Own) : std::make_shared<Page>();
  (*Own)[Offset % PageSize] = Value;
}

void Memory::forget(unsigned Block, uint64_t Size) {
  for (unsigned Number = 0; Number < divideCeil(Size, PageSize); ++Number)
    Pages.erase({Block, Number});
}

void Memory::mergeFrom(Term Condition, const Memory &Other,
                       function_ref<Byte(unsigned, uint64_t)> Initial) {
  SmallVector<std::pair<unsigned, unsigned>> Different;
  for (const auto &[Key, Theirs] : Other.Pages)
    if (const auto Own = Pages.find(Key); Own == Pages.end() || Own->second != Theirs)
      Different.push_back(Key);
  for (const auto &Entry : Pages)
    if (!Other.Pages.contains(Entry.first))
      Different.push_back(Entry.first);
  sort(Different);
  for (const auto &[Block, Number] : Different)
    for (uint64_t Offset = Number * PageSize; Offset < (Number + 1) * PageSize; ++Offset)
      if (const Byte Theirs = Other.at(Block, Offset), Own = at(Block, Offset); Theirs != Own)
        set(Block, Offset,
            select(Condition, Theirs ? Theirs : Initial(Block, Offset),
                   Own ? Own : Initial(Block, Offset)));

  for (const auto &Entry : Other.Dead)
    Dead.try_emplace(Entry.first, truth(false));
  for (auto &[Block, Own] : Dead) {
    const Term Theirs = Other.Dead.lookup(Block);
    Own = ite(Condition, Theirs ? Theirs : truth(false), Own);
  }
}

} // namespace rmstruct::prove
