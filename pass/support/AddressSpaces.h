//===- AddressSpaces.h - Pointers outside the default address space -------===//

#ifndef RMSTRUCT_SUPPORT_ADDRESSSPACES_H
#define RMSTRUCT_SUPPORT_ADDRESSSPACES_H

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

namespace rmstruct {

/// Whether a cast to or from the space of \p Pointer leads to the same memory, and its offsets fit
/// the default index type. x86's segments (from 256 on) and AVR's program memory are other memory.
inline bool isOrdinaryPointer(llvm::Type *Pointer, const llvm::DataLayout &DL) {
  if (!Pointer->isPointerTy())
    return false;
  const unsigned Space = Pointer->getPointerAddressSpace();
  return Space == 0 ||
         (Space < 256 && DL.getProgramAddressSpace() == 0 && !DL.isNonIntegralAddressSpace(Space) &&
          DL.getIndexSizeInBits(Space) <= DL.getIndexSizeInBits(0));
}

/// Whether memory that holds a \p Pointer can hold an index in its place.
inline bool isWordPointer(llvm::Type *Pointer, const llvm::DataLayout &DL) {
  return isOrdinaryPointer(Pointer, DL) &&
         DL.getPointerSize(Pointer->getPointerAddressSpace()) == DL.getIndexSize(0);
}

inline bool isSPIR(const llvm::Module &M) {
  const llvm::Triple Target = llvm::Triple(M.getTargetTriple());
  return Target.isSPIR() || Target.isSPIRV();
}

inline bool isForGPU(const llvm::Module &M) {
  const llvm::Triple Target = llvm::Triple(M.getTargetTriple());
  return isSPIR(M) || Target.isNVPTX() || Target.isAMDGPU();
}

/// Whether only the host of a GPU can call \p F.
inline bool isEntryPoint(const llvm::Function &F) {
  using namespace llvm::CallingConv;
  return llvm::is_contained({SPIR_KERNEL, PTX_Kernel, AMDGPU_KERNEL}, F.getCallingConv());
}

/// Whether the address of a local can be cast to \p Pointer.
inline bool canPointToStack(llvm::Type *Pointer, const llvm::Module &M) {
  constexpr unsigned GenericOfSPIR = 4;
  const unsigned Space = Pointer->getPointerAddressSpace();
  return Space == M.getDataLayout().getAllocaAddrSpace() ||
         Space == (isSPIR(M) ? GenericOfSPIR : 0);
}

/// Zero, or what the source calls a null pointer. In AMD's small spaces, address 0 is a valid one.
inline llvm::Constant *nullOf(llvm::Type *T, const llvm::Module &M) {
  if (!T->isPointerTy() || isWordPointer(T, M.getDataLayout()) ||
      !llvm::Triple(M.getTargetTriple()).isAMDGPU())
    return llvm::Constant::getNullValue(T);
  return llvm::ConstantExpr::getPointerCast(
      llvm::ConstantPointerNull::get(llvm::PointerType::get(T->getContext(), 0)), T);
}

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_ADDRESSSPACES_H
