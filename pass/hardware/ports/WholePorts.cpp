//===- WholePorts.cpp - The type of a port that the plan has not split ----===//

#include "hardware/ports/WholePorts.h"

#include "plan/PortReach.h"
#include "support/PointerUses.h"
#include "support/Stop.h"

#include "llvm/IR/IntrinsicInst.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {
namespace {

struct PlainAccess {
  Use *Address;
  /// Null for a block call.
  Type *Accessed;
  Align Claimed;
  Value *Length;
};

/// Every access covers whole ones, so that none reaches past the caller's object.
Type *commonElementOf(ArrayRef<PlainAccess> Accesses, uint64_t Unit, const DataLayout &DL) {
  for (const auto &[Address, Accessed, Claimed, Length] : Accesses) {
    const auto *Fixed = dyn_cast<ConstantInt>(Length);
    Unit = std::gcd(Unit, Accessed && Claimed >= DL.getABITypeAlign(Accessed)
                              ? DL.getTypeAllocSize(Accessed).getFixedValue()
                              : std::gcd(Claimed.value(), Fixed ? Fixed->getLimitedValue() : 0));
  }
  for (const PlainAccess &Access : Accesses)
    if (Access.Accessed && Access.Accessed->isSingleValueType() &&
        DL.getTypeAllocSize(Access.Accessed) == Unit)
      return Access.Accessed;
  return IntegerType::get(Accesses.front().Length->getContext(),
                          8 * std::gcd<uint64_t, uint64_t>(Unit, 8));
}

Type *rowOf(const Variable &Var, uint64_t Bytes, ArrayRef<PlainAccess> Accesses,
            const DataLayout &DL) {
  Type *Byte = Type::getInt8Ty(Var.AddressType->getContext());
  if (Var.Current && Var.Current->Size > 0)
    return Var.Current->isLeaf() ? Var.Current->Type : ArrayType::get(Byte, Var.Current->Size);
  if (Accesses.empty())
    return Bytes > 0 ? ArrayType::get(Byte, Bytes) : nullptr;
  Type *Element = commonElementOf(Accesses, Bytes, DL);
  const uint64_t Count = Bytes / DL.getTypeAllocSize(Element);
  return Count > 1 ? ArrayType::get(Element, Count) : Element;
}

} // namespace

WholePort describeWholePort(Argument &Param, const TopPort &Port, const Plan &P,
                            ReachFinder &Reaches) {
  Function &F = *Param.getParent();
  const DataLayout &DL = F.getDataLayout();
  WholePort Made;
  SmallVector<PlainAccess, 8> Accesses;
  bool HasOtherUse = false;
  forEachPlainUse(Param, [&](Use &U) {
    auto *I = cast<Instruction>(U.getUser());
    const Function *Callee = isa<CallBase>(I) ? cast<CallBase>(I)->getCalledFunction() : nullptr;
    if (getLoadStorePointerOperand(I) == U.get() && !getLoadStoreType(I)->isScalableTy())
      Accesses.push_back({&U, getLoadStoreType(I), getLoadStoreAlignment(I),
                          ConstantInt::get(DL.getIndexType(Param.getType()),
                                           DL.getTypeStoreSize(getLoadStoreType(I)))});
    else if (auto *Block = dyn_cast<MemIntrinsic>(I))
      Accesses.push_back(
          {&U, nullptr, Block->getParamAlign(U.getOperandNo()).valueOrOne(), Block->getLength()});
    else
      HasOtherUse |= !isa<GetElementPtrInst, PHINode, SelectInst, ICmpInst>(I);
    Made.IsFifo |= Callee && isSimulationCode(*Callee);
  });
  // The words of a union may need more alignment than any of its members.
  for (const PlainAccess &Access : Accesses) {
    if (!Access.Accessed || DL.getABITypeAlign(Access.Accessed) > Access.Claimed)
      Made.Least = std::min(Made.Least, Access.Claimed);
    Made.Most = std::max(Made.Most, Access.Claimed);
  }
  const Variable &Var = *P.Vars.find(Port.StandIn);
  const PortUsage &Use = P.useOf(Port);
  Made.IsAccessed = !Accesses.empty() || Use.Reach;
  Made.Row = rowOf(Var, Port.ElementBytes, Accesses, DL);
  // Only an extent whose element has a stated size says how large the port is.
  Made.Extent = !Var.IsOpen ? 1 : Port.ElementBytes > 0 ? Port.Extent : 0;
  Made.IsArray = Made.Extent != 1;
  if (!Made.Row || !Var.IsOpen || Use.Exposed)
    return Made;

  const auto Size = static_cast<int64_t>(DL.getTypeAllocSize(Made.Row));
  // Inlining may have shown what the plan could not see through calls.
  auto StaysIn = [&](uint64_t Count) {
    return !HasOtherUse && all_of(Accesses, [&](const PlainAccess &Access) {
      const auto &At = *cast<Instruction>(Access.Address->getUser());
      return At.getFunction() == &F && staysWithin(Reaches.factsOf(F), **Access.Address,
                                                   *Access.Length, Param, Count * Size, At);
    });
  };
  uint64_t Proved = provedExtent(Reaches, Param, Use, Size);
  if (Proved == 0 && Made.Extent <= 1)
    if (const uint64_t Certain = Reaches.certainOffset(Param) / Size + 1; StaysIn(Certain))
      Proved = Certain;
  if (Made.Extent == 0)
    Made.Extent = Proved > 0 ? Proved : Port.IsReference;
  Made.IsArray = Made.Extent != 1 || Proved != 1;
  return Made;
}

} // namespace rmstruct
