//===- SeparateStream.cpp - Whether a stream can become FIFOs -------------===//

#include "hardware/fifos/SeparateStream.h"

#include "hardware/memories/Indexing.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace rmstruct {

const HeldStream *streamThatIs(const Memory &Own, StreamCalls &Streams, const DataLayout &DL) {
  const uint64_t Count = Own.Port && Own.Port->IsArray ? Own.Port->Extent : 1;
  for (const HeldStream &Held : Streams.streamsIn(Own.Declared))
    if (8 * Held.Start == Own.Start && !Own.Carried &&
        (8 * Held.bytes() == stripQualifiers(Own.Declared)->getSizeInBits() ||
         (!Own.Passed && Held.bytes() * Count == DL.getTypeAllocSize(Own.Type))))
      return &Held;
  return nullptr;
}

/// If its destructor is virtual, `hls::stream<T, DEPTH>` has a table of its own. That leads to
/// nothing but the destructor of the form without a depth.
static bool setsTableOfDepth(const User &U) {
  const auto *Table =
      isa<StoreInst>(U) ? dyn_cast<GlobalVariable>(U.getOperand(0)->stripInBoundsConstantOffsets())
                        : nullptr;
  return Table && Table->getName().starts_with("_ZTVN3hls6streamI");
}

/// Whether each operation is on one stream of the array, and one function does all of a kind.
static bool collectOperations(const Kernel &K, SeparateStream &Stream) {
  const Memory &Object = Stream.Object;
  // A pointer without an extent may lead to more than its type says.
  const bool MayStep =
      !Stream.Dimensions.empty() && (!Object.Passed || Object.Passed->Extent > 1 ||
                                     Object.Passed->IsReference || Object.Passed->IsShared);
  for (const auto &[Call, Op] : Stream.Ops) {
    const uint64_t Step = bytePlaceOf(Call->getArgOperand(0), K.DL).Bytes.divisor();
    if (Op.Class != &Stream.Class || Step % Stream.Held.size() != 0 || (Step > 0 && !MayStep))
      return false;
    // The wrapper connects a port's FIFOs to streams that the caller has made, and will destroy.
    if (Object.Port && !Object.Passed && (Op.Does == StreamOp::Open || Op.Does == StreamOp::Close))
      return false;
    if (Op.Real && Op.Does != StreamOp::Simulate &&
        Stream.Real.try_emplace(Op.Does, Op.Real).first->second != Op.Real)
      return false;
    if (Op.Does == StreamOp::Open && Call->arg_size() > 1)
      Stream.Names.insert(Call->getArgOperand(1));
  }
  return true;
}

/// Whether all other uses of the object in the kernel are needless.
static bool collectNeedlessStores(const Kernel &K, SeparateStream &Stream) {
  const Memory &Object = Stream.Object;
  const std::vector<Function *> Inside = K.functions();
  SmallVector<User *, 8> Users(Object.Storage->users());
  while (!Users.empty()) {
    User *U = Users.pop_back_val();
    auto *Fill = dyn_cast<MemSetInst>(U);
    if (isa<GEPOperator>(U))
      append_range(Users, U->users());
    // Opening clears the object too.
    else if (Fill && PatternMatch::match(Fill->getValue(), PatternMatch::m_SpecificInt(0)) &&
             Stream.Real.contains(StreamOp::Open) && Object.Is != Memory::Role::Reference &&
             !Stream.isRealGlobal())
      Stream.Needless.insert(Fill);
    else if (setsTableOfDepth(*U))
      Stream.Needless.insert(cast<Instruction>(U));
    else if (!is_contained(make_first_range(Stream.Ops), U) && isa<Instruction>(U) &&
             is_contained(Inside, cast<Instruction>(U)->getFunction()))
      return false;
  }
  return true;
}

std::optional<SeparateStream> asSeparateStream(Kernel &K, Memory &Object, const HeldStream &Held,
                                               const StreamClass &Class,
                                               const StreamOperations &Ops) {
  SeparateStream Stream = {Object, Held, Class, Ops, Held.Dimensions};
  if (Object.Port && (Object.Passed ? Object.Port->Extent > 1 : Object.Port->IsArray))
    Stream.Dimensions.insert(Stream.Dimensions.begin(), Object.Port->Extent);
  const auto *Slot = dyn_cast<AllocaInst>(Object.Storage);
  if ((Object.isPort() && !Object.Port) || is_contained(Stream.Dimensions, 0) ||
      (Slot && Kernel::isRecursive(*Slot->getFunction())) || !collectOperations(K, Stream) ||
      !collectNeedlessStores(K, Stream))
    return std::nullopt;
  return Stream;
}

} // namespace rmstruct
