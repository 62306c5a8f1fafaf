//===- Sample.cpp - Values for all variables ------------------------------===//

#include "oracle/prove/Sample.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rmstruct::prove {

/// SplitMix64. LLVM's hashes may differ from run to run.
static uint64_t scramble(uint64_t Bits) {
  Bits += 0x9e3779b97f4a7c15;
  Bits = (Bits ^ (Bits >> 30)) * 0xbf58476d1ce4e5b9;
  Bits = (Bits ^ (Bits >> 27)) * 0x94d049bb133111eb;
  return Bits ^ (Bits >> 31);
}

APInt Sample::draw(uint64_t Key, unsigned Width, unsigned UsualBits) const {
  uint64_t State = scramble(scramble(Number) ^ Key);
  SmallVector<uint64_t, 2> Words(divideCeil(UsualBits, 64));
  for (uint64_t &Word : Words)
    Word = State = scramble(State);
  const APInt Random(UsualBits, Words);
  State = scramble(State);
  const APInt Small = APInt(64, State % 8).zextOrTrunc(UsualBits);
  const APInt Least = APInt::getSignedMinValue(UsualBits);
  const APInt Boundaries[] = {Small, ~Small, Least, ~Least, Least ^ Least, ~(Least ^ Least)};
  // Signed overflow is undefined, so some samples must stay far from it.
  const APInt Styles[] = {Random,
                          Small,
                          Random.ashr(UsualBits - std::min(UsualBits, 7U)),
                          Boundaries[(State >> 8) % std::size(Boundaries)],
                          Random.lshr(UsualBits - std::min(UsualBits, 11U)),
                          (State >> 8) % 8 ? Small : Random};
  return Number == 0 ? APInt::getZero(Width) : Styles[Number % std::size(Styles)].zext(Width);
}

uint64_t Sample::keyOfCall(Term Call) {
  uint64_t Key = scramble((uint64_t{Call.width()} << 32) | Call->Detail);
  for (const Term Arg : Call->Args) {
    const APInt Value = (*this)(Arg);
    for (const uint64_t Word : ArrayRef(Value.getRawData(), Value.getNumWords()))
      Key = scramble(Key ^ Word);
  }
  return Key;
}

void Sample::set(Term Unknown, const APInt &Value) {
  if (Unknown.is(Op::Apply)) {
    Calls.emplace(keyOfCall(Unknown), Value);
    return;
  }
  Values.resize(std::max<size_t>(Values.size(), Unknown->Id + 1));
  Values[Unknown->Id] = Value;
}

APInt Sample::operator()(Term Formula) {
  if (Formula.value())
    return *Formula.value();
  if (Formula->Id >= Values.size())
    Values.resize(Formula->Id + 1);
  if (Values[Formula->Id])
    return *Values[Formula->Id];
  APInt Value;
  if (Formula.is(Op::Variable)) {
    Value = Formula->Use == Role::Unusual ? APInt::getZero(Formula.width())
                                          : draw(Formula->Id, Formula.width(), Formula->Detail);
  } else if (Formula.is(Op::Apply)) {
    const uint64_t Key = keyOfCall(Formula);
    Value = Calls.try_emplace(Key, draw(Key, Formula.width(), Formula.width())).first->second;
  } else {
    SmallVector<APInt, 3> Args;
    for (const Term Arg : Formula->Args)
      Args.push_back((*this)(Arg));
    Value = compute(Formula->Kind, Formula.width(), Formula->Detail, Args);
  }
  assert(Formula->Range.contains(Value) && "a range holds for all inputs");
  return *(Values[Formula->Id] = Value);
}

} // namespace rmstruct::prove
