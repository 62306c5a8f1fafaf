//===- StructAssignments.h - Writes that leave padding without a value ----===//
//
// Clang emits the same `memcpy` for `a = b` as for a call in the source. Whoever has
// the source lists the places of the first kind, with their lengths:
//
//   !rm-struct.assignments = !{!0}        !0 = !{!"kernel.c:12:9", i64 16}
//
// A place outlasts the optimiser, which may make loads and stores of the copy.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_SUPPORT_STRUCTASSIGNMENTS_H
#define RMSTRUCT_SUPPORT_STRUCTASSIGNMENTS_H

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

namespace rmstruct {

/// After `a = b`, C gives the padding of `a` no value; after `memcpy` it does.
class StructAssignments {
public:
  explicit StructAssignments(const llvm::Module &M) {
    if (const llvm::NamedMDNode *List = M.getNamedMetadata(ListName))
      for (const llvm::MDNode *Entry : List->operands()) {
        if (Entry->getNumOperands() != 2)
          continue;
        const auto *Place = llvm::dyn_cast_or_null<llvm::MDString>(Entry->getOperand(0));
        const auto *Bytes =
            llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(Entry->getOperand(1));
        if (Place && Bytes)
          Lengths[Place->getString()] =
              std::max(Lengths.lookup(Place->getString()), Bytes->getLimitedValue());
      }
  }

  /// Whether \p I is known to be, or to be a part of, the assignment or initialisation of a struct.
  /// An optimiser that joins two writes may keep the place of one, but the result is longer.
  bool contains(const llvm::Instruction &I) const {
    const std::optional<uint64_t> Bytes = bytesOf(I);
    return I.hasMetadata(llvm::LLVMContext::MD_tbaa_struct) ||
           (Bytes && I.getDebugLoc() && *Bytes <= Lengths.lookup(placeOf(*I.getDebugLoc())));
  }

  /// Lists \p Block, which is one, if it has an exact place.
  static void add(llvm::MemIntrinsic &Block) {
    auto *Bytes = llvm::dyn_cast<llvm::ConstantInt>(Block.getLength());
    const llvm::DILocation *At = Block.getDebugLoc();
    if (Bytes && At && At->getLine() != 0 && At->getColumn() != 0)
      Block.getModule()->getOrInsertNamedMetadata(ListName)->addOperand(llvm::MDNode::get(
          Block.getContext(), {llvm::MDString::get(Block.getContext(), placeOf(*At)),
                               llvm::ConstantAsMetadata::get(Bytes)}));
  }

  /// Lists those that clang has marked, since what is made of a copy does not keep its mark.
  static void addMarked(llvm::Module &M) {
    for (llvm::Function &F : M)
      if (F.getIntrinsicID() == llvm::Intrinsic::memcpy)
        for (llvm::User *Call : F.users())
          if (auto *Block = llvm::cast<llvm::MemIntrinsic>(Call);
              Block->hasMetadata(llvm::LLVMContext::MD_tbaa_struct))
            add(*Block);
  }

  static void removeFrom(llvm::Module &M) {
    if (llvm::NamedMDNode *List = M.getNamedMetadata(ListName))
      List->eraseFromParent();
  }

private:
  static constexpr llvm::StringLiteral ListName = "rm-struct.assignments";

  static std::string placeOf(const llvm::DILocation &At) {
    return (At.getFilename() + ":" + llvm::Twine(At.getLine()) + ":" + llvm::Twine(At.getColumn()))
        .str();
  }

  static std::optional<uint64_t> bytesOf(const llvm::Instruction &I) {
    if (const auto *Block = llvm::dyn_cast<llvm::MemIntrinsic>(&I)) {
      const auto *Length = llvm::dyn_cast<llvm::ConstantInt>(Block->getLength());
      return Length ? std::optional(Length->getLimitedValue()) : std::nullopt;
    }
    if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(I))
      return std::nullopt;
    llvm::Type *Accessed = llvm::isa<llvm::LoadInst>(I) ? I.getType() : I.getOperand(0)->getType();
    return I.getDataLayout().getTypeStoreSize(Accessed).getKnownMinValue();
  }

  llvm::StringMap<uint64_t> Lengths;
};

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_STRUCTASSIGNMENTS_H
