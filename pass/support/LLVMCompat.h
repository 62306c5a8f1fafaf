//===- LLVMCompat.h - All that differs between LLVM 19 and 22 -------------===//
//
// No other file asks for LLVM's version. Where all have an API that will do, use that instead.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_SUPPORT_LLVMCOMPAT_H
#define RMSTRUCT_SUPPORT_LLVMCOMPAT_H

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/TargetParser/Triple.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm-c/TargetMachine.h"
#include "llvm/Passes/PassPlugin.h"
#endif

#if LLVM_VERSION_MAJOR < 21
#include "llvm/Support/CommandLine.h"

extern llvm::cl::opt<bool> UseNewDbgInfoFormat;
#endif

#include <array>

namespace rmstruct {

using DebugRecords = llvm::SmallVector<llvm::DbgVariableRecord *, 2>;

/// `ArrayRef::consume_front`.
template <typename Slice> auto &consumeFront(Slice &Items) {
  auto &First = Items.front();
  Items = Items.drop_front();
  return First;
}

/// `DenseMap::lookup_or`.
template <typename Map, typename Key, typename Value>
Value lookupOr(const Map &Entries, const Key &Wanted, Value Otherwise) {
  const auto Found = Entries.find(Wanted);
  return Found == Entries.end() ? Otherwise : Found->second;
}

#if LLVM_VERSION_MAJOR >= 20

/// Gives \p Global the value and the type of \p Initial.
inline void replaceInitializer(llvm::GlobalVariable &Global, llvm::Constant *Initial) {
  Global.replaceInitializer(Initial);
}

#else

inline void replaceInitializer(llvm::GlobalVariable &Global, llvm::Constant *Initial) {
  // The type has no setter yet, and a new global would leave stale pointers in every table.
  struct Opened : llvm::GlobalValue {
    using GlobalValue::ValueType;
  };
  Global.*(&Opened::ValueType) = Initial->getType();
  Global.setInitializer(Initial);
}

inline void setLoadStoreAlignment(llvm::Value *Access, llvm::Align Alignment) {
  if (auto *Load = llvm::dyn_cast<llvm::LoadInst>(Access))
    Load->setAlignment(Alignment);
  else
    llvm::cast<llvm::StoreInst>(Access)->setAlignment(Alignment);
}

#endif

#if LLVM_VERSION_MAJOR >= 21

/// The passes of `llvm-reduce` that almost never leave a program that can run.
inline constexpr llvm::StringLiteral DestructiveReductions =
    "operands-nan,operands-to-args,function-bodies,global-initializers,operands-poison,"
    "arguments-to-return,instructions-to-return";

/// While one lives, the module's variables are described by records and not by intrinsics.
struct DebugRecordScope {
  explicit DebugRecordScope(llvm::Module &) {}
};

#else

inline constexpr llvm::StringLiteral DestructiveReductions =
    "operands-nan,operands-to-args,function-bodies,global-initializers";

/// LLVM's utilities follow the option and not the module, so the two change together.
class DebugRecordScope {
public:
  explicit DebugRecordScope(llvm::Module &M) : Format(M, true) {
    if (WasOff)
      UseNewDbgInfoFormat = true;
  }
  ~DebugRecordScope() {
    if (WasOff)
      UseNewDbgInfoFormat = false;
  }

private:
  const bool WasOff = !UseNewDbgInfoFormat;
  llvm::ScopedDbgInfoFormatSetter<llvm::Module> Format;
};

#endif

#if LLVM_VERSION_MAJOR >= 22

inline DebugRecords debugUsersOf(llvm::Value &V) {
  DebugRecords Records;
  if (V.isUsedByMetadata())
    llvm::findDbgUsers(&V, Records);
  return Records;
}

inline DebugRecords debugValuesOf(llvm::Value &V) {
  DebugRecords Records;
  llvm::findDbgValues(&V, Records);
  return Records;
}

/// Whether \p V turns a pointer into an integer.
inline bool isAddressCast(const llvm::Value *V) {
  return llvm::isa<llvm::PtrToIntOperator, llvm::PtrToAddrOperator>(V);
}

/// Whether \p Marker is on less than a whole `alloca`, or on a pointer that is derived from one.
inline bool isPartial(const llvm::LifetimeIntrinsic & /*Marker*/) { return false; }

/// The arguments of a lifetime marker on the whole of \p Slot.
inline std::array<llvm::Value *, 1> markerArguments(llvm::Value *Slot) { return {Slot}; }

/// Does nothing if \p Target is unknown.
inline void setDataLayoutFor(llvm::Module &M, const llvm::Triple &Target) {
  if (Target.getArch() != llvm::Triple::UnknownArch)
    M.setDataLayout(Target.computeDataLayout());
}

#else

inline DebugRecords debugUsersOf(llvm::Value &V) {
  DebugRecords Records;
  llvm::SmallVector<llvm::DbgVariableIntrinsic *, 0> None;
  llvm::findDbgUsers(None, &V, &Records);
  return Records;
}

inline DebugRecords debugValuesOf(llvm::Value &V) {
  DebugRecords Records;
  llvm::SmallVector<llvm::DbgValueInst *, 0> None;
  llvm::findDbgValues(None, &V, &Records);
  return Records;
}

inline bool isAddressCast(const llvm::Value *V) { return llvm::isa<llvm::PtrToIntOperator>(V); }

inline bool isPartial(const llvm::LifetimeIntrinsic &Marker) {
  const auto *Slot = llvm::dyn_cast<llvm::AllocaInst>(Marker.getArgOperand(1));
  const auto *Size = llvm::cast<llvm::ConstantInt>(Marker.getArgOperand(0));
  return !Slot || (!Size->isMinusOne() && Slot->getAllocationSize(Slot->getDataLayout()) !=
                                              llvm::TypeSize::getFixed(Size->getZExtValue()));
}

inline std::array<llvm::Value *, 2> markerArguments(llvm::Value *Slot) {
  return {llvm::ConstantInt::getSigned(llvm::Type::getInt64Ty(Slot->getContext()), -1), Slot};
}

/// Only a back end knows the layout. Its C interface is far cheaper to include.
inline void setDataLayoutFor(llvm::Module &M, const llvm::Triple &Target) {
  [[maybe_unused]] static const bool Registered =
      (LLVMInitializeAllTargetInfos(), LLVMInitializeAllTargets(), LLVMInitializeAllTargetMCs(),
       true);
  LLVMTargetRef BackEnd = nullptr;
  if (LLVMGetTargetFromTriple(Target.str().c_str(), &BackEnd, nullptr))
    return;
  LLVMTargetMachineRef Machine =
      LLVMCreateTargetMachine(BackEnd, Target.str().c_str(), "", "", LLVMCodeGenLevelNone,
                              LLVMRelocDefault, LLVMCodeModelDefault);
  LLVMTargetDataRef Layout = LLVMCreateTargetDataLayout(Machine);
  M.setDataLayout(*llvm::unwrap(Layout));
  LLVMDisposeTargetData(Layout);
  LLVMDisposeTargetMachine(Machine);
}

#endif

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_LLVMCOMPAT_H
